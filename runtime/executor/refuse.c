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
    if (code == ASYNC_ESHUTDOWN && atomic_load(&task->state) & REPEATS)
        code = ASYNC_ECANCELLED;
    bool awaited_retry = atomic_load(&task->state) & STARTED;
    struct failure *failure;
    if (code == ASYNC_ECANCELLED) {
        atomic_fetch_add(&executor->counts.cancelled, !awaited_retry);
        failure = async__failure_quiet(code, function);
    } else {
        atomic_fetch_add(&executor->counts.rejected, 1);
        failure = async__failure(code, function, "executor \"%s\" did not %s %s: %s",
                                 executor->name, awaited_retry ? "retry" : "run", function,
                                 why ? why : async_strerror(code));
    }
    if (code == ASYNC_EDISCARDED)
        failure_read(failure); /* the user asked for it, so it is only counted */
    async__task_forgo(task, outcome_failed(failure));
}

static const char *reason_for(async_executor *executor, int code)
{
    if (code == OFFER_DECLINED)
        return "the program declined the call, or has registered no such executor";
    if (code != ASYNC_EREJECTED)
        return NULL;
    if (async__queue_lacks_memory(&executor->queue, true))
        return "its queued and delayed calls have reached its queue-memory";
    return atomic_load(&executor->queue.held)
               ? "its queue is full, counting the calls that wait for a key, a limit or a retry"
               : "it has no free thread and no room in its queue";
}

void async__refuse(async_executor *executor, async_future *task, int code)
{
    const char *why = reason_for(executor, code);
    if (async__claim_dequeued(task, 0))
        async__refuse_claimed(executor, task, code == OFFER_DECLINED ? ASYNC_EREJECTED : code, why);
}

void async__refuse_waiting(async_future *task, int code)
{
    if (async__claim_in_queue(task, 0))
        async__refuse_claimed(task->executor, task, code, reason_for(task->executor, code));
    future_drop_reference(task);
}

/* Fails the first task from `pop`, or else from `side`, that is still to run. False if there is
 * none. */
static bool evict(async_executor *executor, int code, async_future *(*pop)(struct queue *queue),
                  const struct side_queue *side)
{
    for (;;) {
        async_future *task = pop(&executor->queue);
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
    return evict(executor, ASYNC_EDISCARDED, async__queue_pop_least_urgent, NULL);
}

/* They are all claimed before any ends, since that would let the next in its line go. */
static size_t evict_listed(async_executor *executor, const struct array *list, int code,
                           const char *why)
{
    async_future **calls = list->items;
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        async_future *call = calls[i];
        if (async__claim_in_queue(call, 0))
            calls[count++] = call;
        future_drop_reference(call);
    }
    for (size_t i = 0; i < count; i++)
        async__refuse_claimed(executor, calls[i], code, why);
    return count;
}

size_t async__evict_held(async_executor *executor, int code, const char *why)
{
    enum {
        USUAL_CALLS = 32
    };
    size_t count = 0;
    /* A list that has filled the buffer may have lacked the memory for some of the calls. */
    for (bool more = true; more && atomic_load(&executor->queue.held);) {
        async_future *buffer[USUAL_CALLS];
        struct array list = {buffer, 0, USUAL_CALLS, true};
        async__governor->list_held(executor, &list);
        count += evict_listed(executor, &list, code, why);
        more = list.count >= USUAL_CALLS;
        array_free(&list);
    }
    return count;
}

size_t async__evict_all(async_executor *executor, int code)
{
    /* This keeps the executor from being idle until the last of them has failed. */
    pthread_mutex_lock(&executor->lock);
    executor->foreign_calls++;
    pthread_mutex_unlock(&executor->lock);
    struct hold hold;
    hold_begin(&hold, executor);
    size_t count = async__evict_held(executor, code, NULL);
    for (; evict(executor, code, async__queue_pop, executor->queue.side); count++)
        queue_note_room(&executor->queue);
    hold_end(&hold);
    async__executor_leave(executor);
    return count;
}
