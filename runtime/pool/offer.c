/* Where a pool puts a new task. */
#include "pool/pool.h"

enum {
    MOST_RECOUNTS = 4
};

/*
 * Needs the lock. A worker is free from the moment that its body returns, but it takes a while to
 * come back to the queue. So that no call is refused meanwhile, each free worker adds one place.
 */
static bool has_free_worker(struct pool *pool)
{
    struct queue *queue = &pool->executor.queue;
    size_t most = pool->executor.config.max_pool_size;
    /* A task that a worker takes during the count would be counted twice, or not at all. */
    for (int count = 0;; count++) {
        uint64_t head = fifo_head(&queue->fifo), tail = fifo_tail(&queue->fifo);
        size_t length = async__queue_ready(queue), busy = 0;
        size_t capacity = LOAD_RELAXED(&queue->capacity), held = atomic_load(&queue->held);
        for (struct executor_thread *thread = pool->executor.threads.first; thread;
             thread = thread->next)
            busy += ((struct worker *)thread)->role == ROLE_WORKER &&
                    (LOAD_RELAXED(&thread->running) || async__place_is_taken(thread));
        if (count == MOST_RECOUNTS ||
            (head == fifo_head(&queue->fifo) && tail == fifo_tail(&queue->fifo)))
            return pool->workers >= most && busy < most &&
                   length < (capacity > held ? capacity - held : 0) + (most - busy);
    }
}

/* ThreadPoolExecutor's order: a core thread, the queue, a further thread. Needs the lock. */
static int place(struct pool *pool, async_future *task, bool force, struct worker **woken,
                 bool *queued)
{
    async_executor *executor = &pool->executor;
    const struct async_config *config = &executor->config;
    if (atomic_load(&executor->gate) & GATE_CLOSED)
        return ASYNC_ESHUTDOWN;

    bool in_turn = !async__queue_shared_entries(&executor->queue);
    bool below_core = pool->workers < config->core_pool_size;
    if (pool_hands_off(config) && pool->parked && !below_core && in_turn) {
        *woken = async__pool_pick_sleeper(pool, task);
        return 0;
    }
    bool tried = pool->workers < async__pool_willing_workers(pool) &&
                 (in_turn || !(executor->ordered || force));
    if (tried && async__thread_add(pool, ROLE_WORKER, task))
        return 0;
    if (tried && !pool->workers)
        return ASYNC_ENOTHREAD;
    if (config->queue_capacity == 0 && pool->parked && in_turn) {
        *woken = async__pool_pick_sleeper(pool, task);
        return 0;
    }

    int answer = async__queue_push(&executor->queue, task, false);
    if (answer == ASYNC_EREJECTED && !tried && pool->workers < config->max_pool_size) {
        /* If the task must keep its place in line, the new thread takes the head of the queue. */
        bool overtakes = !executor->ordered && !force;
        if (async__thread_add(pool, ROLE_WORKER, overtakes ? task : NULL) && overtakes)
            return 0;
        if (!pool->workers)
            return ASYNC_ENOTHREAD;
    }
    if (answer == ASYNC_EREJECTED &&
        (force ||
         ((LOAD_RELAXED(&pool->flags) & POOL_MAY_REFUSE || atomic_load(&executor->queue.held)) &&
          !async__queue_lacks_memory(&executor->queue, false) && has_free_worker(pool))))
        answer = async__queue_push(&executor->queue, task, true);
    *queued = answer == 0;
    return answer;
}

static OUT_OF_LINE int offer_with_lock(struct pool *pool, async_future *task, bool force)
{
    struct worker *woken = NULL;
    bool queued = false;
    pthread_mutex_lock(&pool->executor.lock);
    int answer = place(pool, task, force, &woken, &queued);
    pthread_mutex_unlock(&pool->executor.lock);
    if (woken)
        async__event_raise(&woken->wake, 1);
    if (queued)
        pool_signal(pool);
    return answer;
}

int async__pool_offer(async_executor *executor, async_future *task, bool force)
{
    struct pool *pool = (struct pool *)executor;
    /* Stale flags are safe, because pool_signal reads them again after the push. */
    unsigned flags = LOAD_RELAXED(&pool->flags);
    if (UNLIKELY(flags & POOL_HANDS_OFF))
        return offer_with_lock(pool, task, force);
    int answer = async__queue_push(&executor->queue, task, force && !(flags & POOL_CAN_GROW));
    if (UNLIKELY(answer == ASYNC_EREJECTED) &&
        (flags & (POOL_CAN_GROW | POOL_MAY_REFUSE) || atomic_load(&executor->queue.held)))
        return offer_with_lock(pool, task, force);
    if (LIKELY(answer == 0))
        pool_signal(pool);
    return answer;
}
