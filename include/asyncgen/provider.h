/* The interface for those who keep durable calls in a store of their own. */
#ifndef ASYNCGEN_PROVIDER_H
#define ASYNCGEN_PROVIDER_H

#include <asyncgen/stub.h>

#include <pthread.h>

#include <asyncgen/hide_macros.h>

/**
 * async_provider_add - keep durable calls in a new kind of store
 *
 * A provider is the code behind an executor that has `type = durable`. libasyncgen-durable is the
 * provider for SQLite and PostgreSQL, and uses nothing but the public headers.
 *
 * The runtime gives the provider each call that the program makes. The provider stores it, and
 * settles its future when it learns the outcome; see async_remote_succeed. If the executor has
 * workers, the provider also takes calls from the store, and has the runtime run them with
 * async_run_start. The runtime applies `timeout`, `concurrency-limit` and `rate-limit` to those
 * runs. The provider must implement delays, retries, keys, priorities, `unique` and `cron` itself.
 *
 * <asyncgen/stub.h> defines struct async_function, which describes a marked function. Its
 * `signature` is a struct async_signature.
 */

/*
 * An async_remote is the future of a stored call, as the provider holds it. To follow a call is to
 * hold that future, and settle it when the call ends.
 */
typedef struct async_remote async_remote;

/* A provider's function that returns an error explains it in a struct async_reason. */
struct async_reason {
    char text[1024]; /* The message, which ends with a NUL. */
};

/* A struct async_stored_function gives the settings of one durable function. */
struct async_stored_function {
    /* The function. */
    struct async_function *function;
    /* Whether it has `unique = true`. */
    bool is_unique;
    /* Its cron expression, or NULL. */
    const char *cron;
    /* Its `concurrency-limit`, or 0. */
    unsigned concurrency_limit;
    /* The time between two starts under the tightest `rate-limit` that applies to it, or zero. */
    async_duration rate_interval;
    /* The `rate-burst` of that limit. */
    unsigned rate_burst;
};

/* A struct async_store_settings gives the settings of one durable executor. */
struct async_store_settings {
    /* The store's address. It may hold a password, so do not print it. */
    const char *store;
    /* The number of workers, which is 0 if this process only submits calls. */
    unsigned workers;
    /* The value of `max-crashes`. */
    unsigned max_crashes;
    /* The values of the keys that have these names; see asyncgen(5). */
    async_duration lease, keep_results, block_timeout;
    /* An array of the executor's durable functions. */
    const struct async_stored_function *functions;
    /* The length of that array. */
    size_t function_count;
};

/* A struct async_outgoing is a call that is about to be stored. */
struct async_outgoing {
    /* The next call in the list, or NULL. */
    struct async_outgoing *next;
    /* The function that is called. */
    struct async_function *function;
    /* How long the call is to wait before it runs. */
    async_duration delay;
    /* The call's future, or NULL if it has none. */
    async_remote *remote;
    /* A new id. If the call joins an equal one, the provider puts that call's id here. */
    char id[ASYNC_ID_SIZE];
    /* The provider's copy of the arguments. The runtime passes it to free(3). */
    void *packed;
};

/* A struct async_connection is one of the program's own connections to a store. */
struct async_connection {
    const char *kind; /* The kind of connection, such as "sqlite". */
    void *handle;     /* The connection itself. */
};

/* An enum async_cancel_effect says what a cancel has done to a stored call. */
enum async_cancel_effect {
    ASYNC_CANCEL_TOO_LATE,  /* The call has ended, or is running and has been asked to stop. */
    ASYNC_CANCEL_PREVENTED, /* No attempt had started, and none will. */
    ASYNC_CANCEL_DETACHED   /* The future is to fail now, although the body has run or may run. */
};

/*
 * A struct async_provider holds the provider's functions, all of which are required. Each may be
 * called from any thread, and on several at once. Those that take a `reason` return 0, or fill it
 * in and return an error code.
 *
 * `accepts`, `create` and `configure` run while the runtime holds a lock. Of this library's
 * functions, they may call only async_provider_thread and async_executor_name.
 */
struct async_provider {
    /* Returns true if this provider handles the store that has this address. */
    bool (*accepts)(const char *store);
    /*
     * Returns the provider's state for one executor, or NULL if it fails. The state is passed to
     * the other functions, and lasts as long as the process.
     */
    void *(*create)(async_executor *executor);
    /*
     * Applies the settings, each time that the runtime starts or they change. It must copy what it
     * needs from them, and must not wait.
     */
    int (*configure)(void *state, const struct async_store_settings *settings,
                     struct async_reason *reason);

