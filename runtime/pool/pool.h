/*
 * The thread pool behind every type but `sync` and `external`. pool.c admits tasks and decides on
 * threads; worker.c is a thread's life.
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
 */
#ifndef ASYNCGEN_POOL_POOL_H
#define ASYNCGEN_POOL_POOL_H

#include "forkjoin/deque.h"
#include "os/table.h"
#include "os/thread.h"
#include "pool/pace.h"

/* Bits of a pool's flags: what its counts and configuration mean for those who hold no lock. */
enum pool_flag {
    POOL_HAS_VACANCY = 1 << 0, /* a push may have someone to wake, start or tell */
    POOL_HANDS_OFF = 1 << 1,   /* a call may go straight to a thread, so offers take the lock */
    POOL_CAN_GROW = 1 << 2,
    POOL_NO_SEARCH = 1 << 3,  /* idle workers park at once, where an offer can find them */
    POOL_MAY_SHRINK = 1 << 4, /* a worker may have to leave after its call */
    POOL_FIFO = 1 << 5
};

struct worker {
    alignas(APART) struct executor_thread thread;
    struct pool *pool;
    unsigned number;
    bool spare;
    bool searching;
    bool has_served;
    uint32_t random;
    struct pace pace;
    unsigned same_tick; /* readings of the clock in a row that have agreed */

    struct async_config config; /* as it was when the thread started */
    alignas(APART) struct event wake;
    async_future *handed; /* a task for it alone, set before `wake` is raised */
    struct worker *next_parked,
        **back_parked; /* guarded by the lock; `back` is NULL unless parked */
};

struct pool {
    async_executor executor;
    alignas(APART) _Atomic unsigned flags; /* written under the lock */
    _Atomic(struct deque *) deques;        /* only grows, at the front, under the lock */
    _Atomic unsigned deque_count;
    atomic_bool has_barrier;
    alignas(APART) _Atomic unsigned searching;
    /* Guarded by the executor's lock. */
    alignas(APART) struct worker *parked; /* newest first, so that the others can time out */
    unsigned numbered;
    struct departed departed;
    struct array rescues; /* tasks, each with a reference; spare threads run the newest first */
};

async_executor *async__pool_new(const char *name, const struct async_config *config);

/* These need the lock. */
void async__pool_update_flags(struct pool *pool);
void async__pool_unpark(struct pool *pool, struct worker *worker);
/* Starts a thread, which runs `first` or else searches. False if it could not. */
bool async__worker_start(struct pool *pool, async_future *first, bool spare);

/* Wakes or starts a worker, unless one is searching. May fail queued tasks if none can start. */
void async__pool_wake(struct pool *pool);

/* For a fork-join worker, after it has added to its deque. */
void async__pool_signal_local(async_executor *executor);

/* Call after making a task available. */
static inline void pool_signal(struct pool *pool)
{
    if (UNLIKELY(atomic_load(&pool->flags) & POOL_HAS_VACANCY) && !atomic_load(&pool->searching))
        async__pool_wake(pool);
}

/* The usual way into a pool that is not fork-join. False leaves it to admit_call. */
static ALWAYS_INLINE bool pool_offer_quickly(async_executor *executor, async_future *task)
{
    struct pool *pool = (struct pool *)executor;
    if (UNLIKELY(!executor->plain_pool || LOAD_RELAXED(&executor->gate) ||
                 LOAD_RELAXED(&pool->flags) & POOL_HANDS_OFF ||
                 !fifo_push_quickly(&executor->queue, task, LOAD_RELAXED(&executor->capacity))))
        return false;
    pool_signal(pool);
    return true;
}

#endif
