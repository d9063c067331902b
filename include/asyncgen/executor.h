/*
 * Executors: finding, creating, retuning and ending them. All of this is thread-safe. After a
 * function here returns an error or NULL, async_last_error() says why.
 */
#ifndef ASYNCGEN_EXECUTOR_H
#define ASYNCGEN_EXECUTOR_H

#include <asyncgen/config.h>

#include <asyncgen/hide_macros.h>

/* The executor of that name, or NULL. One from the settings is valid for the life of the process.
 */
ASYNC_API async_executor *async_executor_find(const char *name);
/* A new executor, or NULL. The name must be unused. The caller ends it with destroy. */
ASYNC_API async_executor *async_executor_create(const char *name,
                                                const struct async_config *config);
/*
 * Shuts down an executor made in code, waits for it and frees it; NULL is allowed. Stages still
 * waiting to run on it fail when they fire. Fails with ASYNC_EINVAL for one from the settings or
 * the current default, and with ASYNC_EDEADLOCK on one of its own threads.
 */
ASYNC_API int async_executor_destroy(async_executor *executor);

ASYNC_API const char *async_executor_name(const async_executor *executor);
ASYNC_API struct async_config async_executor_config(async_executor *executor);
/*
 * Applies a whole configuration at once, under load, losing no call; or changes nothing and returns
 * ASYNC_ESETTINGS. The type cannot change. Surplus threads leave as they finish their calls; the
 * threads' name, stack size and priority apply to threads started later.
 */
ASYNC_API int async_executor_configure(async_executor *executor, const struct async_config *config);

/*
 * Waits until nothing is queued or running; calls that wait for a timer or an input do not count.
 * Returns 0, ASYNC_ETIMEOUT, or ASYNC_EDEADLOCK on one of the executor's own threads. A durable
 * executor counts every process's calls, and gives ASYNC_ESETTINGS if it has no usable settings.
 */
ASYNC_API int async_executor_await_idle(async_executor *executor, async_duration limit);
/*
 * Refuses new calls with ASYNC_ESHUTDOWN, except from its own bodies. Queued and delayed calls
 * still run; repeated ones are cancelled. Does not wait.
 */
ASYNC_API void async_executor_shutdown(async_executor *executor);
/*
 * Refuses every new call, cancels those queued or delayed and returns their number. Running bodies
 * see async_cancel_requested(). Does not wait.
 */
ASYNC_API size_t async_executor_stop(async_executor *executor);
/* Waits until it has been shut down or stopped and its threads have ended. Returns as await_idle.
 */
ASYNC_API int async_executor_await_termination(async_executor *executor, async_duration limit);

/* The executor whose worker or loop this thread is, or NULL. */
ASYNC_API async_executor *async_current_executor(void);
/* This thread's name: a worker's in full, else the system's. Valid until the thread ends. */
ASYNC_API const char *async_thread_name(void);

#include <asyncgen/restore_macros.h>

#endif
