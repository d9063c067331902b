#include "executor/refuse.h"

#include "executor/cancel.h"
#include "executor/run.h"

void async__refuse_claimed(async_executor *executor, async_future *task, int code, const char *why)
{
    if (task->traits & ALWAYS_RUNS) {
        atomic_fetch_or(&task->state, STARTED);
        async__task_run(task);
        return;
    }
    const char *function = task->function->name;
    /* A shutdown is the usual way for a repeated call to end. */
    if (code == ASYNC_ESHUTDOWN && task->traits & IS_ATTEMPT)
        code = ASYNC_ECANCELLED;
    struct failure *failure;
    if (code == ASYNC_ECANCELLED) {
        atomic_fetch_add(&executor->counts.cancelled, 1);
        failure = async__failure_quiet(code, function);
    } else {
        atomic_fetch_add(&executor->counts.rejected, 1);
        failure = async__failure(code, function, "executor \"%s\" did not run %s: %s",
                                 executor->name, function, why ? why : async_strerror(code));
    }
    if (code == ASYNC_EDISCARDED)
        failure_read(failure); /* the user asked for it, so it is only counted */
    async__task_forgo(task, outcome_failed(failure));
}

void async__refuse(async_executor *executor, async_future *task, int code)
{
    const char *why = NULL;
    if (code == OFFER_DECLINED)
        why = "the program declined the call, or has registered no such executor";
    else if (code == ASYNC_EREJECTED && async__queue_lacks_memory(&executor->queue, true))
        why = "its queued and delayed calls have reached its queue-memory";
    else if (code == ASYNC_EREJECTED)
        why = "it has no free thread and no room in its queue";
    if (async__claim_dequeued(task, 0))
        async__refuse_claimed(executor, task, code == OFFER_DECLINED ? ASYNC_EREJECTED : code, why);
}

/* Fails the oldest task that is still to run. False if there is none. */
static bool evict(async_executor *executor, int code, const struct side_queue *side)
{
    for (;;) {
        async_future *task = async__fifo_pop(&executor->queue.fifo);
        if (!task && side)
            task = side->pop(side);
        if (!task)
            return false;
        if (async__claim_dequeued(task, 0)) {
            async__refuse_claimed(executor, task, code, NULL);
            return true;
        }
    }
}

bool async__discard_oldest(async_executor *executor)
{
    return evict(executor, ASYNC_EDISCARDED, NULL);
}

size_t async__evict_all(async_executor *executor, int code)
{
    size_t count = 0;
    /* This keeps the executor from being idle until the last of them has failed. */
    pthread_mutex_lock(&executor->lock);
    executor->foreign_calls++;
    pthread_mutex_unlock(&executor->lock);
    struct hold hold;
    hold_begin(&hold, executor);
    for (; evict(executor, code, executor->queue.side); count++)
        queue_note_room(&executor->queue);
    hold_end(&hold);
    async__executor_leave(executor);
    return count;
}
