#include "forkjoin/forkjoin.h"

#include "executor/refuse.h"
#include "forkjoin/join.h"
#include "os/barrier.h"

enum {
    LEAST_DEQUE_CAPACITY = 1024
};

atomic_int async__fork_doubles;

static struct deque *deques_of(const struct side_queue *side)
{
    return atomic_load(&CONTAINER_OF(side, struct fork_join, side)->deques);
}

static size_t side_size(const struct side_queue *side)
{
    size_t size = 0;
    for (struct deque *deque = deques_of(side); deque; deque = deque->next)
        size += deque_size(deque);
    return size;
}

static async_future *side_pop(const struct side_queue *side)
{
    async_future *task = NULL;
    for (struct deque *deque = deques_of(side); deque && !task; deque = deque->next)
        task = async__deque_steal(deque);
    return task;
}

static void side_visit(const struct side_queue *side,
                       void (*visit)(async_future *task, void *context), void *context)
{
    for (struct deque *deque = deques_of(side); deque; deque = deque->next)
        async__deque_visit(deque, visit, context);
}

static async_future *side_find(const struct side_queue *side, struct selection selection)
{
    async_future *task = NULL;
    for (int makers_own = 1; makers_own >= 0; makers_own--)
        for (struct deque *deque = deques_of(side); deque && !task; deque = deque->next)
            if (deque_size(deque) && (LOAD_RELAXED(&deque->owner) == selection.maker) == makers_own)
                task = async__deque_find(deque, selection);
    return task;
}

static bool assign(struct worker *worker)
{
    struct fork_join *pool = (struct fork_join *)worker->pool;
    struct deque *deque = atomic_load(&pool->deques);
    while (deque && deque->owned)
        deque = deque->next;
    if (!deque) {
        if (!(deque = async__deque_new(&pool->pool.executor)))
            return false;
        deque->next = atomic_load(&pool->deques);
        atomic_store(&pool->deques, deque);
        deque->random = atomic_fetch_add(&pool->deque_count, 1) * 2654435761U;
    }
    deque->owned = true;
    worker->side = deque;
    return true;
}

static void unassign(struct worker *worker)
{
    ((struct deque *)worker->side)->owned = false;
}

static void attach(struct worker *worker, bool attached)
{
    async__deque_attach(worker->side, attached);
    if (attached)
        async__barrier_prepare();
}

static bool has_own(struct worker *worker)
{
    return deque_size(worker->side) > 0;
}

/* Tries every other deque once, from a random one on. */
static async_future *steal(struct fork_join *pool, struct deque *own)
{
    own->random = own->random * 1664525U + 1013904223U;
    unsigned skipped = (own->random >> 16) % atomic_load(&pool->deque_count);
    struct deque *start = atomic_load(&pool->deques);
    while (skipped--)
        start = start->next;
    struct deque *victim = start;
    do {
        async_future *task = victim == own ? NULL : async__deque_steal(victim);
        if (task) {
            count_own(&async__self.thread->steals);
            return task;
        }
        victim = victim->next ? victim->next : atomic_load(&pool->deques);
    } while (victim != start);
    return NULL;
}

static async_future *poll(struct worker *worker)
{
    struct fork_join *pool = (struct fork_join *)worker->pool;
    struct ranked *ranked = &pool->pool.executor.queue.ranked;
    async_future *task = ranked_has_urgent(ranked) ? async__ranked_pop(ranked, 1) : NULL;
    if (!task)
        task = LOAD_RELAXED(&pool->oldest_first) ? async__deque_steal(worker->side)
                                                 : async__deque_pop(worker->side, 0);
    if (!task)
        task = async__queue_pop(&pool->pool.executor.queue);
    return task ? task : steal(pool, worker->side);
}

