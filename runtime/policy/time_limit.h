/* A function's `timeout`. When it runs out the task is cancelled, and fails once it has ended. */
#ifndef ASYNCGEN_POLICY_TIME_LIMIT_H
#define ASYNCGEN_POLICY_TIME_LIMIT_H

#include "policy/part.h"

/* For a task that is starting. Returns 0, or why it cannot be timed. */
int async__time_limit_start(async_future *task);
/* The task has ended. Returns what it is to fail with, or NULL if it was in time. */
struct failure *async__time_limit_stop(async_future *task);
/* When a running task will be cancelled, or NEVER. */
int64_t async__time_limit_deadline(async_future *task);

#endif
