/* The life of a pool's thread. pool.h has the protocol. */
#include "os/priority.h"
#include "pool/pool.h"
#include "submit/admit.h"
#include "wait/starvation.h"

#include <stdio.h>
#include <stdlib.h>

#define ORPHAN_KEEP_ALIVE (20 * MILLISECOND)
enum {
    QUICK_CALLS = 16
};

static struct deque *nth_deque(struct pool *pool, unsigned index)
{
    struct deque *deque = atomic_load(&pool->deques);
    while (index--)
        deque = deque->next;
    return deque;
}

/* Tries every other deque once, from a random one on. */
static async_future *steal(struct worker *worker)
{
    struct pool *pool = worker->pool;
    unsigned count = atomic_load(&pool->deque_count);
    worker->random = worker->random * 1664525U + 1013904223U;
    struct deque *start = nth_deque(pool, (worker->random >> 16) % count), *victim = start;
    do {
        async_future *task = victim == worker->thread.deque ? NULL : async__deque_steal(victim);
        if (task) {
            count_own(&worker->thread.steals);
            return task;
        }
        victim = victim->next ? victim->next : atomic_load(&pool->deques);
    } while (victim != start);
    return NULL;
}

static ALWAYS_INLINE async_future *poll(struct worker *worker, unsigned flags)
{
    async_executor *executor = &worker->pool->executor;
    struct deque *deque = worker->thread.deque;
    async_future *task;
    if (deque &&
        (task = flags & POOL_FIFO ? async__deque_steal(deque) : async__deque_pop(deque, 0)))
        return task;
    if ((task = async__fifo_pop(&executor->queue))) {
        executor_note_room(executor);
        return task;
    }
    return deque ? steal(worker) : NULL;
}

/* The last look before sleeping. On a fork-join pool, whatever it misses will wake someone. */
static bool work_remains(struct worker *worker, bool others_are_busy)
{
    struct pool *pool = worker->pool;
    if (async__fifo_size(&pool->executor.queue))
        return true;
    if (pool->executor.plain_pool)
        return false;
    bool records = false;
    for (struct deque *deque = atomic_load(&pool->deques); deque; deque = deque->next)
        records |= async__deque_request_wake(deque);
    if (records && others_are_busy)
        async__barrier();
    for (struct deque *deque = atomic_load(&pool->deques); deque; deque = deque->next)
        if (async__deque_has_records(deque) || deque_size(deque))
            return true;
    return false;
}

/* True if it was the last searcher. */
static bool stop_searching(struct worker *worker)
{
    bool was = worker->searching;
    worker->searching = false;
    return was && atomic_fetch_sub(&worker->pool->searching, 1) == 1;
}

static bool may_time_out(const async_executor *executor)
{
    return executor->threads > executor->config.core_pool_size ||
           executor->config.allow_core_thread_timeout || executor->orphaned;
}

/* Needs the lock. `idle` means that it has just found no task, and `expired` that for keep-alive.
 */
static bool must_leave(struct worker *worker, bool idle, bool expired)
{
    async_executor *executor = &worker->pool->executor;
    unsigned gate = atomic_load(&executor->gate);
    if (gate & GATE_STOPPED)
        return true;
    if (worker->thread.deque && deque_size(worker->thread.deque))
        return false;
    if (executor->threads > executor->config.max_pool_size ||
        (executor->config.type == ASYNC_TYPE_THREAD_PER_TASK && worker->has_served))
        return true;
    return idle && !async__fifo_size(&executor->queue) &&
           (gate & GATE_CLOSED || (expired && may_time_out(executor)));
}

/* Needs the lock. */
static void retire(struct worker *worker)
{
    async_executor *executor = &worker->pool->executor;
    if (worker->spare)
        executor->spares--;
    else
        executor->threads--;
    worker->thread.serving = false;
    async__pool_update_flags(worker->pool);
    /* Some may have parked after the closing, while a late call was still queued. */
    if (atomic_load(&executor->gate) & GATE_CLOSED)
        async__executor_retune(executor);
    async__executor_offer_room(executor, false);
    async__executor_review(executor);
}

