/* The entry points of generated code. */
#include "api/lifecycle.h"
#include "api/submit.h"
#include "forkjoin/forkjoin.h"
#include "future/value.h"
#include "stored/batch.h"
#include "stored/call.h"
#include "submit/stage.h"
#include "time/delay.h"
#include "time/repeat.h"
#include "wait/wait.h"

/* Its executor is NULL, and `*failure` is set, if the call cannot be made. */
static ALWAYS_INLINE struct job job_of(struct async_function *function, void *frame,
                                       struct failure **failure)
{
    *failure = NULL;
    async_executor *executor = executor_for(function, failure);
    async_batch *batch = !executor && function->signature ? async__current_batch() : NULL;
    if (batch)
        async__batch_spoil(batch, *failure);
    return (struct job){.function = function,
                        .executor = executor,
                        .frame = frame,
                        .size = frame ? function->frame_size : 0,
                        .align = function->frame_align,
                        .type = function->result.type,
                        .caller = CALLER};
}

static bool is_for_store_or_batch(const struct job *job)
{
    return job->function->signature && job->executor && async__stored_intercepts(job);
}

static OUT_OF_LINE async_future *submit_slowly(struct async_function *function, void *frame,
                                               unsigned traits)
{
    struct failure *failure;
    struct job job = job_of(function, frame, &failure);
    job.traits = traits | policy_trait(function);
    return is_for_store_or_batch(&job) ? async__stored_call(&job, 0) : submit_job(&job, failure);
}

static ALWAYS_INLINE async_future *submit_to(struct scope *scope, struct async_function *function,
                                             void *frame, unsigned traits)
{
    /* Pairs with the store in async__registry_bind. */
    async_executor *executor = __atomic_load_n(&function->bound.executor, __ATOMIC_ACQUIRE);
    struct family *parent;
    async_future *task =
        LIKELY(executor) ? new_plain_task(function, executor, frame, traits, scope, &parent) : NULL;
    if (UNLIKELY(!task))
        return submit_slowly(function, frame, traits);
    submit_task(executor, task, parent);
    return task;
}

/* Its prefix keeps it out of the origins of calls. */
static OUT_OF_LINE async_future *async__submit_in_scope(struct async_function *function,
                                                        void *frame, unsigned traits)
{
    return submit_to(scope_for_new_calls(), function, frame, traits);
}

static ALWAYS_INLINE async_future *submit(struct async_function *function, void *frame,
                                          unsigned traits)
{
    return UNLIKELY(current_stop_context()->scope) ? async__submit_in_scope(function, frame, traits)
                                                   : submit_to(NULL, function, frame, traits);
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
    job.traits = policy_trait(function);
    if (is_for_store_or_batch(&job))
        return async__stored_call(&job, delay.ns);
    return job.executor ? async__delay(&job, delay.ns) : async__job_abandon(&job, failure);
}

async_future *async_stub_every(struct async_function *function, void *frame,
                               async_schedule schedule)
{
    struct failure *failure;
    struct job job = job_of(function, frame, &failure);
    if (job.executor && executor_stores(job.executor))
        async__stored_use_sender(&job);
    return job.executor ? async__repeat(&job, schedule) : async__job_abandon(&job, failure);
}

async_future *async_stub_then(struct async_function *function, void *frame, async_future *first,
                              async_future *second, unsigned fed)
{
    async_future *const inputs[] = {first, second};
    unsigned count = second || fed == 2 ? 2 : 1;
    struct failure *failure;
    struct job job = job_of(function, frame, &failure);
    job.fed = fed;
    job.traits = policy_trait(function);
    unsigned codes[] = {fed > 0 ? function->parameters[0].type : ASYNC__VOID_CODE,
                        fed > 1 ? function->parameters[1].type : ASYNC__VOID_CODE};
    bool can_be_made = job.executor != NULL;
    if (can_be_made && executor_stores(job.executor)) {
        async__stored_use_sender(&job);
        job.executor = NULL; /* so that stages are stored in the order in which they fall due */
    }
    if (can_be_made)
        return async__stage(&job, ON_SUCCESS, inputs, codes, count);
    async__end_loans(inputs, count);
    return async__job_abandon(&job, failure);
}

async_future *async_stub_find(struct async_function *function, const char *id)
{
    struct failure *failure;
    struct job job = job_of(function, NULL, &failure);
    return job.executor ? async__stored_find(&job, id) : async__future_failed(failure);
}

void async_stub_count_fork_doubles(int change)
{
    atomic_fetch_add(&async__fork_doubles, change);
}

static bool keeps_records(void)
{
    return !(__atomic_load_n(&async_stub_forks.attention, __ATOMIC_RELAXED) & ATTEND_SUBMIT);
}

/*
 * The only thread of an executor could never start a fork that it had queued, so its join runs the
 * fork instead.
 */
static bool is_only_thread_of(async_executor *executor)
{
    bool certain = true;
    return executor->ordered && ((async__self.thread && async__self.thread->executor == executor) ||
                                 (async__executor_runs_here(executor, &certain) && certain));
}

void async_stub_fork_slowly(void)
{
    if (keeps_records()) {
        async__fork_join_publish(NULL);
        return;
    }
    struct async_fork *record =
        __atomic_exchange_n(&async_stub_forks.newest, NULL, __ATOMIC_RELAXED);
    struct failure *failure;
    struct job job = job_of(record->function, fork_frame(record), &failure);
    job.traits = IS_FORK;
    if (job.executor && deque_of(async__self.thread))
        job.executor = async__self.thread->executor;
    record->task =
        job.executor && is_only_thread_of(job.executor) ? NULL : submit_job(&job, failure);
}

bool async_stub_join_slowly(struct async_fork *record, bool unlinked)
{
    if (keeps_records() &&
        (unlinked || __atomic_load_n(&async_stub_forks.newest, __ATOMIC_RELAXED)))
        async__fork_join_publish(unlinked ? record : NULL);
    async_future *task = record->task;
    if (!task && !atomic_load(&async__fork_doubles))
        return true;
    if (!task) {
        body_of(record->function)(fork_frame(record));
        return false;
    }

    /* A join asks for its fork to be run here, on any type of pool. */
    async__run_if_queued_here(task);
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
