/*
 * The engine is the provider's state for one durable executor. It has one thread, which alone uses
 * the store, and which runs no body, stage or handler of the program's. Other threads leave their
 * requests and results under the engine's lock and wake it. It then takes a turn (see store/turn.h)
 * that deals with all of them in one commit, and claims as many calls as the workers have room for.
 *
 * The runtime's locks come before the engine's. So under that, the engine calls nothing in the
 * runtime that takes a lock or runs the program's code, apart from async_provider_thread.
 */
#ifndef ASYNCGEN_DURABLE_ENGINE_ENGINE_H
#define ASYNCGEN_DURABLE_ENGINE_ENGINE_H

#include "engine/id_table.h"
#include "engine/time.h"
#include "store/store.h"

#include <sys/queue.h>
#include <sys/types.h>

enum {
    MOST_NEEDS = 64,
    CRON_SIZE = 256
};

/* One of the executor's durable functions. It is never freed. The lock guards all but `function`.
 */
struct function {
    struct function *next;
    struct async_function *function;
    bool is_served; /* the current settings list it, and it has a body */
    bool is_unique;
    size_t concurrency_limit; /* or 0 */
    size_t rate_room;     /* how many of its runs may wait for their rate-limit; 0 if it has none */
    char cron[CRON_SIZE]; /* or "" */
    int64_t cron_due;     /* a date, or 0 to ask the store */
    size_t queued, unended; /* of its runs */
};

struct tuning {
    unsigned workers, max_crashes;
    int64_t lease, keep_results, block_timeout;
};

/* What other threads share with the engine's. */
struct shared {
    struct tuning tuning;
    bool is_taking;       /* from `configure` until a shutdown or a stop */
    bool is_winding_down; /* see the provider's `wind_down` */
    bool is_stopping;     /* the thread is to finish up and end */
    int64_t stop_began;

    enum {
        THREAD_ABSENT,
        THREAD_RUNNING,
        THREAD_ENDED /* but not yet joined */
    } thread_state;
    pthread_t thread;
    pid_t process;    /* in which it was started */
    int wake_ends[2]; /* a pipe, while it is running */
    bool is_asleep, is_woken;
    bool watches_leases; /* see lease.h */
    size_t writers;      /* threads that are in the store's `write` */

    TAILQ_HEAD(request_list, request) writes, queries;
    struct async_reason trouble; /* the store's latest failure, or "" */
    TAILQ_HEAD(watch_list, watch) new_watches;
    bool must_announce;
    struct wanted_call {
        char id[ASYNC_ID_SIZE];
        bool has_place;
    } needs[MOST_NEEDS];
    size_t need_count;

    TAILQ_HEAD(run_list, run) runs; /* that have not ended, oldest first */
    struct run_list ended;          /* and have yet to be recorded */
    int64_t first_ended_at;
    size_t unended, held_runs; /* the second counts those that are not yet recorded too */
    size_t queued, running;    /* runs that need a thread, apart from those that wait for a rate */
    bool has_new_room;         /* though no run has ended */
    int64_t usual_body_time;
    size_t quick_bodies; /* in a row */
    int64_t cool_until;  /* it takes nothing before this, after running out of threads or memory */
};

/* What only the engine's thread uses. Times are monotonic unless they are called dates. */
struct own {
    struct tuning tuning; /* copied at the start of each round */
    bool is_taking, is_leaving;

    struct id_table runs;
    bool runs_are_stale; /* one may have been asked to stop */
    int64_t next_run_check, next_renewal;

    struct id_table watches;
    struct watch_list watch_queue; /* in the order in which to look them up */
    size_t watches_to_sweep;       /* in the current pass */
    bool watches_are_stale;
    bool sweep_is_urgent, pass_is_urgent; /* news, and not just a tick, asks or asked for a pass */
    int64_t sweep_ended, sweep_took;

    bool may_have_work, has_more;
    bool must_prune;
    bool wants_solitude, runs_suspect; /* see solitude.h */
    int64_t next_tick, next_reap, next_due_date;
    int64_t date, date_read_at; /* by the store's clock, in the last turn; or 0 */
    int64_t turn_took;
    int64_t claim, doubtful_claim;
    char worker[128];

    int64_t waiting_since; /* for the turn that it is trying to take, or 0 */
    int64_t next_try, back_off, failing_since;
    bool writes_fail, has_complained;

    bool has_lease_watch;
    pthread_t lease_watch;
    int64_t idle_since, stop_began;
};

struct engine {
    async_executor *executor;
    pthread_mutex_t lock;
    pthread_cond_t answered; /* a request has been answered or put back, or the thread has ended */
    pthread_cond_t leases_changed;
    /* These change under the lock, the first two only while there is no thread. */
    struct store *store;
    char *address;
    struct function *functions;
    size_t function_count;
    struct shared shared;
    struct own own;
};

/* Sets up everything but the executor, the store and the functions. */
void async__engine_reset(struct engine *engine);
/* These two need the lock. */
void async__engine_wake(struct engine *engine);
struct function *async__engine_function(const struct engine *engine,
                                        const struct async_function *function);

int async__engine_fail(int code, struct async_reason *reason, const char *format, ...)
    ASYNC_PRINTF(3, 4);
/* Writes a line about the executor to stderr. */
void async__engine_say(const struct engine *engine, const char *format, ...) ASYNC_PRINTF(2, 3);

static inline void engine_lock(struct engine *engine)
{
    pthread_mutex_lock(&engine->lock);
}

static inline void engine_unlock(struct engine *engine)
{
    pthread_mutex_unlock(&engine->lock);
}

#endif
