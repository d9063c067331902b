#include "pool/pool.h"

#include "submit/admit.h"
#include "wait/starvation.h"

#include <stdlib.h>

enum {
    LEAST_LOCAL_CAPACITY = 1024
};

static bool hands_off(const struct async_config *config)
{
    return config->queue_capacity == 0 || config->eager_growth;
}

/* How many threads it starts without waiting for the queue to fill. */
static size_t willing_threads(const struct async_config *config)
{
    if (hands_off(config))
        return config->max_pool_size;
    return config->core_pool_size ? config->core_pool_size : 1;
}

void async__pool_update_flags(struct pool *pool)
{
    const async_executor *executor = &pool->executor;
    const struct async_config *config = &executor->config;
    bool short_handed = executor->threads < willing_threads(config);
    bool no_queue = config->queue_capacity == 0;
    unsigned flags = 0;
    if (executor->parked || short_handed || atomic_load(&executor->alarmed))
        flags |= POOL_HAS_VACANCY;
    if (short_handed || no_queue)
        flags |= POOL_HANDS_OFF;
    if (executor->threads < config->max_pool_size)
        flags |= POOL_CAN_GROW;
    if (no_queue || (short_handed && config->eager_growth))
        flags |= POOL_NO_SEARCH;
    if (executor->threads > config->max_pool_size || config->type == ASYNC_TYPE_THREAD_PER_TASK ||
        atomic_load(&executor->gate) & GATE_STOPPED)
        flags |= POOL_MAY_SHRINK;
    if (config->fifo)
        flags |= POOL_FIFO;
    if (flags != LOAD_RELAXED(&pool->flags))
        atomic_store(&pool->flags, flags);
}

void async__pool_unpark(struct pool *pool, struct worker *worker)
{
    *worker->back_parked = worker->next_parked;
    if (worker->next_parked)
        worker->next_parked->back_parked = worker->back_parked;
    worker->back_parked = NULL;
    pool->executor.parked--;
    pool->executor.activity++;
    async__pool_update_flags(pool);
}

/* Unparks the newest sleeper, for `task` or else to search. The caller raises its event. */
static struct worker *rouse(struct pool *pool, async_future *task)
{
    struct worker *worker = pool->parked;
    if (!task)
        atomic_fetch_add(&pool->searching, 1);
    worker->handed = task;
    async__pool_unpark(pool, worker);
    return worker;
}

static size_t count_local(async_executor *executor)
{
    size_t count = 0;
    for (struct deque *deque = atomic_load(&((struct pool *)executor)->deques); deque;
         deque = deque->next)
        count += deque_size(deque);
    return count;
}

void async__pool_wake(struct pool *pool)
{
    async_executor *executor = &pool->executor;
    struct worker *roused = NULL;
    bool stranded = false;
    pthread_mutex_lock(&executor->lock);
    unsigned gate = atomic_load(&executor->gate);
    /* Forks that are still records do not show, but then a worker is busy. */
    bool needed = async__fifo_size(&executor->queue) ||
                  (!executor->plain_pool && executor->parked < executor->threads);
    if (needed && !(gate & GATE_STOPPED) && !atomic_load(&pool->searching)) {
        if (pool->parked)
            roused = rouse(pool, NULL);
        else if (executor->threads < willing_threads(&executor->config))
            stranded = !async__worker_start(pool, NULL, false) && !executor->threads;
    }
    bool alarmed = atomic_exchange(&executor->alarmed, false);
    if (alarmed)
        async__pool_update_flags(pool);
    pthread_mutex_unlock(&executor->lock);

    if (roused)
        async__event_raise(&roused->wake, 1);
    if (alarmed)
        async__starvation_poke();
    if (stranded)
        async__evict_all(executor, ASYNC_ENOTHREAD);
}

static int push(async_executor *executor, async_future *task)
{
    size_t capacity = LOAD_RELAXED(&executor->capacity);
    int answer = async__fifo_push(&executor->queue, task, capacity);
    if (LIKELY(answer != ASYNC_EREJECTED) || capacity == 0)
        return answer;
    ptrdiff_t dead = atomic_load(&executor->dead);
    if (dead <= 0)
        return answer;
    return async__fifo_push(&executor->queue, task, capacity + (size_t)dead);
}

