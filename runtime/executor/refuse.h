/* Failing tasks that an executor will not run. */
#ifndef ASYNCGEN_EXECUTOR_REFUSE_H
#define ASYNCGEN_EXECUTOR_REFUSE_H

#include "executor/claim.h"

/* Fails a claimed task with `code`, and counts it. One that ALWAYS_RUNS is run here instead. `why`
 * may be NULL. Consumes one reference. */
void async__refuse_claimed(async_executor *executor, async_future *task, int code, const char *why);
/* The same for a task that is in no queue, unless it has been cancelled. */
void async__refuse(async_executor *executor, async_future *task, int code);
/* The same for a task that is still WAITING. The caller must be the only one who could queue it. */
void async__refuse_waiting(async_future *task, int code);

/* Fails the oldest queued call of the lowest priority with ASYNC_EDISCARDED. False if there is
 * none. */
bool async__discard_oldest(async_executor *executor);
/* Fails the calls that policies hold back, and returns how many. `why` may be NULL. */
size_t async__evict_held(async_executor *executor, int code, const char *why);
/* Fails every queued or held call, quietly if `code` is ASYNC_ECANCELLED. Returns how many. */
size_t async__evict_all(async_executor *executor, int code);

#endif
