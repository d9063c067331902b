#include "executor/claim.h"

#include <stdlib.h>

enum {
    SWEEP_ENTRIES = 1024,
    SWEEP_BYTES = 4 << 20
};

void async__task_charge(async_future *task)
{
    if (LOAD_RELAXED(&task->state) & CHARGED)
        return;
    async__queue_charge(&task->executor->queue, task);
    /* Only a node or a member of a scope can be known to another thread before it is queued. */
    if (!(task->traits & (IS_NODE | HAS_SCOPE)))
        STORE_RELAXED(&task->state, LOAD_RELAXED(&task->state) | CHARGED);
    else if (future_advance(task, CLAIMED, CHARGED, 0) & CLAIMED)
        async__queue_discharge(&task->executor->queue, task);
}

/* Whoever claims a task in the FIFO counts it as dead, and whoever then pops it takes that back. */
bool async__claim_dequeued(async_future *task, uint64_t also)
{
    uint64_t before = task->traits & IS_DETACHED ? LOAD_RELAXED(&task->state)
                                                 : future_advance(task, CLAIMED, CLAIMED | also, 0);
    if (UNLIKELY(before & CLAIMED)) {
        if (!(task->traits & IS_LOCAL))
            atomic_fetch_sub(&task->executor->queue.dead, 1);
        future_drop_reference(task);
        return false;
    }
    if (before & CHARGED)
        async__queue_discharge(&task->executor->queue, task);
    return true;
}

bool async__claim_in_queue(async_future *task, uint64_t also)
{
    /* Only a cancel may claim what is still WAITING. */
    uint64_t refuse = also ? CLAIMED | WAITING : CLAIMED;
    uint64_t before = future_advance(task, refuse, CLAIMED | also, 0);
    if (before & refuse)
        return false;
    future_retain(task);
    if (!task->executor)
        return true;
    struct queue *queue = &task->executor->queue;
    if (before & CHARGED)
        async__queue_discharge(queue, task);
    if (!(before & WAITING) && !(task->traits & IS_LOCAL)) {
        atomic_fetch_add(&queue->dead, 1);
        if (before & CHARGED)
            atomic_fetch_add(&queue->dead_bytes, task_size(task));
        queue_note_room(queue);
    }
    return true;
}

static bool is_dead(const async_future *task)
{
    return atomic_load(&task->state) & CLAIMED;
}

/* A sweep visits every entry, so it waits until the dead ones are a fair share of the whole. */
static bool is_worth_sweeping(struct queue *queue)
{
    ptrdiff_t dead = atomic_load(&queue->dead);
    size_t bytes = atomic_load(&queue->dead_bytes);
    if (dead < SWEEP_ENTRIES && (dead <= 0 || bytes < SWEEP_BYTES))
        return false;
    size_t entries = async__queue_shared_entries(queue);
    return (size_t)dead > entries / 2 || (bytes >= SWEEP_BYTES && bytes / 1024 > entries);
}

void async__sweep(async_executor *executor)
{
    struct queue *queue = &executor->queue;
    if (!is_worth_sweeping(queue))
        return;
    size_t count;
    atomic_store(&queue->dead_bytes, 0);
    async_future **tasks = async__fifo_sift(&queue->fifo, is_dead, &count);
    struct array ranked = {0};
    async__ranked_sift(&queue->ranked, &ranked);
    atomic_fetch_sub(&queue->dead, (ptrdiff_t)(count + ranked.count));
    queue_note_room(queue);
    pthread_mutex_lock(&executor->lock);
    async__executor_review(executor);
    pthread_mutex_unlock(&executor->lock);
    for (size_t i = 0; i < count; i++)
        future_drop_reference(tasks[i]);
    free(tasks);
    for (size_t i = 0; i < ranked.count; i++)
        future_drop_reference(((async_future **)ranked.items)[i]);
    array_free(&ranked);
}
