/* Executors: finding, creating, reconfiguring and ending them. */
#ifndef ASYNCGEN_EXECUTOR_H
#define ASYNCGEN_EXECUTOR_H

#include <asyncgen/config.h>

#include <asyncgen/hide_macros.h>

/**
 * async_executor_create - find, create or destroy an executor
 *
 * After one of these functions has failed, async_last_error says why.
 */

/*
 * async_executor_find returns the executor that has this name, or NULL if there is none. An
 * executor that the settings declare is valid for the life of the process.
 */
ASYNC_API async_executor *async_executor_find(const char *name);
/*
 * async_executor_create returns a new executor, which the caller ends with async_executor_destroy.
 * It copies `name` and `config`; see async_config_of. It returns NULL if the name is invalid or in
 * use, the configuration is invalid, or memory runs out.
 */
ASYNC_API async_executor *async_executor_create(const char *name,
                                                const struct async_config *config);
/*
 * async_executor_destroy shuts down an executor that was made in code, waits for its calls to end,
 * and frees it. `executor` may be NULL. A stage that was to run on it, and whose input is still
 * pending, fails when that input settles.
 *
 * It returns 0. It does nothing and returns ASYNC_EINVAL if the executor comes from the settings or
 * is the current default, and ASYNC_EDEADLOCK on one of the executor's own threads.
 */
ASYNC_API int async_executor_destroy(async_executor *executor);

/* async_executor_name returns the executor's name, which is valid as long as the executor is. */
ASYNC_API const char *async_executor_name(const async_executor *executor);

/** async_executor_configure - read or change the configuration of a running executor */

/* async_executor_config returns a copy of the executor's current configuration. */
ASYNC_API struct async_config async_executor_config(async_executor *executor);
/*
 * async_executor_configure applies all of `config` at once. The executor may be busy, and no call
 * is lost. If it now has too many threads, the extra ones end as they finish their calls. A new
 * thread name, stack size or priority applies only to threads that start later.
 *
 * It returns 0. If the configuration is invalid or has another type, it changes nothing and returns
 * ASYNC_ESETTINGS, and async_last_error says why.
 */
ASYNC_API int async_executor_configure(async_executor *executor, const struct async_config *config);

/** async_executor_shutdown - wait for an executor, shut it down or stop it */

/*
 * async_executor_await_idle waits until the executor has no queued or running call. Calls that wait
 * for their delay or for an input do not count. For a durable executor, the calls of every process
 * that uses the store count.
 *
 * It returns 0, ASYNC_ETIMEOUT if `limit` passes first, or ASYNC_EDEADLOCK on one of the executor's
 * own threads. It returns ASYNC_ESETTINGS if a durable executor's settings are unusable. After an
 * error, async_last_error says why.
 */
ASYNC_API int async_executor_await_idle(async_executor *executor, async_duration limit);
/*
 * async_executor_shutdown makes new calls fail with ASYNC_ESHUTDOWN, except those that the
 * executor's own bodies make. Queued and delayed calls still run, and repeated calls are cancelled.
 * It does not wait.
 */
ASYNC_API void async_executor_shutdown(async_executor *executor);
/*
 * async_executor_stop makes every new call fail with ASYNC_ESHUTDOWN. It cancels the queued and
 * delayed calls, and returns how many there were. Running bodies are asked to stop; see
 * async_cancel_requested. It does not wait. Neither function cancels a durable call that is in the
 * store.
 */
ASYNC_API size_t async_executor_stop(async_executor *executor);
/*
 * async_executor_await_termination waits until the executor has been shut down or stopped, and its
 * threads have ended. It returns 0, ASYNC_ETIMEOUT or ASYNC_EDEADLOCK, as async_executor_await_idle
 * does.
 */
ASYNC_API int async_executor_await_termination(async_executor *executor, async_duration limit);

/** async_current_executor - identify the calling thread */

/*
 * async_current_executor returns the executor that this thread is a worker of, or else the open
 * event loop that it has run most recently. On any other thread it returns NULL.
 */
ASYNC_API async_executor *async_current_executor(void);
/*
 * async_thread_name returns this thread's name. For a worker that is the full name, which the
 * system may have cut short. For any other thread it is the name that the system has. The string is
 * valid until the thread ends.
 */
ASYNC_API const char *async_thread_name(void);

#include <asyncgen/restore_macros.h>

#endif
