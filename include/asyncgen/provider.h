/*
 * For those who write a provider: the code behind an executor of type `durable`, which keeps calls
 * outside the process. libasyncgen-durable is one, and uses nothing but the public headers.
 *
 * The runtime gives the provider each call that the program makes. The provider stores it, and
 * settles its future when it learns the outcome. If the executor has workers, the provider also
 * takes calls from the store and has the runtime run them on the executor's threads. The runtime
 * applies `timeout`, `concurrency-limit` and `rate-limit` to those runs. Delays, retries, keys,
 * priorities, `unique` and `cron` are the provider's to keep.
 */
#ifndef ASYNCGEN_PROVIDER_H
#define ASYNCGEN_PROVIDER_H

#include <asyncgen/stub.h>

#include <pthread.h>

#include <asyncgen/hide_macros.h>

/* The future of a stored call, as its provider holds it. */
typedef struct async_remote async_remote;

/* Where a provider's function says why it has returned an error. */
struct async_reason {
    char text[1024];
};

/* A durable function of the executor, and its settings. */
struct async_stored_function {
    struct async_function *function;
    bool is_unique;
    const char *cron;             /* or NULL */
    unsigned concurrency_limit;   /* or 0 */
    async_duration rate_interval; /* between two starts under its tightest rate-limit, or zero */
    unsigned rate_burst;
};

struct async_store_settings {
    const char *store; /* it may hold a password */
    unsigned workers;  /* 0 if this process is only to submit */
    unsigned max_crashes;
    async_duration lease, keep_results, block_timeout;
    const struct async_stored_function *functions;
    size_t function_count;
};

/* A call on its way to the store. */
struct async_outgoing {
    struct async_outgoing *next;
    struct async_function *function;
    async_duration delay;
    async_remote *remote;   /* NULL if it has no future */
    char id[ASYNC_ID_SIZE]; /* a new one; the provider replaces it if the call joins another */
    void *packed;           /* the provider's; the runtime passes it to free() */
};

/* One of the program's own connections to a store. */
struct async_connection {
    const char *kind; /* such as "sqlite" */
    void *handle;
};

enum async_cancel_effect {
    ASYNC_CANCEL_TOO_LATE,  /* the call has ended, or it is running and has been asked to stop */
    ASYNC_CANCEL_PREVENTED, /* no attempt had started, and none will */
    ASYNC_CANCEL_DETACHED   /* the future is to fail now, although the body has run or may run */
};

/*
 * Every function is required. Each may be called from any thread, and on several at once. Those
 * that take a `reason` return 0 or an error's code.
 */
struct async_provider {
    /* These three run under a lock of the runtime's, and may call only async_provider_thread and
     * async_executor_name. */
    bool (*accepts)(const char *store);
    /* Returns its state for one executor, which lasts as long as the process; or NULL. */
    void *(*create)(async_executor *executor);
    /* At each start and each change of the settings. It copies what it needs, and does not wait. */
    int (*configure)(void *state, const struct async_store_settings *settings,
                     struct async_reason *reason);

    /* Fails if the store is unusable in a way that waiting will not cure. */
    int (*check)(void *state, struct async_reason *reason);

    /* Copies the arguments out of the frame, into `call->packed`. */
    int (*pack)(void *state, struct async_outgoing *call, const void *frame,
                struct async_reason *reason);
    /*
     * Commits a list of calls, all or none, and starts to follow those that have futures. The list
     * may include calls that were packed for other executors with the same store.
     */
    int (*store)(void *state, struct async_outgoing *calls, struct async_reason *reason);
    /* The same in two steps, between which the program commits its own transaction. */
    int (*write)(void *state, struct async_outgoing *calls, struct async_connection connection,
                 struct async_reason *reason);
    void (*committed)(void *state, struct async_outgoing *calls);

    /* Starts to follow the call that has the id and the function of `remote`. */
    int (*find)(void *state, async_remote *remote, struct async_reason *reason);
    int (*state_of)(void *state, const char *id, enum async_call_state *call_state,
                    struct async_reason *reason);
    int (*count)(void *state, struct async_store_stats *stats, struct async_reason *reason);
    /* Unless `for_everyone`, a call that other callers have joined goes on for them. */
    int (*cancel)(void *state, const char *id, bool for_everyone, enum async_cancel_effect *effect,
                  struct async_reason *reason);
    /*
     * A worker of some durable executor is blocked until this call ends. With `has_place` it is one
     * of this executor's, and lends its thread's place: the provider should then run the call even
     * if every worker is busy. See async_remote_await_run. It does not wait.
     */
    void (*need)(void *state, const char *id, bool has_place);