/* ThreadPoolExecutor's order: a core thread, the queue, a further thread. Needs the lock. */
static int place(struct pool *pool, async_future *task, bool force, struct worker **roused,
                 bool *queued)
{
    async_executor *executor = &pool->executor;
    const struct async_config *config = &executor->config;
    if (atomic_load(&executor->gate) & GATE_CLOSED)
        return ASYNC_ESHUTDOWN;

    bool in_turn = !async__fifo_size(&executor->queue);
    bool below_core = executor->threads < config->core_pool_size;
    if (hands_off(config) && pool->parked && !below_core && in_turn) {
        *roused = rouse(pool, task);
        return 0;
    }
    bool tried =
        executor->threads < willing_threads(config) && (in_turn || !(executor->ordered || force));
    if (tried && async__worker_start(pool, task, false))
        return 0;
    if (tried && !executor->threads)
        return ASYNC_ENOTHREAD;
    if (config->queue_capacity == 0 && pool->parked && in_turn) {
        *roused = rouse(pool, task);
        return 0;
    }

    int answer = push(executor, task);
    if (answer == ASYNC_EREJECTED && !tried && executor->threads < config->max_pool_size) {
        /* A task that must keep its place in line leaves the new thread to the head of the queue.
         */
        bool overtakes = !executor->ordered && !force;
        if (async__worker_start(pool, overtakes ? task : NULL, false) && overtakes)
            return 0;
        if (!executor->threads)
            return ASYNC_ENOTHREAD;
    }
    if (answer == ASYNC_EREJECTED && force)
        answer = async__fifo_push(&executor->queue, task, ASYNC_UNBOUNDED);
    *queued = answer == 0;
    return answer;
}

static OUT_OF_LINE int offer_with_lock(struct pool *pool, async_future *task, bool force)
{
    struct worker *roused = NULL;
    bool queued = false;
    pthread_mutex_lock(&pool->executor.lock);
    int answer = place(pool, task, force, &roused, &queued);
    pthread_mutex_unlock(&pool->executor.lock);
    if (roused)
        async__event_raise(&roused->wake, 1);
    if (queued)
        pool_signal(pool);
    return answer;
}

static int offer(async_executor *executor, async_future *task, bool force)
{
    struct pool *pool = (struct pool *)executor;
    /* A stale flags is safe: pool_signal reads it again after the push. */
    unsigned flags = LOAD_RELAXED(&pool->flags);
    if (UNLIKELY(flags & POOL_HANDS_OFF))
        return offer_with_lock(pool, task, force);
    int answer = push(executor, task);
    if (UNLIKELY(answer == ASYNC_EREJECTED)) {
        if (flags & POOL_CAN_GROW)
            return offer_with_lock(pool, task, force);
        if (force)
            answer = async__fifo_push(&executor->queue, task, ASYNC_UNBOUNDED);
    }
    if (LIKELY(answer == 0))
        pool_signal(pool);
    return answer;
}

void async__pool_signal_local(async_executor *executor)
{
    /* A stop sets the gate and then empties the deques, so one of the two cancels the task. */
    if (UNLIKELY(atomic_load(&executor->gate) & GATE_STOPPED))
        async__evict_all(executor, ASYNC_ECANCELLED);
    else
        pool_signal((struct pool *)executor);
}

/* A stage goes to the shared queue, so that a deque holds only what its owner's calls forked. */
static int offer_fork_join(async_executor *executor, async_future *task, bool force)
{
    const struct executor_thread *thread = async__self.thread;
    size_t capacity = LOAD_RELAXED(&executor->capacity);
    if (force || !thread || thread->executor != executor || !thread->deque ||
        !async__deque_push(thread->deque, task,
                           capacity > LEAST_LOCAL_CAPACITY ? capacity : LEAST_LOCAL_CAPACITY))
        return offer(executor, task, force);
    async__pool_signal_local(executor);
    return 0;
}

static async_future *evict_local(async_executor *executor)
{
    async_future *task = NULL;
    for (struct deque *deque = atomic_load(&((struct pool *)executor)->deques); deque && !task;
         deque = deque->next)
        task = async__deque_steal(deque);
    return task;
}

