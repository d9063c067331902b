/* The life of a pool's regular thread. pool.h has the protocol. */
#include "pool/life.h"

#define ORPHAN_KEEP_ALIVE (20 * MILLISECOND)

/* A worker is busy from the moment that it takes a task, before it has so much as read it. */
static ALWAYS_INLINE void note_taken(struct worker *worker)
{
    static const struct async_function next_call = {.name = "its next call"};
    STORE_RELAXED(&worker->thread.running, &next_call);
    worker->pace.served++;
}

static ALWAYS_INLINE async_future *poll(struct worker *worker)
{
    struct queue *queue = &worker->pool->executor.queue;
    async_future *task = worker->side ? worker->pool->side->poll(worker) : async__queue_pop(queue);
    if (task) {
        note_taken(worker);
        queue_note_room(queue);
    }
    return task;
}

static bool has_own_tasks(struct worker *worker)
{
    return worker->side && worker->pool->side->has_own(worker);
}

/* The last look before sleeping. */
static bool work_remains(struct pool *pool, bool others_are_busy)
{
    return async__queue_shared_entries(&pool->executor.queue) ||
           (pool->side && pool->side->has_any(pool, others_are_busy));
}

/* True if it was the last searcher. */
static bool stop_searching(struct worker *worker)
{
    bool was = worker->searching;
    worker->searching = false;
    return was && atomic_fetch_sub(&worker->pool->searching, 1) == 1;
}

void async__pass_on_search(struct worker *worker)
{
    stop_searching(worker);
    if (work_remains(worker->pool, true))
        pool_signal(worker->pool);
}

static bool may_time_out(const struct pool *pool)
{
    const struct async_config *config = &pool->executor.config;
    return pool->workers > config->core_pool_size || config->allow_core_thread_timeout ||
           atomic_load(&async__pools_orphaned);
}

/*
 * Needs the lock. `idle` means that it has just found no task, and `expired`, none for keep-alive.
 */
static bool must_retire(struct worker *worker, bool idle, bool expired)
{
    struct pool *pool = worker->pool;
    async_executor *executor = &pool->executor;
    unsigned gate = atomic_load(&executor->gate);
    if (gate & GATE_STOPPED)
        return true;
    if (has_own_tasks(worker))
        return false;
    if (pool->workers > executor->config.max_pool_size ||
        (executor->config.type == ASYNC_TYPE_THREAD_PER_TASK && worker->has_served))
        return true;
    return idle && !async__queue_shared_entries(&executor->queue) &&
           (gate & GATE_CLOSED || (expired && may_time_out(pool)));
}

/* Needs the lock. */
static bool retire_if_due(struct worker *worker, bool idle, bool expired)
{
    async_executor *executor = &worker->pool->executor;
    if (!must_retire(worker, idle, expired))
        return false;
    worker->pool->workers--;
    async__threads_stop_serving(&executor->threads, &worker->thread);
    async__pool_update_flags(worker->pool);
    /* Some may have parked after the closing, while a late call was still queued. */
    if (atomic_load(&executor->gate) & GATE_CLOSED)
        async__executor_retune(executor);
    async__queue_wake_line(&executor->queue, false);
    async__executor_review(executor);
    return true;
}

/* Needs the lock. Returns when its keep-alive runs out. */
static int64_t list_as_parked(struct worker *worker)
{
    struct pool *pool = worker->pool;
    async_executor *executor = &pool->executor;
    async__event_clear(&worker->wake, 1);
    park_in(&pool->parked, worker);
    pool->parked_workers++;
    async__pool_update_flags(pool);
    async__queue_wake_line(&executor->queue, false);
    async__executor_review(executor);
    if (!may_time_out(pool))
        return NEVER;
    return clock_after(
        clock_earlier(executor->config.keep_alive.ns,
                      atomic_load(&async__pools_orphaned) ? ORPHAN_KEEP_ALIVE : NEVER));
}

