/* The runtime as a whole: starting, reloading, draining, and what a program can replace in it. */
#ifndef ASYNCGEN_RUNTIME_H
#define ASYNCGEN_RUNTIME_H

#include <asyncgen/future.h>

#include <asyncgen/hide_macros.h>

/*
 * Starts the runtime, which otherwise starts on first use. If a layer of settings is bad, returns
 * ASYNC_ESETTINGS and starts nothing. If the runtime is running, returns what its start found.
 */
ASYNC_API int async_init(void);
/*
 * Waits for every queued and running call, then ends the threads; a normal exit does the same.
 * Meanwhile bodies and stages may submit, and other threads' calls fail with ASYNC_ESHUTDOWN.
 * Repeated calls are cancelled. Delayed calls that are more than a second away, and calls pending
 * on a loop, fail. The next use starts the runtime again, with the settings read afresh in place
 * of any retuning. Returns 0; ASYNC_ETIMEOUT if it gave up on some calls, which stderr names and
 * which may still be running; or, from a body or a stage, ASYNC_EDEADLOCK without doing anything.
 */
ASYNC_API int async_shutdown(void);
/*
 * Asks the program to end gracefully. It only makes async_shutdown_requested true, for the rest of
 * the life of the process. It is the one function here that a signal handler may call.
 */
ASYNC_API void async_request_shutdown(void);
/*
 * Whether a loop should end: async_request_shutdown has been called, async_shutdown or an exit is
 * waiting for calls, or the executor of the current call has been shut down or stopped.
 */
ASYNC_API bool async_shutdown_requested(void);
/*
 * Sleeps until that is so, and returns 0. Returns ASYNC_ETIMEOUT after `limit`, which may be
 * ASYNC_FOREVER, or ASYNC_ECANCELLED if the current call is asked to stop first.
 */
ASYNC_API int async_await_shutdown_request(async_duration limit);

/*
 * Call these before and after daemon(3), or forks that do the same, to take every pending future
 * along: repeated and delayed calls, promises and their stages. The first waits for queued and
 * running calls and ends the threads. Until the second, calls fail with ASYNC_ESHUTDOWN, no other
 * thread may use the runtime, and a process that exits leaves its calls alone. Call the second on
 * the same thread, in the one process that goes on.
 *
 * The first returns 0. Otherwise it has changed nothing, and returns ASYNC_ETIMEOUT if calls were
 * still running after `limit`, ASYNC_EDEADLOCK in a body or a stage, or ASYNC_EINVAL if it has been
 * called already. The second returns 0, or ASYNC_EINVAL if the first has not succeeded.
 */
ASYNC_API ASYNC_MUST_USE int async_daemon_prepare(async_duration limit);
ASYNC_API int async_daemon_resume(void);

/*
 * Reads the run-time layers again and retunes every executor from the settings, losing no call.
 * `path`, if not NULL, stands in for ASYNC_SETTINGS from now until shutdown. On an error nothing
 * changes.
 */
ASYNC_API int async_reload(const char *path);
/*
 * Why this thread's last failed async_take, or call to configure the runtime or an executor,
 * failed. Never NULL. Valid until the next such failure on this thread.
 */
ASYNC_API const char *async_last_error(void);

/* Sends calls for "default" to `executor`. NULL restores the one from the settings. */
ASYNC_API void async_set_default_executor(async_executor *executor);
/*
 * Replaces the handler of failures that nobody read; NULL restores the one that writes to stderr.
 * It runs on whichever thread drops the failure, possibly on several at once, and between the
 * `enter` and `leave` of the failed call's decorators.
 */
ASYNC_API void async_set_uncaught_handler(void (*handler)(const struct async_error *error,
                                                          void *context),
                                          void *context);

/* Carries thread-bound state, such as a trace id, from whoever makes a call or a stage to its body.
 */
struct async_decorator {
    void *(*capture)(void); /* on the submitter */
    /* Before each run of the body, and before the uncaught-error handler. Returns what it
     * displaced. */
    void *(*enter)(void *captured);
    void (*leave)(void *displaced);  /* after each of those */
    void (*release)(void *captured); /* once a capture, whether or not the body ran; may be NULL */
};
enum {
    ASYNC_MAX_DECORATORS = 16
};
/*
 * Adds a decorator to the calls and stages that are made from now on. It must outlive them and
 * their futures. Adding it again does nothing. Returns 0, or ASYNC_EINVAL if it lacks a function
 * or ASYNC_MAX_DECORATORS have been added.
 */
ASYNC_API int async_add_decorator(const struct async_decorator *decorator);
ASYNC_API void async_remove_decorator(const struct async_decorator *decorator);
/*
 * Sets the program's own decorator, which is entered before those that were added, in place of the
 * one that this set before. NULL removes it.
 */
ASYNC_API void async_set_decorator(const struct async_decorator *decorator);

/* Something that each thread needs one of, such as a database connection. */
struct async_resource {
    const char *name; /* for messages */
    /* Returns NULL if it fails, and may call async_fail first to say why. */
    void *(*open)(void *context);
    void (*close)(void *value, void *context); /* may be NULL */
    void *context;
};
/*
 * Returns this thread's value, and opens it on first use. If that fails, it returns NULL and has
 * failed the current call; the next use tries again. The value is closed when the thread ends or at
 * a shutdown, whichever comes first, so a body must not keep it after returning. `resource` is
 * known by its address, and must last until then.
 */
ASYNC_API void *async_resource_get(const struct async_resource *resource);

#include <asyncgen/restore_macros.h>

#endif
