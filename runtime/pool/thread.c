/* Starting and ending a pool's thread, of either sort. */
#include "os/starter.h"
#include "pool/life.h"

#include <stdio.h>
#include <stdlib.h>

static void set_up(struct worker *worker)
{
    const struct async_config *config = &worker->config;
    worker->thread.stack_floor = async__stack_middle();
    STORE_RELAXED(&worker->thread.id, async__thread_id());
    async__self.thread = &worker->thread;
    async__thread_begin(config->thread_name_prefix, worker->number);
    int error = config->thread_priority ? async__priority_enter(config->thread_priority) : 0;
    if (error && worker->number == 1)
        (void)fprintf(stderr, "asyncgen: executor \"%s\" cannot have thread-priority %d: %s\n",
                      worker->pool->executor.name, config->thread_priority, async_strerror(error));
    async__thread_unblock();
    if (worker->side)
        worker->pool->side->attach(worker, true);
}

static void leave_side_queue(struct worker *worker)
{
    struct pool *pool = worker->pool;
    pool->side->attach(worker, false);
    pthread_mutex_lock(&pool->executor.lock);
    pool->side->unassign(worker);
    pthread_mutex_unlock(&pool->executor.lock);
    worker->side = NULL;
}

static void depart(struct worker *worker)
{
    struct executor_thread *thread = &worker->thread;
    async_executor *executor = thread->executor;
    async__self.thread = NULL;
    pthread_mutex_lock(&executor->lock);
    async__threads_remove(&executor->threads, thread);
    atomic_fetch_add(&executor->counts.completed, LOAD_RELAXED(&thread->completed));
    atomic_fetch_add(&executor->counts.failed, LOAD_RELAXED(&thread->failed));
    atomic_fetch_add(&executor->counts.steals, LOAD_RELAXED(&thread->steals));
    struct departed before = async__thread_depart(&worker->pool->departed);
    pthread_cond_broadcast(&executor->changed);
    pthread_mutex_unlock(&executor->lock);
    pthread_mutex_destroy(&thread->slot.lock);
    free(worker);
    async__thread_join(before);
}

static void *live(void *argument)
{
    struct worker *worker = argument;
    async_future *first = worker->handed;
    worker->handed = NULL;
    set_up(worker);
    if (worker->config.on_thread_start) {
        /* A hook may be slow, and nobody else is woken while this thread counts as searching. */
        if (worker->searching)
            async__pass_on_search(worker);
        async__thread_hooks_start(worker);
    }
    if (!(worker->role == ROLE_WORKER ? async__work_as_worker : async__work_as_spare)(worker,
                                                                                      first))
        return NULL;
    if (worker->side)
        leave_side_queue(worker);
    async__pass_on_search(worker);
    async__thread_hooks_stop(worker);
    async__priority_leave();
    depart(worker);
    return NULL;
}

static bool start(struct worker *worker)
{
    struct pool *pool = worker->pool;
    bool searches = worker->searching, has_side = pool->side && worker->role != ROLE_ONE_CALL;
    if (has_side && !pool->side->assign(worker))
        return false;
    atomic_fetch_add(&pool->searching, searches);
    if (async__thread_start(live, worker, pool->executor.config.stack_size) == 0)
        return true;
    atomic_fetch_sub(&pool->searching, searches);
    if (has_side)
        pool->side->unassign(worker);
    return false;
}

struct worker *async__thread_add(struct pool *pool, enum role role, async_future *first)
{
    async_executor *executor = &pool->executor;
    struct worker *worker = executor->threads.serving < ASYNC_MAX_THREADS
                                ? aligned_alloc(alignof(struct worker), sizeof *worker)
                                : NULL;
    if (!worker)
        return NULL;
    *worker = (struct worker){.thread = {.executor = executor,
                                         .running = first ? first->function : NULL,
                                         .since = clock_roughly(),
                                         .serving = true,
                                         .may_lend = role != ROLE_BORROWER,
                                         .lending = &worker->lending,
                                         .slot.lock = PTHREAD_MUTEX_INITIALIZER},
                              .lending.thread = &worker->thread,
                              .pool = pool,
                              .number = pool->numbered + 1,
                              .role = role,
                              .searching = role == ROLE_WORKER && !first,
                              .config = executor->config,
                              .handed = first};
    (void)snprintf(worker->thread.name, sizeof worker->thread.name, "%s%u",
                   executor->config.thread_name_prefix, worker->number);
    /* It is listed before it starts, so that a debugger that stops in its first call finds it. */
    async__threads_add(&executor->threads, &worker->thread);
    if (!start(worker)) {
        async__threads_remove(&executor->threads, &worker->thread);
        free(worker);
        return NULL;
    }
    pool->numbered++;
    ++*(role == ROLE_WORKER ? &pool->workers : &pool->busy_spares);
    async__threads_start_serving(&executor->threads);
    executor->activity++;
    async__pool_update_flags(pool);
    return worker;
}
