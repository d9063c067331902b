/* The runtime as a whole: starting, reloading, shutting down, and what a program can add to it. */
#ifndef ASYNCGEN_RUNTIME_H
#define ASYNCGEN_RUNTIME_H

#include <asyncgen/future.h>

#include <asyncgen/hide_macros.h>

/** async_init - start or shut down the runtime */

/*
 * async_init starts the runtime. That also happens on first use, but only async_init returns the
 * errors: otherwise, bad settings from the environment are reported on stderr and ignored. A
 * program that makes no call of its own needs it to start its `cron` schedules.
 *
 * It returns 0, or ASYNC_ESETTINGS if the settings have an error, in which case it starts nothing.
 * If the runtime is running already, it returns ASYNC_ESETTINGS if bad settings were ignored. It
 * also checks each durable executor's store, which may block, and returns an error if one is
 * unusable. After an error, async_last_error says why.
 */
ASYNC_API int async_init(void);
/*
 * async_shutdown waits for every queued and running call, and then ends the runtime's threads. A
 * normal exit does the same. While it waits:
 *
 * - Bodies and stages may still make calls. Those of other threads fail with ASYNC_ESHUTDOWN.
 * - Repeated calls are cancelled.
 * - Delayed calls that are due more than a second later fail, and so do calls that are waiting for
 *   an event loop.
 * - Durable calls that have not started stay in their store.
 *
 * The next use starts the runtime again. It then reads the settings afresh, which undoes any
 * async_executor_configure.
 *
 * It returns 0, or ASYNC_ETIMEOUT if it gave up on some calls, as it does after an executor's
 * `await-termination`. Those calls are named on stderr, and may still be running. In a body or a
 * stage, it does nothing and returns ASYNC_EDEADLOCK.
 */
ASYNC_API int async_shutdown(void);

/** async_request_shutdown - ask the program to end, as on SIGTERM */

/*
 * async_request_shutdown sets a flag, which stays set for the life of the process. It stops nothing
 * by itself. It is the only function of this library that a signal handler may call.
 */
ASYNC_API void async_request_shutdown(void);
/*
 * async_shutdown_requested tells a long-running loop when to end. It returns true if that flag is
 * set, if async_shutdown or an exit is waiting for calls, or if the executor of the running call
 * has been shut down or stopped.
 */
ASYNC_API bool async_shutdown_requested(void);
/*
 * async_await_shutdown_request sleeps until async_shutdown_requested would return true, and then
 * returns 0. It returns ASYNC_ETIMEOUT if `limit`, which may be ASYNC_FOREVER, passes first. It
 * returns ASYNC_ECANCELLED if the running call is asked to stop first.
 */
ASYNC_API int async_await_shutdown_request(async_duration limit);

/**
 * async_daemon_prepare - keep pending calls when the process becomes a daemon
 *
 * The child of a fork(2) normally starts with an empty runtime. To keep the repeated and delayed
 * calls, the promises and their stages, call these two functions before and after daemon(3), or the
 * forks that do the same job. After an error, async_last_error says why.
 */

/*
 * async_daemon_prepare waits for the queued and running calls, and ends the runtime's threads.
 * Until async_daemon_resume, new calls fail with ASYNC_ESHUTDOWN, and no other thread may use the
 * runtime. A parent that exits in that time does not run or report the pending calls.
 *
 * It returns 0. Otherwise it has changed nothing, and returns ASYNC_ETIMEOUT if calls were still
 * running after `limit`, ASYNC_EDEADLOCK in a body or a stage, or ASYNC_EINVAL if it has been
 * called already.
 */
ASYNC_API ASYNC_MUST_USE int async_daemon_prepare(async_duration limit);
/*
 * async_daemon_resume starts the runtime again. Call it on the same thread, and only in the one
 * process that goes on. It returns 0, or ASYNC_EINVAL if async_daemon_prepare has not succeeded.
 */
ASYNC_API int async_daemon_resume(void);

/** async_reload - read the settings again */

/*
 * async_reload reads the file that `ASYNC_SETTINGS` names, and the environment's other settings,
 * again; see asyncgen(5). It applies the result to every executor and function that the settings
 * cover, and no call is lost. If `path` is not NULL, that file is read in place of
 * `ASYNC_SETTINGS`, from now until async_shutdown.
 *
 * It returns 0. If the settings have an error, it changes nothing and returns ASYNC_ESETTINGS, and
 * async_last_error says why. Do not call it from a signal handler.
 */