static bool retire_if_due(struct worker *worker, bool idle, bool expired)
{
    bool leaving = must_leave(worker, idle, expired);
    if (leaving)
        retire(worker);
    return leaving;
}

/* Needs the lock. Returns when its keep-alive runs out. */
static int64_t list_as_parked(struct worker *worker)
{
    struct pool *pool = worker->pool;
    async_executor *executor = &pool->executor;
    async__event_clear(&worker->wake, 1);
    worker->next_parked = pool->parked;
    worker->back_parked = &pool->parked;
    if (pool->parked)
        pool->parked->back_parked = &worker->next_parked;
    pool->parked = worker;
    executor->parked++;
    async__pool_update_flags(pool);
    async__executor_offer_room(executor, false);
    async__executor_review(executor);
    if (!may_time_out(executor))
        return NEVER;
    return clock_after(clock_earlier(executor->config.keep_alive.ns,
                                     executor->orphaned ? ORPHAN_KEEP_ALIVE : NEVER));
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
    bool others_are_busy = executor->parked < executor->threads;
    pthread_mutex_unlock(&executor->lock);

    stop_searching(worker);
    if (work_remains(worker, others_are_busy))
        pool_signal(pool);
    for (struct spin spin = {0};
         flags & POOL_NO_SEARCH && !async__event_bits(&worker->wake) && async__spin(&spin);) {
    }
    if (!async__event_wait(&worker->wake, deadline)) {
        pthread_mutex_lock(&executor->lock);
        bool expired = worker->back_parked != NULL;
        if (expired)
            async__pool_unpark(pool, worker);
        bool leaving = expired && retire_if_due(worker, true, true);
        pthread_mutex_unlock(&executor->lock);
        if (expired)
            return !leaving;
        async__event_wait(&worker->wake, NEVER); /* someone has just chosen it */
    }
    worker->searching = !worker->handed;
    return true;
}

static OUT_OF_LINE bool retire_if_surplus(struct worker *worker)
{
    pthread_mutex_lock(&worker->pool->executor.lock);
    bool leaving = retire_if_due(worker, false, false);
    pthread_mutex_unlock(&worker->pool->executor.lock);
    return leaving;
}

