/* Executors whose threads belong to the program: its own implementation, or an event loop. */
#ifndef ASYNCGEN_EXTERNAL_H
#define ASYNCGEN_EXTERNAL_H

#include <asyncgen/base.h>

#include <asyncgen/hide_macros.h>

/** async_executor_register - run calls on the program's own threads */

/*
 * async_executor_register makes an executor that passes each call to `execute`, as a task.
 * `execute` runs on the thread that submits the call, which may be any thread. It returns true if
 * it has taken the task, or false to have the call rejected. A shutdown waits for the tasks that
 * the program has taken.
 *
 * For marked functions to use the executor, the settings must declare `name` with `type =
 * external`. Until something is registered under such a name, its calls fail with ASYNC_EREJECTED.
 * `name` may also be new, and the caller then ends the executor with async_executor_destroy.
 *
 * The function returns the executor. If it fails, it returns NULL and async_last_error says why.
 */
ASYNC_API async_executor *async_executor_register(const char *name,
                                                  bool (*execute)(async_task *task, void *context),
                                                  void *context);

/*
 * Whoever has taken a task must call exactly one of the next three functions for it, once, on any
 * thread. That also goes for a task that the `on_rejection` callback of a struct async_config has
 * taken.
 *
 * - async_task_run runs the call on this thread.
 * - async_task_reject fails the call with ASYNC_EREJECTED.
 * - async_task_forward submits the call to `executor`, or rejects it if that is NULL.
 */
ASYNC_API void async_task_run(async_task *task);
ASYNC_API void async_task_reject(async_task *task);
ASYNC_API void async_task_forward(async_task *task, async_executor *executor);
/* async_task_function returns the name of the function that the task calls. */
ASYNC_API const char *async_task_function(const async_task *task);

/** async_loop_open - run calls on the thread of an event loop */

/*
 * async_loop_open makes an executor whose calls run in order, inside async_loop_run. `name` is
 * either declared with `type = external` in the settings, so that marked functions can use it, or
 * new, in which case the caller ends the executor with async_executor_destroy. If the function
 * fails, it returns NULL and async_last_error says why.
 *
 * If the thread that runs the loop waits for one of the loop's calls, the wait fails with
 * ASYNC_EDEADLOCK. Before the loop has run for the first time, the thread that opened it is taken
 * to be its thread, and such a wait fails after one second.
 */
ASYNC_API async_executor *async_loop_open(const char *name);
/*
 * async_loop_fd returns a descriptor that is readable while calls are waiting to run. Have your
 * event loop watch it, but do not read or close it. The result is -1 if `loop` is not an open loop.
 */
ASYNC_API int async_loop_fd(const async_executor *loop);
/*
 * async_loop_run runs the calls that were waiting when it was called, and returns how many it ran.
 * It never waits for more.
 */
ASYNC_API size_t async_loop_run(async_executor *loop);
/*
 * async_loop_close closes the descriptor. The calls that are waiting, and any later ones, fail with
 * ASYNC_ESHUTDOWN. Call it on the loop's thread. A name that the settings declare can then be
 * opened again.
 */
ASYNC_API void async_loop_close(async_executor *loop);

#include <asyncgen/restore_macros.h>

#endif
