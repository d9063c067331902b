/*
 * The engine is the provider's state for one durable executor. It has one thread, which alone uses
 * the store, and which runs no body, stage or handler of the program's. Other threads leave their
 * requests and results under the engine's lock and wake it. It then takes a turn (see store/turn.h)
 * that deals with all of them in one commit, and claims as many calls as the workers have room for.
 *
 * The locks are taken in this order: the runtime's, the engine's, and that of solitude.h. So under
 * its lock, the engine calls nothing in the runtime that takes a lock or runs the program's code,
 * apart from async_provider_thread.
 *
 * In all of the engine's headers, a function or a member is for the engine's thread unless its
 * comment says otherwise. Times are monotonic unless they are called dates.
 */
#ifndef ASYNCGEN_DURABLE_ENGINE_ENGINE_H
#define ASYNCGEN_DURABLE_ENGINE_ENGINE_H

#include "engine/time.h"
#include "engine/waker.h"
#include "store/store.h"

#include <pthread.h>
#include <sys/queue.h>

enum {
    CRON_SIZE = 256
};

/* One of the executor's durable functions. It is never freed. */
struct function {
    struct function *next;
    struct async_function *function;

    /* Guarded by the engine's lock. */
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

/* What the runtime has told the engine to do. */
struct orders {
    struct tuning tuning;
    bool is_taking;       /* from `configure` until a shutdown or a stop */
    bool is_winding_down; /* see the provider's `wind_down` */
    int64_t stop_began;   /* when the thread was told to finish up and end, or 0 */
};

struct engine {
    async_executor *executor;
    pthread_mutex_t lock;
    struct waker waker;

    /* These change under the lock, the first two only while there is no thread. */
    struct store *store;
    char *address;
    struct function *functions;
    size_t function_count;
    struct orders orders;
    size_t writers; /* threads that are in the store's `write` */

    /* The thread's copy of the orders. See async__engine_catch_up. */
    struct orders view;

    /* Each of these is changed only by the module that defines it. */
    struct calendar *calendar;
    struct claims *claims;
    struct health *health;
    struct leases *leases;
    struct needs *needs;
    struct reaper *reaper;
    struct requests *requests;
    struct runs *runs;
    struct solitude *solitude;
    struct sweep *sweep;
    struct thread *thread;
    struct tokens *tokens;
    struct turns *turns;
    struct watches *watches;
};

/*
 * Copies `orders` into `view`, with two differences. In the view, `is_taking` is set only if the
 * process has workers and the runtime lets them take calls. And in a worker, `is_winding_down` is
 * set as soon as a shutdown has been requested.
 */
void async__engine_catch_up(struct engine *engine);

/*
 * Any thread may call the functions from here on. This one needs the lock, and returns NULL for an
 * unknown function.
 */
struct function *async__engine_function(const struct engine *engine,
                                        const struct async_function *function);
/* These two write a reason and return its code. */
int async__engine_fail(int code, struct async_reason *reason, const char *format, ...)
    ASYNC_PRINTF(3, 4);
int async__engine_lack_memory(struct async_reason *reason);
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

/* Has the thread look at everything again, if there is a thread. */
static inline void engine_wake(struct engine *engine)
{
    async__waker_wake(&engine->waker);
}

#endif
