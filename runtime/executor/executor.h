/*
 * What all executors share: a gate, a queue, counts, threads, and a life cycle.
 *
 *   open -> DRAINING   shutdown: only its own bodies and its due timers get in
 *   DRAINING -> CLOSED once no call is left, delayed or held: nothing gets in, threads leave
 *   any -> STOPPED     stop: CLOSED, and what was queued is cancelled
 *   CLOSED -> open     the runtime's own shutdown reopens what it closed, for a later start
 *
 * Locks are taken in this order: the registry's, an executor's `lock`, a thread's wait slot, the
 * head of a FIFO or a deque's lock, a future's links or its pin, a family's lock. The locks of
 * the line for room, the timers, the stop hooks and the blocks come last. The lock of a key or a
 * limit comes after a pin and before the timers'. A scope's lock comes after the list of scopes and
 * before a future's links. No user code runs under any of them, so no future is released or settled
 * under one.
 */
#ifndef ASYNCGEN_EXECUTOR_EXECUTOR_H
#define ASYNCGEN_EXECUTOR_EXECUTOR_H

#include "executor/queue.h"
#include "executor/threads.h"

enum gate {
    GATE_DRAINING = 1 << 0,
    GATE_CLOSED = 1 << 1,
    GATE_STOPPED = 1 << 2,
    GATE_PAUSED = 1 << 3, /* the runtime is draining: only bodies, stages and timers get in */
    GATE_SYNC = 1 << 4    /* calls run on their callers */
};

/*
 * `offer` may return this. The call fails with ASYNC_EREJECTED, and no rejection policy is tried.
 */
enum {
    OFFER_DECLINED = 1
};

/* What differs between the kinds of executor. Only `offer` is required. */
struct executor_kind {
    /*
     * Takes a task and its reference, and returns 0; or returns why not, ASYNC_EREJECTED meaning
     * that there is no room. With `force` there is always room.
     */
    int (*offer)(async_executor *executor, async_future *task, bool force);
    /* Starts a thread for this one task. False if none starts. */
    bool (*run_apart)(async_executor *executor, async_future *task);

    /* Whether a thread is on its way to the queue, or would be woken by a push. Takes no lock. */
    bool (*has_idle_thread)(async_executor *executor);
    /* A spare thread that waits for a loan (see wait/lend.h), or NULL if none can be started. */
    struct executor_thread *(*reserve_spare)(async_executor *executor);
    /* The next two are called on one of its own threads. This one, before the thread blocks. */
    void (*before_wait)(struct executor_thread *thread);
    /*
     * Waits for `future`, and runs the calls that it needs on this stack meanwhile. Returns as
     * async__wait does.
     */
    int (*join)(struct executor_thread *thread, async_future *future, bool may_fail);

    /* These four are called with the lock held. */
    void (*retune)(async_executor *executor); /* the configuration or the gate has changed */
    void (*prestart)(async_executor *executor);
    size_t (*awake_threads)(async_executor *executor); /* those that are not parked */
    /* The program's thread that runs the calls, or NULL. Clears `*certain` if that is a guess. */
    struct wait_slot *(*program_thread)(async_executor *executor, bool *certain);

    /* Joins threads that have ended. */
    void (*reap)(async_executor *executor);
    /* In the child of a fork: forgets the parent's threads and calls. */
    void (*forget)(async_executor *executor);
    void (*destroy)(async_executor *executor);
};

/* Its threads keep their own counts of the first three, and add them here when they end. */
struct counts {
    _Atomic uint64_t completed, failed, steals, rejected, cancelled, retries, timeouts;
};

/* What the reports on stderr remember, so that they do not repeat. Guarded by the lock. */
struct report_history {
    int64_t next_rejection;
    uint64_t progress;           /* a number that changes whenever a call starts or ends */
    int64_t progressed, sampled; /* when it was last seen to change, and last read */
    unsigned stalls;             /* how many have been reported */
    bool current_stall_reported;
};

