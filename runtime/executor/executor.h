/*
 * What all executors share: a gate, a queue, counts, and a life cycle.
 *
 *   open -> DRAINING   shutdown: only its own bodies and its due timers get in
 *   DRAINING -> CLOSED once it is idle and no delayed call is left: nothing gets in, threads leave
 *   any -> STOPPED     stop: CLOSED, and what was queued is cancelled
 *   CLOSED -> open     the runtime's own shutdown reopens what it closed, for a later start
 *
 * Lock order: registry, wait graph (starvation.c), an executor's `lock`, a deque's, the timers',
 * the blocks'. No user code runs under any of them, so no future is released or settled under one.
 */
#ifndef ASYNCGEN_EXECUTOR_EXECUTOR_H
#define ASYNCGEN_EXECUTOR_EXECUTOR_H

#include "executor/fifo.h"
#include "future/future.h"

enum gate {
    GATE_DRAINING = 1 << 0,
    GATE_CLOSED = 1 << 1,
    GATE_STOPPED = 1 << 2,
    GATE_PAUSED = 1 << 3, /* the runtime is draining: only bodies, stages and timers get in */
    GATE_SYNC = 1 << 4    /* calls run on their callers */
};

enum {
    THREAD_NAME_SIZE = ASYNC_MAX_PREFIX + 12,
    OFFER_DECLINED = 1 /* an answer: ASYNC_EREJECTED, but no policy could help */
};

/* A thread of an executor. Only that thread writes its atomics. */
struct executor_thread {
    async_executor *executor;
    struct executor_thread *next, **back; /* guarded by the executor's lock */
    _Atomic uint64_t completed, failed, steals;
    _Atomic(const struct async_function *) running; /* NULL between calls */
    _Atomic int64_t since;                          /* by the rough clock */
    _Atomic unsigned unclocked; /* calls begun after that, the running one included */
    bool serving;               /* counted in `threads` or `spares` */
    struct deque *deque;        /* on a fork-join worker */
    const char *stack_floor;    /* below this it runs no further call on top of a wait */
    char name[THREAD_NAME_SIZE];
};

struct executor_kind {
    /*
     * Takes a task and its reference, and returns 0; or returns why not, ASYNC_EREJECTED meaning
     * that there is no room. With `force` there is always room.
     */
    int (*offer)(async_executor *executor, async_future *task, bool force);
    /* The rest may be NULL. */
    /* Removes a queued task that is not in `queue`, or returns NULL. */
    async_future *(*evict_local)(async_executor *executor);
    /* As async__fifo_visit, for those tasks. */
    void (*visit_local)(async_executor *executor, void (*visit)(async_future *task, void *context),
                        void *context);
    /* Starts a thread for this one task. False if none starts. */
    bool (*run_apart)(async_executor *executor, async_future *task);
    /* These four are called with the lock held. */
    void (*retune)(async_executor *executor); /* the configuration, gate or alarm has changed */
    void (*prestart)(async_executor *executor);
    size_t (*count_local)(async_executor *executor);
    /* Has a queued task run although every thread is blocked. False if that is impossible. */
    bool (*rescue)(async_executor *executor, async_future *task);
    /* Joins threads that have ended. */
    void (*reap)(async_executor *executor);
    /* In the child of a fork: forgets the parent's threads and calls. */
    void (*forget)(async_executor *executor);
    void (*destroy)(async_executor *executor);
};

struct async_executor {
    struct counted counted;
    /* Read on every call, and seldom written. */
    alignas(APART) _Atomic unsigned gate;
    const struct executor_kind *kind;
    _Atomic size_t capacity;
    _Atomic unsigned room_waiters;
    _Atomic unsigned stops;
    atomic_bool offer_runs_user_code;
    atomic_bool has_trampolines; /* a call has been forwarded to it */
    bool plain_pool;             /* a struct pool with no deques */
    bool made_in_code;           /* made in code: its futures hold references to it */
    bool ordered;                /* one call at a time, in order */
    char name[ASYNC_MAX_NAME + 1];

    struct fifo queue;
    alignas(APART) atomic_bool pausing; /* see pace.h */

    /* Tasks in the queue that were claimed there, by a cancel or a waiter. Briefly negative at
     * times. */
    alignas(APART) _Atomic ptrdiff_t dead;
    _Atomic uint64_t completed, failed, rejected, cancelled, steals; /* plus its thread_list' */
    _Atomic int64_t next_report;

    alignas(APART) pthread_mutex_t lock; /* guards the rest, unless said otherwise */
    pthread_cond_t changed;              /* it has become idle, or a thread has ended */
    struct async_config config;
    struct executor_thread *thread_list;
    size_t threads; /* regular ones that are taking calls */
    size_t parked;  /* of those */
    size_t spares;  /* beyond the maximum, for a rescue or the new-thread policy */
    size_t alive;   /* of both sorts, until they have run their stop hooks */
    size_t largest;
    size_t guests;       /* calls in the hands of threads that are not its own */
    size_t delayed;      /* calls waiting for their timers */
    uint64_t activity;   /* changes whenever it stops being idle */
    atomic_bool alarmed; /* every thread is blocked: the next push must tell the wait graph */
    bool orphaned;       /* the main thread has ended, so no idle thread stays */
    struct waiter *first_for_room, *last_for_room;

