/* The entry points of generated code. */
#include "api/lifecycle.h"
#include "api/submit.h"
#include "future/node.h"
#include "future/value.h"
#include "pool/pool.h"
#include "submit/stage.h"
#include "time/schedule.h"
#include "wait/wait.h"

/* Its executor is NULL, and `*failure` is set, if the call cannot be made. */
static struct job job_of(struct async_function *function, void *frame, struct failure **failure)
{
    *failure = NULL;
    return (struct job){.function = function,
                        .executor = executor_for(function, failure),
                        .frame = frame,
                        .size = frame ? function->frame_size : 0,
                        .align = function->frame_align};
}

static OUT_OF_LINE async_future *submit_slowly(struct async_function *function, void *frame,
                                               unsigned traits)
{
    struct failure *failure;
    struct job job = job_of(function, frame, &failure);
    job.traits = traits;
    return submit_job(&job, failure);
}

static ALWAYS_INLINE async_future *submit(struct async_function *function, void *frame,
                                          unsigned traits)
{
    /* Pairs with the store in async__registry_bind. */
    async_executor *executor = __atomic_load_n(&function->bound.executor, __ATOMIC_ACQUIRE);
    async_future *task =
        LIKELY(executor) ? task_new_plain(function, executor, frame, traits) : NULL;
    if (UNLIKELY(!task))
        return submit_slowly(function, frame, traits);
    if (UNLIKELY(!pool_offer_quickly(executor, task)))
        admit_call(executor, task);
    return task;
}

void async_stub_fire(struct async_function *function, void *frame)
{
    submit(function, frame, IS_DETACHED);
}

async_future *async_stub_submit(struct async_function *function, void *frame)
{
    return submit(function, frame, 0);
}

async_future *async_stub_after(struct async_function *function, void *frame, async_duration delay)
{
    struct failure *failure;
    struct job job = job_of(function, frame, &failure);
    return job.executor ? async__schedule_once(&job, delay.ns) : async__job_abandon(&job, failure);
}

async_future *async_stub_every(struct async_function *function, void *frame,
                               async_schedule schedule)
{
    struct failure *failure;
    struct job job = job_of(function, frame, &failure);
    return job.executor ? async__schedule_repeatedly(&job, schedule)
                        : async__job_abandon(&job, failure);
}

async_future *async_stub_then(struct async_function *function, void *frame, async_future *first,
                              async_future *second, unsigned fed)
{
    async_future *const inputs[] = {first, second};
    unsigned count = second || fed == 2 ? 2 : 1;
    struct failure *failure;
    struct job job = job_of(function, frame, &failure);
    job.fed = fed;
    if (job.executor)
        return async__stage(&job, ON_SUCCESS, inputs, count);
    async__futures_release(inputs, count);
    return async__job_abandon(&job, failure);
}

static bool keeps_records(void)
{
    return !(__atomic_load_n(&async_stub_forks.attention, __ATOMIC_RELAXED) & ATTEND_SUBMIT);
}

static void publish(struct async_fork *joining)
{
    async__deque_publish(async__self.thread->deque, joining);
    /* Even if nothing is left to steal: that has used up the sleepers' request to be woken. */
    async__pool_signal_local(async__self.thread->executor);
}

void async_stub_fork_slowly(void)
{
    if (keeps_records()) {
        publish(NULL);
        return;
    }
    struct async_fork *record =
        __atomic_exchange_n(&async_stub_forks.newest, NULL, __ATOMIC_RELAXED);
    struct failure *failure;
    struct job job = job_of(record->function, fork_frame(record), &failure);
    if (job.executor && async__self.thread && async__self.thread->deque)
        job.executor = async__self.thread->executor;
    record->task = submit_job(&job, failure);
}

bool async_stub_join_slowly(struct async_fork *record, bool unlinked)
{
    if (keeps_records() &&
        (unlinked || __atomic_load_n(&async_stub_forks.newest, __ATOMIC_RELAXED)))
        publish(unlinked ? record : NULL);
    async_future *task = record->task;
    if (!task)
        return true;

    /* The body may be using the joiner's stack, so this wait cannot be allowed to fail. */
    async__wait(task, NEVER, false);
    struct failure *failure = future_failure(task);
    size_t size = record->function->result.size;
    if (failure) {
        memset(fork_frame(record), 0, size);
        async__failure_retain(failure);
    } else {
        async__value_read(task, fork_frame(record), size, READ_TAKE);
    }
    future_drop_reference(task);
    if (failure)
        async__failure_raise(failure);
    return false;
}
