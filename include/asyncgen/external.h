/*
 * Executors whose threads belong to the program: its own implementation, or an event loop.
 *
 * `name` is either declared `type = external` in the settings, so that marked functions can use it,
 * or new, in which case async_executor_destroy ends it. Calls to a declared name fail with
 * ASYNC_EREJECTED until something is registered. NULL means failure: see async_last_error().
 */
#ifndef ASYNCGEN_EXTERNAL_H
#define ASYNCGEN_EXTERNAL_H

#include <asyncgen/base.h>

#include <asyncgen/hide_macros.h>

/*
 * Registers the program's own executor. `execute` is called on the submitter, from any thread. It
 * returns true if it took the task, or false to have it rejected. A shutdown waits for the tasks
 * that it holds.
 */
ASYNC_API async_executor *async_executor_register(const char *name,
                                                  bool (*execute)(async_task *task, void *context),
                                                  void *context);

/* Whoever took a task calls exactly one of these three, once, on any thread. */
ASYNC_API void async_task_run(async_task *task);
ASYNC_API void async_task_reject(async_task *task); /* fails it with ASYNC_EREJECTED */
ASYNC_API void async_task_forward(async_task *task, async_executor *executor);
/* The name of the function that the task calls. */
ASYNC_API const char *async_task_function(const async_task *task);

/*
 * Opens an executor whose calls run in order, inside async_loop_run. The thread that runs it gets
 * ASYNC_EDEADLOCK if it waits for one of them. So does its opener, after a second, if it has never
 * run.
 */
ASYNC_API async_executor *async_loop_open(const char *name);
/* A descriptor that polls readable while calls are pending. Do not read or close it. */
ASYNC_API int async_loop_fd(const async_executor *loop);
/* Runs the calls that were pending on entry, and returns their number. Never waits for more. */
ASYNC_API size_t async_loop_run(async_executor *loop);
/*
 * On the loop's thread: fails pending and later calls with ASYNC_ESHUTDOWN and closes the
 * descriptor. A declared name can be opened again.
 */
ASYNC_API void async_loop_close(async_executor *loop);

#include <asyncgen/restore_macros.h>

#endif