    /* Returns an error if the store is unusable in a way that waiting will not cure. */
    int (*check)(void *state, struct async_reason *reason);

    /* Copies the arguments out of `frame`, and sets `call->packed` to the copy. */
    int (*pack)(void *state, struct async_outgoing *call, const void *frame,
                struct async_reason *reason);
    /*
     * Commits a list of calls, either all or none, and starts to follow those that have futures.
     * The list may include calls that were packed for other executors with the same store.
     */
    int (*store)(void *state, struct async_outgoing *calls, struct async_reason *reason);
    /* Writes such a list into the program's own transaction, and does not commit it. */
    int (*write)(void *state, struct async_outgoing *calls, struct async_connection connection,
                 struct async_reason *reason);
    /* Starts to follow the calls that `write` wrote, now that the program has committed them. */
    void (*committed)(void *state, struct async_outgoing *calls);

    /* Starts to follow the call that has the id and the function of `remote`. */
    int (*find)(void *state, async_remote *remote, struct async_reason *reason);
    /* Does the work of async_call_state_of. */
    int (*state_of)(void *state, const char *id, enum async_call_state *call_state,
                    struct async_reason *reason);
    /* Does the work of async_executor_store_stats. */
    int (*count)(void *state, struct async_store_stats *stats, struct async_reason *reason);
    /*
     * Cancels a call, and sets `*effect`. If other callers have joined the call, it goes on for
     * them unless `for_everyone` is true.
     */
    int (*cancel)(void *state, const char *id, bool for_everyone, enum async_cancel_effect *effect,
                  struct async_reason *reason);
    /*
     * Tells the provider that a worker of some durable executor is blocked until this call ends. If
     * `has_place` is true, that worker belongs to this executor and lets another thread run in its
     * place. The provider should then run the call even if every worker is busy. It must not wait.
     * See async_remote_await_run.
     */
    void (*need)(void *state, const char *id, bool has_place);

    /*
     * Tells the provider that a shutdown has begun. Until the next `configure`, it takes no calls
     * from the store, gives back those that have not started, and follows only those that are
     * running in this process. It must not wait.
     */
    void (*wind_down)(void *state);
    /*
     * Records the calls that have ended, gives back those that are still running, and ends the
     * provider's threads. It may wait, but only for a bounded time. If the program makes another
     * call later, the provider may start a thread again to store it.
     */
    void (*stop)(void *state);
    /*
     * In the child of a fork, drops the parent's threads, calls and futures. It must not touch the
     * store.
     */
    void (*forget)(void *state);
};

/*
 * async_provider_add adds a provider, which is asked about a store before those that were added
 * earlier. The struct is not copied, and must last as long as the process. The function returns 0,
 * or ASYNC_EINVAL if `provider` is NULL or 16 have been added.
 */
ASYNC_API int async_provider_add(const struct async_provider *provider);

/**
 * async_provider_thread - what the runtime does for a provider of durable calls
 *
 * These functions are for the code behind a durable executor; see async_provider_add.
 */

/*
 * async_provider_thread starts a thread that calls `run`, in the way that the runtime starts its
 * own, with every signal blocked. The caller must join it. The function returns 0 or an errno
 * value.
 */
ASYNC_API int async_provider_thread(pthread_t *thread, const char *name, void (*run)(void *context),
                                    void *context);
/*
 * async_provider_may_take says whether the provider may take more calls from the store. It returns
 * false once the executor or the runtime has been asked to shut down.
 */
ASYNC_API bool async_provider_may_take(async_executor *executor);
/*
 * async_provider_report sends a failure of `function` to the uncaught-error handler, which runs on
 * another thread. It copies `message`.
 */
ASYNC_API void async_provider_report(const struct async_function *function, int code,
                                     const char *message);
/*
 * async_provider_retry decides whether to retry a call that has now failed `failures` times, most
 * recently with `code`. If the settings allow a retry, it counts one in the executor's statistics,
 * sets `*delay` to the wait before it, and returns true.
 */
ASYNC_API bool async_provider_retry(struct async_function *function, async_executor *executor,
                                    unsigned failures, int code, async_duration *delay);
/*
 * async_provider_next_firing returns the first time after `after` that the expression `cron` names.
 * Both times are in seconds since 1970. It returns INT64_MAX if there is no such time or the
 * expression is invalid.
 */