    _Atomic size_t
        blocked; /* threads blocked in the runtime; written under the wait graph's lock */
    async_executor *next_blocked; /* likewise */
    bool stalled;                 /* likewise: all of them were, at the last look */

    uint64_t
        loop_thread; /* of a loop: the thread that last ran it; loop_thread.c's, under its lock */
    int64_t loop_thread_from; /* likewise: see loop_thread.h */
    async_executor *next_run; /* likewise */

    /* The registry's, under its lock. */
    async_executor *next;
    uint64_t serial;
    bool listed;
    bool hidden;    /* the runtime's own; fixed from the start */
    bool retired;   /* no longer found by name */
    bool retuned;   /* by the program, since the settings were read */
    bool bound;     /* a function has kept its address, so it is never freed */
    bool abandoned; /* the drain in progress has stopped waiting for it; that drain's */
};

/* `size` bytes that begin with an executor, with one reference. NULL if there is no memory. */
async_executor *async__executor_new(size_t size, const struct executor_kind *kind, const char *name,
                                    const struct async_config *config);

static inline async_executor *executor_retain(async_executor *executor)
{
    atomic_fetch_add(&executor->counted.references, 1);
    return executor;
}

static inline void executor_release(async_executor *executor)
{
    counted_release(&executor->counted);
}

/* Adds to a count that only the calling thread writes. */
static inline void count_own(_Atomic uint64_t *count)
{
    STORE_RELAXED(count, LOAD_RELAXED(count) + 1);
}

/* Need the lock. */
size_t async__executor_backlog(async_executor *executor); /* tasks queued, dead or not */
bool async__executor_is_idle(async_executor *executor);
/* Whether it has a call at all. Unlike being idle, this does not wait for workers to park. */
bool async__executor_is_busy(async_executor *executor);
bool async__executor_has_ended(async_executor *executor);
/* Waits until `done`. False at the deadline. */
bool async__executor_await(async_executor *executor, bool (*done)(async_executor *executor),
                           int64_t deadline);
/* Tells waiters if it is idle now, and closes it if that ends a drain. */
void async__executor_review(async_executor *executor);
void async__executor_retune(async_executor *executor);
/* Wakes the longest waiter for room, or all of them. */
void async__executor_offer_room(async_executor *executor, bool all);

/* The rest take the lock. */
void async__executor_set_gate(async_executor *executor, unsigned set, unsigned clear);
void async__executor_configure(async_executor *executor, const struct async_config *config);
/* Count a call in or out of `guests`. Entering fails once the executor is closed. */
bool async__executor_enter(async_executor *executor);
void async__executor_leave(async_executor *executor);
void async__executor_count_delayed(async_executor *executor, bool added);
void async__executor_made_room(async_executor *executor);
/* In the child of a fork. */
void async__executor_forget(async_executor *executor);

/* Whether the calling thread is one of its threads, or is inside one of its calls. */
bool async__executor_is_current(const async_executor *executor);

/* Shows each queued task to `visit`, which must not block. */
static inline void executor_visit(async_executor *executor,
                                  void (*visit)(async_future *task, void *context), void *context)
{
    async__fifo_visit(&executor->queue, visit, context);
    if (executor->kind->visit_local)
        executor->kind->visit_local(executor, visit, context);
}

/* Call after taking a task out of the queue, or claiming one in it. */
static inline void executor_note_room(async_executor *executor)
{
    /* A waiter counts itself in and then tries the queue again, so one of the two sees the other.
     */
    if (UNLIKELY(atomic_load(&executor->room_waiters)))
        async__executor_made_room(executor);
}

enum {
    MAX_HOMES = 16 /* its pool, and the loops that it ran last */
};

/* A thread that is blocked in the runtime: for a future, or for room in a queue. */
struct waiter {
    struct sleeper sleeper; /* link.input is the future, or NULL */
    async_executor *room;   /* or NULL */
    struct waiter *next_for_room;
    bool timed;    /* by its caller */
    bool may_fail; /* it can be told WAITER_DEADLOCKED */
    /* starvation.c's */
    async_executor *homes[MAX_HOMES]; /* the executors that it is a thread of */
    size_t home_count;
    const struct call *calls;
    const struct firing *firing; /* NULL unless it has links to fire */
    async_future *needed;        /* with a reference */
    struct waiter *next, **back;
};

/* Event bits, after SLEEPER_WOKEN. */
enum {
    WAITER_OVERFLOW = 2, /* nobody can make room: queue past capacity */
    WAITER_DEADLOCKED = 4,
    WAITER_MUST_FIRE = 16, /* what leads to `needed`; async__block sees to it */
    WAITER_POKED = 8       /* look at the wait graph again */
};

#endif