static void visit_local(async_executor *executor, void (*visit)(async_future *task, void *context),
                        void *context)
{
    for (struct deque *deque = atomic_load(&((struct pool *)executor)->deques); deque;
         deque = deque->next)
        async__deque_visit(deque, visit, context);
}

static bool run_apart(async_executor *executor, async_future *task)
{
    pthread_mutex_lock(&executor->lock);
    bool started = !(atomic_load(&executor->gate) & GATE_CLOSED) &&
                   async__worker_start((struct pool *)executor, task, true);
    pthread_mutex_unlock(&executor->lock);
    return started;
}

/* Every sleeper looks afresh at whether, and how long, it should stay. */
static void retune(async_executor *executor)
{
    struct pool *pool = (struct pool *)executor;
    async__pool_update_flags(pool);
    while (pool->parked)
        async__event_raise(&rouse(pool, NULL)->wake, 1);
    /* One is enough: each searcher that finds a task starts the next. */
    if (executor->threads < willing_threads(&executor->config) &&
        async__fifo_size(&executor->queue) && !(atomic_load(&executor->gate) & GATE_STOPPED))
        async__worker_start(pool, NULL, false);
}

static void prestart(async_executor *executor)
{
    while (executor->threads < executor->config.core_pool_size &&
           !(atomic_load(&executor->gate) & GATE_CLOSED) &&
           async__worker_start((struct pool *)executor, NULL, false)) {
    }
}

static bool rescue(async_executor *executor, async_future *task)
{
    struct pool *pool = (struct pool *)executor;
    size_t blocked = atomic_load(&executor->blocked), all = executor->threads + executor->spares;
    size_t working = all > blocked ? all - blocked : 0;
    async_future **place = async__array_add(&pool->rescues, sizeof(async_future *));
    if (!place)
        return working > 0;
    /* Spares stand in for blocked threads, one for one. */
    if (working < pool->rescues.count && (working < executor->threads || !working))
        working += async__worker_start(pool, NULL, true);
    if (working && executor->spares)
        *place = future_retain(task);
    else
        pool->rescues.count--;
    return working > 0;
}

static void reap(async_executor *executor)
{
    struct pool *pool = (struct pool *)executor;
    pthread_mutex_lock(&executor->lock);
    struct departed departed = pool->departed;
    pool->departed.present = false;
    if (!executor->alive)
        pool->numbered = 0;
    pthread_mutex_unlock(&executor->lock);
    async__thread_join(departed);
}

static void forget(async_executor *executor)
{
    struct pool *pool = (struct pool *)executor;
    atomic_store(&pool->deques, NULL);
    atomic_store(&pool->deque_count, 0);
    atomic_store(&pool->searching, 0);
    pool->parked = NULL;
    pool->numbered = 0;
    pool->departed.present = false;
    pool->rescues = (struct array){0};
    async__pool_update_flags(pool);
}

static void destroy(async_executor *executor)
{
    struct pool *pool = (struct pool *)executor;
    for (struct deque *deque = atomic_load(&pool->deques), *next; deque; deque = next) {
        next = deque->next;
        async__deque_free(deque);
    }
    free(pool->rescues.items);
}

#define POOL_KIND(offer_function)                                                          \
    {                                                                                      \
        .offer = (offer_function), .evict_local = evict_local, .visit_local = visit_local, \
        .run_apart = run_apart, .retune = retune, .prestart = prestart,                    \
        .count_local = count_local, .rescue = rescue, .reap = reap, .forget = forget,      \
        .destroy = destroy                                                                 \
    }

async_executor *async__pool_new(const char *name, const struct async_config *config)
{
    static const struct executor_kind plain = POOL_KIND(offer),
                                      stealing = POOL_KIND(offer_fork_join);
    bool fork_join = config->type == ASYNC_TYPE_FORK_JOIN;
    struct pool *pool = (struct pool *)async__executor_new(
        sizeof *pool, fork_join ? &stealing : &plain, name, config);
    if (!pool)
        return NULL;
    pool->executor.plain_pool = !fork_join;
    async__pool_update_flags(pool);
    return &pool->executor;
}