static bool has_any(struct pool *pool, bool others_are_busy)
{
    bool records = false;
    for (struct deque *deque = first_deque(&pool->executor); deque; deque = deque->next)
        records |= async__deque_request_wake(deque);
    /* Until the barrier is ready a new record could be missed here, so the worker stays awake. */
    if (records && others_are_busy && async__barrier_state() == BARRIER_PREPARING)
        return true;
    if (records && others_are_busy)
        async__barrier();
    for (struct deque *deque = first_deque(&pool->executor); deque; deque = deque->next)
        if (async__deque_has_records(deque) || deque_size(deque))
            return true;
    return false;
}

static void run(struct worker *worker, async_future *task)
{
    bool needs_tasks = instruments_enabled() & (INSTRUMENT_DECORATOR | INSTRUMENT_ORIGINS) ||
                       atomic_load(&async__fork_doubles);
    async__deque_allow_records(worker->side,
                               async__barrier_state() != BARRIER_UNAVAILABLE && !needs_tasks);
    async__deque_run_outermost(worker->side, task);
}

/* After adding to a deque. A stop sets the gate and then empties the deques, so one of the two
 * cancels the task. */
static void signal_local(async_executor *executor)
{
    if (UNLIKELY(atomic_load(&executor->gate) & GATE_STOPPED))
        async__evict_all(executor, ASYNC_ECANCELLED);
    else
        pool_signal((struct pool *)executor);
}

void async__fork_join_publish(struct async_fork *joining)
{
    async__deque_publish(deque_of(async__self.thread), joining);
    /*
     * Even if nothing is left to steal, since that has used up the sleepers' request to be woken.
     */
    signal_local(async__self.thread->executor);
}

static void before_wait(struct executor_thread *thread)
{
    if (deque_of(thread) && __atomic_load_n(&async_stub_forks.newest, __ATOMIC_RELAXED))
        async__fork_join_publish(NULL);
}

/* A stage goes to the FIFO, so that a deque holds only what its owner's calls forked. So does a
 * call under a policy, which other threads may know of already. */
static int offer(async_executor *executor, async_future *task, bool force)
{
    const struct executor_thread *thread = async__self.thread;
    struct deque *own = thread && thread->executor == executor ? deque_of(thread) : NULL;
    size_t capacity = LOAD_RELAXED(&executor->queue.capacity);
    if (force || !own || task->traits & HAS_POLICY ||
        async__queue_lacks_memory(&executor->queue, false) ||
        !async__deque_push(own, task,
                           capacity > LEAST_DEQUE_CAPACITY ? capacity : LEAST_DEQUE_CAPACITY))
        return async__pool_offer(executor, task, force);
    signal_local(executor);
    return 0;
}

static void retune(async_executor *executor)
{
    STORE_RELAXED(&((struct fork_join *)executor)->oldest_first, executor->config.fifo);
    async__pool_kind.retune(executor);
}

static void forget(async_executor *executor)
{
    atomic_store(&((struct fork_join *)executor)->deques, NULL);
    atomic_store(&((struct fork_join *)executor)->deque_count, 0);
    async__pool_kind.forget(executor);
}

static void destroy(async_executor *executor)
{
    for (struct deque *deque = first_deque(executor), *next; deque; deque = next) {
        next = deque->next;
        async__deque_free(deque);
    }
}

async_executor *async__fork_join_new(const char *name, const struct async_config *config)
{
    static const struct side_policy policy = {assign, unassign, attach, has_own,
                                              poll,   has_any,  run};
    struct fork_join *pool =
        (struct fork_join *)async__pool_make(sizeof *pool, &async__pool_kind, name, config);
    if (!pool)
        return NULL;
    async__barrier_prepare_if_quick();
    pool->kind = async__pool_kind;
    pool->kind.offer = offer;
    pool->kind.before_wait = before_wait;
    pool->kind.join = async__fork_join_wait;
    pool->kind.retune = retune;
    pool->kind.forget = forget;
    pool->kind.destroy = destroy;
    pool->side = (struct side_queue){side_size, side_pop, side_visit, side_find};
    pool->pool.side = &policy;
    pool->pool.executor.kind = &pool->kind;
    pool->pool.executor.queue.side = &pool->side;
    return &pool->pool.executor;
}