ASYNC_API int async_reload(const char *path);

/** async_last_error - get the message of this thread's last error */

/*
 * async_last_error returns the message of the last failure on this thread of async_take, or of a
 * function that sets up or controls the runtime, an executor or a store. The page of each such
 * function mentions it.
 *
 * The result is never NULL. It belongs to the library, and is valid until the next such failure on
 * this thread.
 */
ASYNC_API const char *async_last_error(void);

/** async_set_default_executor - replace the default executor */

/*
 * async_set_default_executor sends the calls that are made for the executor "default" to `executor`
 * from now on. NULL restores the one from the settings. An executor cannot be destroyed while it is
 * the default.
 */
ASYNC_API void async_set_default_executor(async_executor *executor);

/** async_set_uncaught_handler - handle the failures that nobody reads */

/*
 * A failure goes to the uncaught-error handler if its call has no future, or if the future is
 * released without the failure being read. Cancelled and discarded calls are only counted. The
 * default handler writes a line to stderr.
 *
 * async_set_uncaught_handler replaces the handler, and NULL restores the default. `handler` runs on
 * whichever thread drops the failure, so it may run on several at once. It runs between the `enter`
 * and `leave` functions of the failed call's decorators; see async_add_decorator. `error` is valid
 * until it returns.
 */
ASYNC_API void async_set_uncaught_handler(void (*handler)(const struct async_error *error,
                                                          void *context),
                                          void *context);

/** async_add_decorator - carry thread-local state from a caller to its calls */

/*
 * A body sees the thread-local variables of its worker, and not those of its caller. A struct
 * async_decorator carries such state, for example a request id, from the thread that makes a call
 * or a stage to the thread that runs it.
 */
struct async_decorator {
    /* This runs on the thread that makes the call, and returns the state to carry. */
    void *(*capture)(void);
    /*
     * This runs before each run of the body, and before the uncaught-error handler. It installs the
     * captured state, and returns the state that it replaced.
     */
    void *(*enter)(void *captured);
    /* This runs after each of those, and puts back what `enter` returned. */
    void (*leave)(void *displaced);
    /* This runs once for each capture, whether or not the body ran. It may be NULL. */
    void (*release)(void *captured);
};
/*
 * async_add_decorator applies `decorator` to the calls and stages that are made from now on. The
 * struct is not copied, so it must outlive them and their futures. Adding it a second time does
 * nothing. The function returns 0, or ASYNC_EINVAL if `capture`, `enter` or `leave` is NULL or
 * there are too many decorators; async_last_error says which.
 */
ASYNC_API int async_add_decorator(const struct async_decorator *decorator);
enum {
    ASYNC_MAX_DECORATORS = 16 /* The most decorators that can be added at one time. */
};
/*
 * async_remove_decorator stops applying it to new calls. Those that were made earlier still use it.
 */
ASYNC_API void async_remove_decorator(const struct async_decorator *decorator);
/*
 * async_set_decorator sets one more decorator, which is meant for the program itself and not for
 * libraries. It is entered before those that were added. Each call replaces the one that was set
 * before, and NULL removes it.
 */
ASYNC_API void async_set_decorator(const struct async_decorator *decorator);

/** async_resource_get - give each thread its own connection or other resource */

/*
 * A struct async_resource describes something that each thread needs one of, such as a database
 * connection.
 */
struct async_resource {
    /* The name to use in error messages. */
    const char *name;
    /* This returns a new value. If it cannot, it returns NULL, and may first call async_fail. */
    void *(*open)(void *context);
    /* This frees a value. It may be NULL. */
    void (*close)(void *value, void *context);
    /* The last argument of both functions. */
    void *context;
};
/*
 * async_resource_get returns this thread's value of `resource`, and calls `open` if the thread has
 * none yet. If that fails, it fails the running call and returns NULL. The next use tries again.
 *
 * The value is closed when the thread ends or the runtime shuts down, whichever comes first, so a
 * body must not keep it after returning. A resource is identified by the address of its struct,
 * which must stay valid until then.
 */
ASYNC_API void *async_resource_get(const struct async_resource *resource);

#include <asyncgen/restore_macros.h>

#endif