    /*
     * A shutdown has begun. Until the next `configure`, it takes no calls, gives back those that
     * have not started, and follows only those that are running here. It does not wait.
     */
    void (*wind_down)(void *state);
    /*
     * Records what has ended, gives back what is still running, and ends its threads. It waits for
     * a bounded time. A later call may start a thread again, to submit.
     */
    void (*stop)(void *state);
    /* In the child of a fork: drops the parent's threads, calls and futures, and touches no store.
     */
    void (*forget)(void *state);
};

/* Adds a provider, which is asked before earlier ones. It must last for good. At most 16. */
ASYNC_API int async_provider_add(const struct async_provider *provider);

/* Starts a joinable thread as the runtime starts its own, with every signal blocked. Returns 0 or
 * an errno value. */
ASYNC_API int async_provider_thread(pthread_t *thread, const char *name, void (*run)(void *context),
                                    void *context);
/* False once the executor or the runtime has been asked to shut down. */
ASYNC_API bool async_provider_may_take(async_executor *executor);
/* Sends a failure to the uncaught-error handler, on another thread. */
ASYNC_API void async_provider_report(const struct async_function *function, int code,
                                     const char *message);
/* Counts a retry and gives the wait before it, or returns false if the settings allow none. */
ASYNC_API bool async_provider_retry(struct async_function *function, async_executor *executor,
                                    unsigned failures, int code, async_duration *delay);
/* The first firing after a time, both in seconds since 1970. INT64_MAX if there is none. */
ASYNC_API int64_t async_provider_next_firing(const char *cron, int64_t after);
ASYNC_API void async_provider_new_id(char id[ASYNC_ID_SIZE]);
/* What async_batch_write_sqlite does, for any kind of connection. */
ASYNC_API ASYNC_MUST_USE int async_batch_write(async_batch *batch,
                                               struct async_connection connection);

/* One attempt of a stored call, in this process. It is the provider's, until `ended` is called. */
struct async_run {
    struct async_function *function;
    char id[ASYNC_ID_SIZE];
    unsigned attempt;
    /* The runtime sets this before the body can start. The provider releases it; it may be NULL. */
    async_future *future;
    /*
     * Asked last of all, on the body's thread; it may be NULL. If it returns false, the body does
     * not run, and the run ends with ASYNC_ECANCELLED.
     */
    bool (*may_start)(struct async_run *run);
    /* On the body's thread, just before and after it. `returned` may call async_cancel_requested.
     */
    void (*started)(struct async_run *run);
    void (*returned)(struct async_run *run);
    /*
     * Called once, whether or not it started, and perhaps before async_run_start has returned.
     * `error` is NULL after a success, and `result` then points to what the signature describes.
     */
    void (*ended)(struct async_run *run, const struct async_error *error, const void *result);
};
/* Queues a run, with a copy of the frame and of what it points to. */
ASYNC_API void async_run_start(async_executor *executor, struct async_run *run, void *frame);
/* Unless the run has started or ended, ends it here with ASYNC_ECANCELLED. */
ASYNC_API void async_run_withdraw(struct async_run *run);
/* Cancels the run, on another thread. */
ASYNC_API void async_run_stop(struct async_run *run);

ASYNC_API const char *async_remote_id(const async_remote *remote);
ASYNC_API struct async_function *async_remote_function(const async_remote *remote);
/* The provider takes one reference to each future that it follows. */
ASYNC_API void async_remote_retain(async_remote *remote);
/* False once nothing else refers to it, so that the provider can stop following it. */
ASYNC_API bool async_remote_is_wanted(async_remote *remote);
/* Tells waiting bodies that it cannot settle before this run has ended: its own, or its key's. */
ASYNC_API void async_remote_await_run(async_remote *remote, const struct async_run *run);
/*
 * These three give up that reference. The future's stages run on other threads. `result` and
 * anything that it points to is copied; `count` is how many elements a POINTER has. A failure with
 * ASYNC_ECANCELLED or ASYNC_ESHUTDOWN is not reported if nobody reads it. `message` may be NULL.
 */
ASYNC_API void async_remote_succeed(async_remote *remote, const void *result, size_t count);
ASYNC_API void async_remote_fail(async_remote *remote, int code, const char *message);
ASYNC_API void async_remote_release(async_remote *remote);

#include <asyncgen/restore_macros.h>

#endif
