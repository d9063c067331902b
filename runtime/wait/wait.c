#include "wait/wait.h"

#include "executor/run.h"
#include "future/node.h"
#include "os/uncancellable.h"
#include "task/loan.h"
#include "wait/search.h"

#include <stdio.h>

#define STAND_BACK (2 * MICROSECOND)
enum {
    BACKLOG = 32 /* calls */
};

int async__wait_blocking(const struct long_wait *wait, int64_t until)
{
    /* The calls of this thread's open batch cannot start before it has closed that. */
    if (UNLIKELY(async__self.is_in_batch) && wait->may_fail &&
        async__search_is_stuck(wait->future, SIZE_MAX, async__self.is_in_batch, NULL))
        return ASYNC_EDEADLOCK;
    struct waiter waiter = {.sleeper.link.input = wait->future,
                            .start = wait->start,
                            .deadline = wait->deadline,
                            .may_fail = wait->may_fail,
                            .ends_loan = async__self.ending_loan};
    if (!async__link_attach(&waiter.sleeper.link))
        return 0;
    enum wait_end end = async__block(&waiter, until);
    if (end == WAIT_WOKEN || future_inherited(wait->future) ||
        !async__sleeper_detach(&waiter.sleeper))
        return 0;
    return end == WAIT_DEADLOCKED ? ASYNC_EDEADLOCK : ASYNC_ETIMEOUT;
}

void async__run_if_queued_here(async_future *task)
{
    struct executor_thread *thread = async__self.thread;
    async_executor *executor = task->executor;
    if (!thread || thread->executor != executor || executor->ordered || executor->kind->join ||
        !may_run_calls(thread) || !async__claim_in_queue(task, STARTED))
        return;
    async__task_run(task);
    async__sweep(executor);
}

static void hurry(const async_future *future)
{
    if (future->executor)
        queue_hurry(&future->executor->queue);
}

/* Whether the future is a call that is queued behind others, in a pool with no thread to spare. */
static bool is_behind_this_thread(const async_future *future)
{
    const struct executor_thread *thread = async__self.thread;
    async_executor *pool = future->executor;
    return thread && pool == thread->executor && !(LOAD_RELAXED(&future->state) & CLAIMED) &&
           async__queue_entries(&pool->queue) > 1 && !pool->kind->has_idle_thread(pool);
}

/*
 * A thread that takes many futures in turn soon catches up with the workers. If it then polled each
 * one, it would take each call's cache line from the worker that is running it. So it stands back
 * for a moment while many calls are queued, and finds a batch of them settled afterwards.
 */
static bool leads_backlog(const async_future *future)
{
    struct fifo *fifo = future->executor ? &future->executor->queue.fifo : NULL;
    return fifo && !fifo_is_latest(fifo, future) && async__fifo_size(fifo) >= BACKLOG;
}

int async__wait(async_future *future, int64_t limit, bool may_fail)
{
    if (future_settled(future))
        return 0;
    int64_t deadline = clock_after(limit);
    prepare_to_wait();
    hurry(future);
    if (limit <= 0 && !has_due_links())
        return future_settled(future) ? 0 : ASYNC_ETIMEOUT;

    /* A body that is run on this stack could not be abandoned when the time is up. */
    struct executor_thread *thread = async__self.thread;
    if (thread && thread->executor->kind->join && deadline == NEVER)
        return thread->executor->kind->join(thread, future, may_fail);

    /* A thread hook is not a body, and a spare thread would only run the same hook again. */
    if (thread && thread->in_hook && !async__self.call)
        async__run_if_queued_here(future);

    bool spins = !has_due_links() && !is_behind_this_thread(future);
    struct spin spin = {0};
    if (spins && leads_backlog(future))
        for (int64_t until = clock_after(STAND_BACK); clock_now() < until && async__spin(&spin);)
            continue;

    for (; !future_settled(future); hurry(future))
        if (!spins || !async__spin(&spin))
            return async__wait_blocking(
                &(struct long_wait){future, clock_now(), deadline, may_fail && limit > 0},
                deadline);
    return 0;
}

static void await_end_of_loan(async_future *future)
{
    bool outer = async__self.ending_loan;
    async__self.ending_loan = true;
    int code = async__wait(future, NEVER, true);
    async__self.ending_loan = outer;
    UNCANCELLABLE;
    if (code)
        (void)fprintf(stderr,
                      "asyncgen: %s cannot wait for %s to end its loan, since that is waiting for "
                      "it in turn\n",
                      current_function_name("a thread"), future->function->name);
}

void async__end_loan(async_future *future)
{
    if (!future)
        return;
    if (!async__future_relinquish(future) && async__holds_loan(future)) {
        async_future_cancel(future);
        await_end_of_loan(future);
    }
    if (future->traits & IS_PROMISE)
        async__promise_release(future, true);
    else
        future_drop_reference(future);
}

void async__end_loans(const void *futures, size_t count)
{
    for (size_t i = 0; i < count; i++)
        async__end_loan(futures_at(futures, i));
}
