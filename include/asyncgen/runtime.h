/* The runtime as a whole: starting, reloading, draining, and what a program can replace in it. */
#ifndef ASYNCGEN_RUNTIME_H
#define ASYNCGEN_RUNTIME_H

#include <asyncgen/future.h>

/*
 * Starts the runtime, which otherwise starts on first use. If a layer of settings is bad, returns
 * ASYNC_ESETTINGS and starts nothing. If the runtime is running, returns what its start found.
 */
ASYNC_API int async_init(void);
/*
 * Waits for every queued and running call, then ends the threads; a normal exit does the same.
 * Meanwhile bodies and stages may submit, and other threads' calls fail with ASYNC_ESHUTDOWN.
 * Repeated calls are cancelled. Delayed calls that are more than a second away, and calls pending
 * on a loop, fail. The next use starts the runtime again, with the settings
 * read afresh in place of any retuning. Returns 0; ASYNC_ETIMEOUT if an await-termination ran out;
 * or, from a body or a stage, ASYNC_EDEADLOCK without doing anything.
 */
ASYNC_API int async_shutdown(void);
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
 * It runs on whichever thread drops the failure, possibly on several at once.
 */
ASYNC_API void async_set_uncaught_handler(void (*handler)(const struct async_error *error,
                                                          void *context),
                                          void *context);

/* Carries thread-bound state, such as a trace id, from whoever makes a call or a stage to its body.
 */
struct async_decorator {
    void *(*capture)(void);          /* on the submitter */
    void *(*enter)(void *captured);  /* before the body; returns what it displaced */
    void (*leave)(void *displaced);  /* after the body */
    void (*release)(void *captured); /* once a capture, whether or not the body ran; may be NULL */
};
/* Applies to calls and stages made from now on. It must outlive them. NULL removes it. */
ASYNC_API void async_set_decorator(const struct async_decorator *decorator);

#endif