struct async_executor {
    struct counted counted;
    /* Read on every call, and seldom written. */
    alignas(APART) _Atomic unsigned gate;
    _Atomic unsigned stops; /* how often it has been stopped */
    const struct executor_kind *kind;
    atomic_bool offer_runs_user_code;
    atomic_bool blocks; /* its first rejection policy is `block` */

    bool plain_pool; /* it is a struct pool with no side queue */
    bool ordered;    /* it runs one call at a time, in order */
    bool is_durable;
    _Atomic(const struct attachment *) attachment; /* while it can use its store: see stored/ */
    _Atomic unsigned places;                       /* its max-pool-size */
    _Atomic int64_t
        adopter_limit; /* how long a drain waits for the futures that its calls return */
    char name[ASYNC_MAX_NAME + 1];
    struct registration *registration; /* the registry's; freed along with the executor */

    struct queue queue;
    alignas(APART) struct counts counts;
    alignas(APART) _Atomic unsigned listeners; /* its threads that listen: see task/family.h */
    _Atomic unsigned surplus; /* its borrowers that run beside their lenders: see wait/lend.h */

    alignas(APART) pthread_mutex_t lock; /* guards the rest, and changes to `queue.delayed` */
    pthread_cond_t changed;              /* it has become idle, or a thread has ended */
    struct async_config config;
    struct thread_list threads;
    size_t foreign_calls; /* calls in the hands of threads that are not its own */
    uint64_t activity;    /* changes whenever it stops being idle */
    struct report_history reports;
};

/* `size` bytes that begin with an executor, with one reference. NULL if there is no memory. */
async_executor *async__executor_new(size_t size, const struct executor_kind *kind, const char *name,
                                    const struct async_config *config);

static inline async_executor *executor_retain(async_executor *executor)
{
    counted_retain(&executor->counted);
    return executor;
}

static inline void executor_release(async_executor *executor)
{
    counted_release(&executor->counted);
}

/* Whether its marked functions' calls go to a store. ASYNC_FORCE_SYNC keeps them here. */
static inline bool executor_stores(async_executor *executor)
{
    return executor->is_durable && !(atomic_load(&executor->gate) & GATE_SYNC);
}

/* These need the lock. */
size_t async__executor_awake_threads(async_executor *executor);
bool async__executor_is_idle(async_executor *executor);
/* Whether it has a call at all. Unlike being idle, this does not wait for workers to park. */
bool async__executor_is_busy(async_executor *executor);
bool async__executor_has_ended(async_executor *executor);
/* Waits until `done`. False at the deadline. */
bool async__executor_await(async_executor *executor, bool (*done)(async_executor *executor),
                           int64_t deadline);
/*
 * If the executor is idle, this wakes those who wait for that. It also closes the executor if it is
 * draining and has no delayed or held call.
 */
void async__executor_review(async_executor *executor);
void async__executor_retune(async_executor *executor);

/* These take the lock. */
void async__executor_set_gate(async_executor *executor, unsigned set, unsigned clear);
void async__executor_configure(async_executor *executor, const struct async_config *config);
/* Count a call in or out of `foreign_calls`. Entering fails once the executor is closed. */
bool async__executor_enter(async_executor *executor);
void async__executor_leave(async_executor *executor);
void async__executor_count_delayed(async_executor *executor, bool added);
/* For a held call, once it has been queued or has ended. */
void async__executor_count_unheld(async_executor *executor);
/* Whether the calling thread is the program's thread that runs its calls; see `program_thread`. */
bool async__executor_runs_here(async_executor *executor, bool *certain);

/* In the child of a fork. */
void async__executor_forget(async_executor *executor);
/* Whether the calling thread is one of its threads, or is inside one of its calls. */
bool async__executor_is_current(const async_executor *executor);
/* The pool or event loop whose thread this is, with a reference; or NULL. */
async_executor *async__executor_of_thread(void);

/* Call before any wait, and before the current call or scope changes. A fork-join worker's forks
 * become tasks that others can run. */
static inline void prepare_to_wait(void)
{
    struct executor_thread *thread = async__self.thread;
    if (thread && thread->executor->kind->before_wait)
        thread->executor->kind->before_wait(thread);
}

#endif