/* NULL once it has retired. */
static OUT_OF_LINE async_future *next_task(struct worker *worker)
{
    struct pool *pool = worker->pool;
    if (fifo_caught_up(&pool->executor.queue) &&
        !(worker->thread.deque && deque_size(worker->thread.deque)))
        pace_before_look(&worker->pace, &pool->executor);
    for (struct spin spin = {0};;) {
        unsigned flags = atomic_load(&pool->flags);
        if (UNLIKELY(flags & POOL_MAY_SHRINK) && retire_if_surplus(worker))
            return NULL;
        async_future *task = poll(worker, flags);
        if (task) {
            worker->pace.served++;
            worker->pace.hinted = !spin.rounds || task->traits & IS_DETACHED;
            if (stop_searching(worker) && atomic_load(&pool->flags) & POOL_HAS_VACANCY &&
                (!pool->executor.plain_pool || async__fifo_size(&pool->executor.queue)))
                pool_signal(pool);
            return task;
        }
        if (!(flags & POOL_NO_SEARCH) && async__spin(&spin)) {
            /* Until a worker is parked nobody reads the count, and it costs two locked writes. */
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
        spin = (struct spin){0};
    }
}

/* For the dump. In a stream of quick calls even the rough clock shows, so it is read for only some.
 */
static ALWAYS_INLINE void note_start(struct worker *worker)
{
    struct executor_thread *thread = &worker->thread;
    unsigned unclocked = LOAD_RELAXED(&thread->unclocked) + 1;
    if (worker->same_tick < QUICK_CALLS || unclocked == QUICK_CALLS) {
        int64_t now = clock_roughly();
        worker->same_tick = now == LOAD_RELAXED(&thread->since) ? worker->same_tick + 1 : 0;
        STORE_RELAXED(&thread->since, now);
        unclocked = 0;
    }
    STORE_RELAXED(&thread->unclocked, unclocked);
}

/* False in the child of a fork that the body made, where the pool knows nothing of this thread. */
static ALWAYS_INLINE bool serve(struct worker *worker, async_future *task, bool claimed)
{
    struct executor_thread *thread = &worker->thread;
    note_start(worker);
    STORE_RELAXED(&thread->running, task->function);
    if (thread->deque) {
        async__deque_allow_records(thread->deque,
                                   LOAD_RELAXED(&worker->pool->has_barrier) &&
                                       !(instruments_enabled() & INSTRUMENT_DECORATOR));
        async__deque_run(thread->deque, task, claimed, true);
    } else if (claimed) {
        async__task_run(task);
    } else {
        thread_serve(thread, task);
    }
    STORE_RELAXED(&thread->running, NULL);
    worker->has_served = true;
    return async__self.thread == thread;
}

/* Straight after a task, when it is not searching. */
static ALWAYS_INLINE async_future *following_task(struct worker *worker)
{
    struct pool *pool = worker->pool;
    async_future *task = NULL;
    if (LIKELY(!worker->thread.deque && !(atomic_load(&pool->flags) & POOL_MAY_SHRINK)))
        task = fifo_pop_known(&pool->executor.queue);
    if (UNLIKELY(!task))
        return next_task(worker);
    executor_note_room(&pool->executor);
    worker->pace.served++;
    return task;
}

static bool work_as_regular(struct worker *worker, async_future *first)
{
    for (async_future *task = first ? first : next_task(worker); task;
         task = following_task(worker))
        if (UNLIKELY(!serve(worker, task, false)))
            return false;
    return true;
}

/* NULL once it has retired. The last spare to go drops what is left: it is all still queued. */
static async_future *next_rescue(struct worker *worker)
{
    struct pool *pool = worker->pool;
    async_executor *executor = &pool->executor;
    for (;;) {
        pthread_mutex_lock(&executor->lock);
        bool needed = executor->spares <= atomic_load(&executor->blocked) &&
                      !(atomic_load(&executor->gate) & GATE_STOPPED);
        async_future **rescues = pool->rescues.items;
        async_future *task = pool->rescues.count && (needed || executor->spares == 1)
                                 ? rescues[--pool->rescues.count]
                                 : NULL;
        if (!task)
            retire(worker);
        pthread_mutex_unlock(&executor->lock);
        if (!task)
            return NULL;
        bool claimed = needed && async__claim_in_queue(task, STARTED);
        future_drop_reference(task);
        if (claimed)
            return task;
    }
}

static bool work_as_spare(struct worker *worker, async_future *first)
{
    if (first && !serve(worker, first, false))
        return false;
    for (async_future *task; (task = next_rescue(worker));) {
        if (!serve(worker, task, true))
            return false;
        async__sweep(&worker->pool->executor);
    }
    return true;
}

/* After retiring: leaves no duty undone. */
static void hand_over(struct worker *worker)
{
    struct pool *pool = worker->pool;
    struct deque *deque = worker->thread.deque;
    worker->thread.deque = NULL;
    if (deque) {
        async__deque_attach(deque, false);

        pthread_mutex_lock(&pool->executor.lock);
        deque->owned = false;
        pthread_mutex_unlock(&pool->executor.lock);
    }
    stop_searching(worker);
    if (work_remains(worker, true))
        pool_signal(pool);
    if (atomic_load(&pool->executor.blocked))
        async__starvation_poke();
}

static void depart(struct worker *worker)
{
    struct executor_thread *thread = &worker->thread;
    async_executor *executor = thread->executor;
    async__self.thread = NULL;
    pthread_mutex_lock(&executor->lock);
    *thread->back = thread->next;
    if (thread->next)
        thread->next->back = thread->back;
    atomic_fetch_add(&executor->completed, LOAD_RELAXED(&thread->completed));
    atomic_fetch_add(&executor->failed, LOAD_RELAXED(&thread->failed));
    atomic_fetch_add(&executor->steals, LOAD_RELAXED(&thread->steals));
    executor->alive--;
    struct departed before = async__thread_depart(&worker->pool->departed);
    pthread_cond_broadcast(&executor->changed);
    pthread_mutex_unlock(&executor->lock);
    free(worker);
    async__thread_join(before);
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    const struct async_config *config = &worker->config;
    async_future *first = worker->handed;
    worker->handed = NULL;
    worker->thread.stack_floor = async__stack_middle();
    async__self.thread = &worker->thread;
    async__thread_set_name(config->thread_name_prefix, worker->number);
    int error = config->thread_priority ? async__priority_enter(config->thread_priority) : 0;
    if (error && worker->number == 1)
        (void)fprintf(stderr, "asyncgen: executor \"%s\" cannot have thread-priority %d: %s\n",
                      worker->pool->executor.name, config->thread_priority, async_strerror(error));
    async__thread_unblock();
    if (worker->thread.deque) {
        async__deque_attach(worker->thread.deque, true);
        STORE_RELAXED(&worker->pool->has_barrier, async__barrier_prepare());
    }

    if (config->on_thread_start) {
        /* A hook may be slow, and nobody else is woken while this thread counts as searching. */
        if (stop_searching(worker) && work_remains(worker, true))
            pool_signal(worker->pool);
        config->on_thread_start(config->context);
    }
    if (!(worker->spare ? work_as_spare(worker, first) : work_as_regular(worker, first)))
        return NULL;
    hand_over(worker);
    if (config->on_thread_stop)
        config->on_thread_stop(config->context);
    async__priority_leave();
    depart(worker);
    return NULL;
}

static struct deque *vacant_deque(struct pool *pool)
{
    struct deque *deque = atomic_load(&pool->deques);
    while (deque && deque->owned)
        deque = deque->next;
    if (!deque && (deque = async__deque_new(&pool->executor))) {
        deque->next = atomic_load(&pool->deques);
        atomic_store(&pool->deques, deque);
        atomic_fetch_add(&pool->deque_count, 1);
    }
    return deque;
}

static void enrol(struct worker *worker)
{
    async_executor *executor = worker->thread.executor;
    worker->thread.next = executor->thread_list;
    worker->thread.back = &executor->thread_list;
    if (executor->thread_list)
        executor->thread_list->back = &worker->thread.next;
    executor->thread_list = &worker->thread;
    if (worker->spare)
        executor->spares++;
    else
        executor->threads++;
    if (executor->threads + executor->spares > executor->largest)
        executor->largest = executor->threads + executor->spares;
    executor->alive++;
    executor->activity++;
}

bool async__worker_start(struct pool *pool, async_future *first, bool spare)
{
    async_executor *executor = &pool->executor;
    bool steals = !pool->executor.plain_pool && !spare, searches = !first && !spare;
    struct deque *deque = steals ? vacant_deque(pool) : NULL;
    if ((steals && !deque) || executor->threads + executor->spares >= ASYNC_MAX_THREADS)
        return false;
    struct worker *worker = aligned_alloc(alignof(struct worker), sizeof *worker);
    if (!worker)
        return false;
    *worker = (struct worker){.thread = {.executor = executor, .serving = true, .deque = deque},
                              .pool = pool,
                              .number = pool->numbered + 1,
                              .spare = spare,
                              .searching = searches,
                              .random = pool->numbered * 2654435761U,
                              .config = executor->config,
                              .handed = first};
    (void)snprintf(worker->thread.name, sizeof worker->thread.name, "%s%u",
                   executor->config.thread_name_prefix, worker->number);

    atomic_fetch_add(&pool->searching, searches);
    if (async__start_at_usual_priority(work, worker, executor->config.stack_size) != 0) {
        atomic_fetch_sub(&pool->searching, searches);
        free(worker);
        return false;
    }
    if (deque)
        deque->owned = true;
    pool->numbered++;
    enrol(worker);
    async__pool_update_flags(pool);
    return true;
}
