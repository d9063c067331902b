#include "pool/pool.h"

#include "executor/refuse.h"

atomic_bool async__pools_orphaned;

size_t async__pool_willing_workers(const struct pool *pool)
{
    const struct async_config *config = &pool->executor.config;
    if (pool_hands_off(config))
        return config->max_pool_size;
    return config->core_pool_size ? config->core_pool_size : 1;
}

void async__pool_update_flags(struct pool *pool)
{
    const struct async_config *config = &pool->executor.config;
    bool too_few = pool->workers < async__pool_willing_workers(pool);
    bool no_queue = config->queue_capacity == 0;
    unsigned flags = 0;
    if (pool->parked)
        flags |= POOL_HAS_PARKED;
    if (pool->parked || too_few)
        flags |= POOL_HAS_VACANCY;
    if (too_few || no_queue)
        flags |= POOL_HANDS_OFF;
    if (pool->workers < config->max_pool_size)
        flags |= POOL_CAN_GROW;
    if (no_queue || (too_few && config->eager_growth))
        flags |= POOL_NO_SEARCH;
    if (pool->workers > config->max_pool_size || config->type == ASYNC_TYPE_THREAD_PER_TASK)
        flags |= POOL_MAY_SHRINK;
    if (config->rejection_policy[0] != ASYNC_POLICY_BLOCK || config->block_timeout.ns != NEVER)
        flags |= POOL_MAY_REFUSE;
    if (flags != LOAD_RELAXED(&pool->flags))
        atomic_store(&pool->flags, flags);
}

void async__pool_unpark(struct pool *pool, struct worker *worker)
{
    unlist_parked(worker);
    pool->parked_workers--;
    pool->executor.activity++;
    async__pool_update_flags(pool);
}

struct worker *async__pool_pick_sleeper(struct pool *pool, async_future *task)
{
    struct worker *worker = pool->parked;
    if (task) {
        STORE_RELAXED(&worker->thread.running, task->function);
        STORE_RELAXED(&worker->thread.since, clock_roughly());
    } else {
        atomic_fetch_add(&pool->searching, 1);
    }
    worker->handed = task;
    async__pool_unpark(pool, worker);
    return worker;
}

static size_t awake_threads(async_executor *executor)
{
    const struct pool *pool = (struct pool *)executor;
    return pool->workers - pool->parked_workers + pool->busy_spares;
}

void async__pool_wake(struct pool *pool)
{
    async_executor *executor = &pool->executor;
    struct worker *woken = NULL;
    bool stranded = false;
    pthread_mutex_lock(&executor->lock);
    /* Forks that are still on a worker's stack do not show in the queue, but then it is busy. */
    bool needed = async__queue_entries(&executor->queue) || (pool->side && awake_threads(executor));
    if (needed && !(atomic_load(&executor->gate) & GATE_STOPPED) &&
        !atomic_load(&pool->searching)) {
        if (pool->parked)
            woken = async__pool_pick_sleeper(pool, NULL);
        else if (pool->workers < async__pool_willing_workers(pool))
            stranded = !async__thread_add(pool, ROLE_WORKER, NULL) && !pool->workers;
    }
    pthread_mutex_unlock(&executor->lock);

    if (woken)
        async__event_raise(&woken->wake, 1);
    if (stranded)
        async__evict_all(executor, ASYNC_ENOTHREAD);
}

static bool has_idle_thread(async_executor *executor)
{
    struct pool *pool = (struct pool *)executor;
    return atomic_load(&pool->flags) & POOL_HAS_PARKED || atomic_load(&pool->searching);
}

static struct executor_thread *reserve_spare(async_executor *executor)
{
    struct pool *pool = (struct pool *)executor;
    pthread_mutex_lock(&executor->lock);
    struct worker *spare = pool->parked_spares;
    if (spare) {
        unlist_parked(spare);
        pool->busy_spares++;
    } else {
        spare = async__thread_add(pool, ROLE_BORROWER, NULL);
    }
    pthread_mutex_unlock(&executor->lock);
    return spare ? &spare->thread : NULL;
}

static bool run_apart(async_executor *executor, async_future *task)
{
    pthread_mutex_lock(&executor->lock);
    bool started = !(atomic_load(&executor->gate) & GATE_CLOSED) &&
                   async__thread_add((struct pool *)executor, ROLE_ONE_CALL, task);
    pthread_mutex_unlock(&executor->lock);
    return started;
}

/* Every sleeping worker looks afresh at whether, and how long, it should stay. Idle spares end. */
static void retune(async_executor *executor)
{
    struct pool *pool = (struct pool *)executor;
    async__pool_update_flags(pool);
    while (pool->parked)
        async__event_raise(&async__pool_pick_sleeper(pool, NULL)->wake, 1);
    for (struct worker *spare = pool->parked_spares; spare; spare = spare->next_parked)
        async__event_raise(&spare->lending.event, LOAN_CANCELLED);
    /* One is enough: each searcher that finds a task starts the next. */
    if (pool->workers < async__pool_willing_workers(pool) &&
        async__queue_shared_entries(&executor->queue) &&
        !(atomic_load(&executor->gate) & GATE_STOPPED))
        async__thread_add(pool, ROLE_WORKER, NULL);
}

static void prestart(async_executor *executor)
{
    struct pool *pool = (struct pool *)executor;
    while (pool->workers < executor->config.core_pool_size &&
           !(atomic_load(&executor->gate) & GATE_CLOSED) &&
           async__thread_add(pool, ROLE_WORKER, NULL)) {
    }
}

static void reap(async_executor *executor)
{
    struct pool *pool = (struct pool *)executor;
    pthread_mutex_lock(&executor->lock);
    struct departed departed = pool->departed;
    pool->departed.present = false;
    if (!executor->threads.alive)
        pool->numbered = 0;
    pthread_mutex_unlock(&executor->lock);
    async__thread_join(departed);
}

static void forget(async_executor *executor)
{
    struct pool *pool = (struct pool *)executor;
    atomic_store(&pool->searching, 0);
    pool->parked = pool->parked_spares = NULL;
    pool->workers = pool->parked_workers = pool->busy_spares = 0;
    pool->numbered = 0;
    pool->departed.present = false;
    async__pool_update_flags(pool);
}

const struct executor_kind async__pool_kind = {.offer = async__pool_offer,
                                               .run_apart = run_apart,
                                               .has_idle_thread = has_idle_thread,
                                               .reserve_spare = reserve_spare,
                                               .retune = retune,
                                               .prestart = prestart,
                                               .awake_threads = awake_threads,
                                               .reap = reap,
                                               .forget = forget};

struct pool *async__pool_make(size_t size, const struct executor_kind *kind, const char *name,
                              const struct async_config *config)
{
    struct pool *pool = (struct pool *)async__executor_new(size, kind, name, config);
    if (pool)
        async__pool_update_flags(pool);
    return pool;
}

async_executor *async__pool_new(const char *name, const struct async_config *config)
{
    struct pool *pool = async__pool_make(sizeof *pool, &async__pool_kind, name, config);
    if (!pool)
        return NULL;
    pool->executor.plain_pool = true;
    return &pool->executor;
}
