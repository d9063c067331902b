/*
 * The thread pool behind every type but `sync` and `external`. offer.c admits tasks, pool.c decides
 * on threads, and worker.c and spare.c are the lives of the two sorts of thread.
 *
 * A worker is running a task, searching (polling for one), or parked. The protocol, which
 * tests/model checks, keeps a queued task from ever having only parked workers:
 *
 *   - A producer pushes, then wakes a worker if one is parked and none is searching.
 *   - A worker counts itself parked, stops searching, then looks at the queue once more.
 *   - The last searcher to find a task wakes another if more are queued.
 *
 * Each writes before it reads, sequentially consistently, so of any two at least one sees the
 * other. A woken worker is counted as searching by whoever wakes it.
 *
 * A spare thread is not counted against the maximum, and never takes the next task from the queue.
 * It runs what a waiting body lends its place to, or the one call of the `new-thread` policy.
 */
#ifndef ASYNCGEN_POOL_POOL_H
#define ASYNCGEN_POOL_POOL_H

#include "os/thread.h"
#include "pool/pace.h"
#include "wait/lend.h"

/* What a pool's counts and configuration mean for those who hold no lock. */
enum pool_flag {
    POOL_HAS_PARKED = 1 << 0,
    POOL_HAS_VACANCY = 1 << 1, /* a push may have a worker to wake or to start */
    POOL_HANDS_OFF = 1 << 2,   /* a call may go straight to a thread, so offers take the lock */
    POOL_CAN_GROW = 1 << 3,
    POOL_NO_SEARCH = 1 << 4,  /* idle workers park at once, where an offer can find them */
    POOL_MAY_SHRINK = 1 << 5, /* a worker may have to end after its call */
    POOL_MAY_REFUSE = 1 << 6  /* a call that finds no room does more than wait */
};

enum role {
    ROLE_WORKER,
    ROLE_BORROWER, /* a spare, for loans */
    ROLE_ONE_CALL  /* a spare, for the `new-thread` policy */
};

struct worker {
    alignas(APART) struct executor_thread thread;
    struct pool *pool;
    unsigned number;
    enum role role;
    bool searching;
    bool has_served;
    struct pace pace;
    unsigned same_tick; /* readings of the clock in a row that have agreed */
    void *side;         /* its share of the side queue, or NULL */

    struct async_config config; /* as it was when the thread started, but for the hooks */
    alignas(APART) struct lending lending;
    alignas(APART) struct event wake;
    async_future *handed; /* a task for it alone, set before `wake` is raised */
    /* Guarded by the executor's lock. `back_parked` is NULL unless it is parked. */
    struct worker *next_parked, **back_parked;
};

/* How the workers of a pool that has a side queue (see executor/queue.h) take tasks from it. */
struct side_policy {
    /* With the executor's lock, for a thread that is to start. Sets `side`, or returns false. */
    bool (*assign)(struct worker *worker);
    void (*unassign)(struct worker *worker);
    /* On the thread itself, before its first task and after its last. */
    void (*attach)(struct worker *worker, bool attached);
    /* Whether it has tasks that it should run before it takes from the FIFO, or ends. */
    bool (*has_own)(struct worker *worker);
    /* Any queued task, from the FIFO or not. */
    async_future *(*poll)(struct worker *worker);
    /* The last look before sleeping. Whatever it misses must wake a worker. */
    bool (*has_any)(struct pool *pool, bool others_are_busy);
    /* Runs a task that has been claimed with STARTED. */
    void (*run)(struct worker *worker, async_future *task);
};

struct pool {
    async_executor executor;
    alignas(APART) _Atomic unsigned flags; /* written under the lock */
    const struct side_policy *side;        /* or NULL */
    alignas(APART) _Atomic unsigned searching;
    /*
     * Guarded by the executor's lock. The lists are newest first, so that the others can time out.
     */
    alignas(APART) struct worker *parked, *parked_spares;
    size_t workers, parked_workers, busy_spares;
    unsigned numbered;
    struct departed departed;
};

/* Set once the main thread has ended. No idle thread stays then, so that the process can end. */
extern atomic_bool async__pools_orphaned;

async_executor *async__pool_new(const char *name, const struct async_config *config);
/* For a kind that builds on the pool: its functions, and `size` bytes that begin with a pool. */
extern const struct executor_kind async__pool_kind;
struct pool *async__pool_make(size_t size, const struct executor_kind *kind, const char *name,
                              const struct async_config *config);
int async__pool_offer(async_executor *executor, async_future *task, bool force);

/* These need the lock. */
void async__pool_update_flags(struct pool *pool);
/* How many workers it starts without waiting for the queue to fill. */
size_t async__pool_willing_workers(const struct pool *pool);
void async__pool_unpark(struct pool *pool, struct worker *worker);
/* Unparks the newest sleeper, for `task` or else to search. The caller raises its event. */
struct worker *async__pool_pick_sleeper(struct pool *pool, async_future *task);
/* Starts a thread, which runs `first` if that is not NULL. Returns NULL if it could not. */
struct worker *async__thread_add(struct pool *pool, enum role role, async_future *first);

/* Wakes or starts a worker, unless one is searching. May fail queued tasks if none can start. */
void async__pool_wake(struct pool *pool);

/* Call after making a task available. */
static inline void pool_signal(struct pool *pool)
{
    if (UNLIKELY(atomic_load(&pool->flags) & POOL_HAS_VACANCY) && !atomic_load(&pool->searching))
        async__pool_wake(pool);
}

/* The usual way into a plain pool, for a task that has been charged. False leaves it to
 * async__admit. */
static ALWAYS_INLINE bool pool_offer_quickly(async_executor *executor, async_future *task)
{
    struct pool *pool = (struct pool *)executor;
    /* A call that slips past a closing gate meets the closed queue. */
    if (UNLIKELY(!executor->plain_pool || LOAD_RELAXED(&executor->gate) ||
                 LOAD_RELAXED(&pool->flags) & POOL_HANDS_OFF ||
                 !queue_push_quickly(&executor->queue, task)))
        return false;
    pool_signal(pool);
    return true;
}

static inline bool pool_hands_off(const struct async_config *config)
{
    return config->queue_capacity == 0 || config->eager_growth;
}

static inline void park_in(struct worker **list, struct worker *worker)
{
    worker->next_parked = *list;
    worker->back_parked = list;
    if (*list)
        (*list)->back_parked = &worker->next_parked;
    *list = worker;
}

static inline void unlist_parked(struct worker *worker)
{
    *worker->back_parked = worker->next_parked;
    if (worker->next_parked)
        worker->next_parked->back_parked = worker->back_parked;
    worker->back_parked = NULL;
}

#endif