ASYNC_API int64_t async_provider_next_firing(const char *cron, int64_t after);
/* async_provider_new_id writes a new call id to `id`. */
ASYNC_API void async_provider_new_id(char id[ASYNC_ID_SIZE]);
/*
 * async_batch_write does what async_batch_write_sqlite does, for any kind of connection. It passes
 * `connection` to the provider's `write` function.
 */
ASYNC_API ASYNC_MUST_USE int async_batch_write(async_batch *batch,
                                               struct async_connection connection);

/**
 * async_run_start - run a call that a provider has taken from its store
 *
 * These functions are for the code behind a durable executor; see async_provider_add.
 */

/*
 * A struct async_run is one attempt of a stored call in this process. The provider owns it, and
 * must keep it alive until `ended` is called.
 */
struct async_run {
    /* The function to call. */
    struct async_function *function;
    /* The id, which the body gets from async_call_id. */
    char id[ASYNC_ID_SIZE];
    /* The number of the attempt, which the body gets from async_attempt. */
    unsigned attempt;
    /*
     * The attempt's future, which the runtime sets before the body can start. It is NULL if none
     * could be made. The provider must release it, with async_future_release.
     */
    async_future *future;
    /*
     * Unless it is NULL, this is called on the body's thread as the last check before the body. If
     * it returns false, the body does not run, and the run ends with ASYNC_ECANCELLED.
     */
    bool (*may_start)(struct async_run *run);
    /* This is called on the body's thread, just before the body. */
    void (*started)(struct async_run *run);
    /* This is called on that thread just after the body. It may call async_cancel_requested. */
    void (*returned)(struct async_run *run);
    /*
     * This is called once, whether or not the body ran, and perhaps before async_run_start has
     * returned. After a success, `error` is NULL and `result` points to a value of the type that
     * the function's struct async_signature describes.
     */
    void (*ended)(struct async_run *run, const struct async_error *error, const void *result);
};
/*
 * async_run_start queues `run` on `executor`. It copies `frame`, which holds the arguments, and the
 * data that they point to. If it fails, it passes the error to `ended`.
 */
ASYNC_API void async_run_start(async_executor *executor, struct async_run *run, void *frame);
/*
 * async_run_withdraw ends a run that is still queued, on this thread, with ASYNC_ECANCELLED. It
 * does nothing to a run that has started or ended.
 */
ASYNC_API void async_run_withdraw(struct async_run *run);
/*
 * async_run_stop cancels a run, so that a running body is asked to stop. The cancel happens on
 * another thread, and the function does not wait for it.
 */
ASYNC_API void async_run_stop(struct async_run *run);

/**
 * async_remote_succeed - settle the future of a stored call, in a provider
 *
 * These functions are for the code behind a durable executor; see async_provider_add. `remote` is
 * the future of a stored call.
 */

/* async_remote_id returns the call's id, and async_remote_function returns its function. */
ASYNC_API const char *async_remote_id(const async_remote *remote);
ASYNC_API struct async_function *async_remote_function(const async_remote *remote);
/* async_remote_retain adds a reference. The provider takes one to each future that it follows. */
ASYNC_API void async_remote_retain(async_remote *remote);
/*
 * async_remote_is_wanted returns false once the future has settled or nothing but the provider
 * refers to it. The provider can then stop following the call.
 */
ASYNC_API bool async_remote_is_wanted(async_remote *remote);
/*
 * async_remote_await_run tells the runtime that the future cannot settle before `run` has ended.
 * `run` is an attempt of the same call, or of an earlier call with the same key. The runtime uses
 * this to get the run started for bodies that wait for the future, and to find deadlocks.
 */
ASYNC_API void async_remote_await_run(async_remote *remote, const struct async_run *run);
/*
 * The next three functions settle the future and give up the provider's reference. The future's
 * stages run on other threads.
 *
 * - async_remote_succeed makes it succeed with a copy of `*result`, and of anything that this
 *   points to. If the result is a pointer to elements, `count` says how many there are.
 * - async_remote_fail makes it fail. `message` is copied, and may be NULL. A failure with
 *   ASYNC_ECANCELLED or ASYNC_ESHUTDOWN does not go to the uncaught-error handler.
 * - async_remote_release is for a call that the provider stops following. If the future is still
 *   pending, it fails with ASYNC_ESHUTDOWN.
 */
ASYNC_API void async_remote_succeed(async_remote *remote, const void *result, size_t count);
ASYNC_API void async_remote_fail(async_remote *remote, int code, const char *message);
ASYNC_API void async_remote_release(async_remote *remote);

#include <asyncgen/restore_macros.h>

#endif