/* Sleeps until there may be work. False if it has retired instead. */
static bool park(struct worker *worker, unsigned flags)
{
    struct pool *pool = worker->pool;
    async_executor *executor = &pool->executor;
    worker->same_tick = 0;
    pthread_mutex_lock(&executor->lock);
    if (retire_if_due(worker, true, false)) {
        pthread_mutex_unlock(&executor->lock);
        return false;
    }
    int64_t deadline = list_as_parked(worker);
    bool others_are_busy = async__executor_awake_threads(executor) > 0;
    pthread_mutex_unlock(&executor->lock);

    stop_searching(worker);
    if (work_remains(pool, others_are_busy))
        pool_signal(pool);
    if (flags & POOL_NO_SEARCH)
        event_spin(&worker->wake, SPIN_FOR_WORK);
    if (!async__event_wait(&worker->wake, deadline)) {
        pthread_mutex_lock(&executor->lock);
        bool expired = worker->back_parked != NULL;
        if (expired)
            async__pool_unpark(pool, worker);
        bool retired = expired && retire_if_due(worker, true, true);
        pthread_mutex_unlock(&executor->lock);
        if (expired)
            return !retired;
        async__event_wait(&worker->wake, NEVER); /* someone has just chosen it */
    }
    worker->searching = !worker->handed;
    return true;
}

/*
 * A body that hears of a stop may return at once, and its thread must then leave the queued calls
 * to be cancelled. So this reads the gate, as the body does, and not a flag that is set a moment
 * later.
 */
static ALWAYS_INLINE bool is_stopped(const struct pool *pool)
{
    return atomic_load(&pool->executor.gate) & GATE_STOPPED;
}

static OUT_OF_LINE bool retire_if_surplus(struct worker *worker)
{
    pthread_mutex_lock(&worker->pool->executor.lock);
    bool retired = retire_if_due(worker, false, false);
    pthread_mutex_unlock(&worker->pool->executor.lock);
    return retired;
}

/* NULL once it has retired. */
static OUT_OF_LINE async_future *next_task(struct worker *worker)
{
    struct pool *pool = worker->pool;
    struct queue *queue = &pool->executor.queue;
    /* If this worker is the one that releases held calls, no more would arrive while it paused. */
    bool feeds_itself = worker->thread.has_released;
    worker->thread.has_released = false;
    if (!feeds_itself && fifo_caught_up(&queue->fifo) &&
        !LOAD_RELAXED(&queue->ranked.heap_has_tasks) && !has_own_tasks(worker))
        pace_before_look(&worker->pace, queue);
    for (struct spin spin = {.purpose = SPIN_FOR_WORK};;) {
        unsigned flags = atomic_load(&pool->flags);
        if (UNLIKELY(flags & POOL_MAY_SHRINK || is_stopped(pool)) && retire_if_surplus(worker))
            return NULL;
        async_future *task = poll(worker);
        if (task) {
            worker->pace.hinted = !spin.rounds || task->traits & IS_DETACHED;
            if (stop_searching(worker) && atomic_load(&pool->flags) & POOL_HAS_VACANCY &&
                (pool->side || async__queue_shared_entries(queue)))
                pool_signal(pool);
            return task;
        }
        if (!(flags & POOL_NO_SEARCH) && async__spin(&spin)) {
            /*
             * Counting this worker as searching costs two locked writes, and producers read the
             * count only when the pool has a vacancy.
             */
            if (!worker->searching && flags & POOL_HAS_VACANCY) {
                worker->searching = true;
                atomic_fetch_add(&pool->searching, 1);
            }
            continue;
        }
        if (!park(worker, flags))
            return NULL;
        if (worker->handed) {
            task = worker->handed;
            worker->handed = NULL;
            return task;
        }
        spin = (struct spin){.purpose = SPIN_FOR_WORK};
    }
}

/* NULL once its borrowers have all returned. Until then, an older call that they may be waiting
 * for. */
static OUT_OF_LINE async_future *task_for_lender(struct worker *worker)
{
    async_future *task = NULL;
    while (!task && !async__await_borrowers(&worker->thread, true))
        task = is_stopped(worker->pool) ? NULL : async__queue_pop(&worker->pool->executor.queue);
    return task;
}

/* Straight after a task, when it is not searching. */
static ALWAYS_INLINE async_future *following_task(struct worker *worker)
{
    struct pool *pool = worker->pool;
    async_future *task = UNLIKELY(worker->lending.has_lent) ? task_for_lender(worker) : NULL;
    if (LIKELY(!task && !worker->side && !(atomic_load(&pool->flags) & POOL_MAY_SHRINK) &&
               !is_stopped(pool) && !ranked_has_urgent(&pool->executor.queue.ranked)))
        task = fifo_pop_known(&pool->executor.queue.fifo);
    if (UNLIKELY(!task))
        return next_task(worker);
    note_taken(worker);
    queue_note_room(&pool->executor.queue);
    return task;
}

bool async__work_as_worker(struct worker *worker, async_future *first)
{
    for (async_future *task = first ? first : next_task(worker); task;
         task = following_task(worker))
        if (UNLIKELY(!serve(worker, task, false)))
            return false;
    return true;
}
