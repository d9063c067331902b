/* Running a task on a thread that is not one of its executor's own. */
#ifndef ASYNCGEN_EXECUTOR_CALLER_H
#define ASYNCGEN_EXECUTOR_CALLER_H
#include "executor/run.h"

/* Serves the task, or cancels it after a stop. The caller has called async__executor_enter, and
 * this leaves. */
void async__serve_here(async_executor *executor, async_future *task);
/* Enters, and does the same. Returns 0, or ASYNC_ESHUTDOWN without taking the task. */
int async__run_on_caller(async_executor *executor, async_future *task);

#endif
