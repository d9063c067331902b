/*
 * The ways in which a durable function is called. A plain call is stored at once, or joins a batch.
 *
 * A stage or a repeated call stays in this process until it is due. Its task is that of the
 * function's sender, which has the same parameters, and whose body stores the call and returns its
 * future.
 */
#ifndef ASYNCGEN_STORED_CALL_H
#define ASYNCGEN_STORED_CALL_H

#include "task/task.h"

/*
 * Before a durable function is first used. Needs the registry's lock. False if there is no memory.
 */
bool async__stored_prepare(struct async_function *function);

/* Whether a call of a durable function must go to async__stored_call, and not straight to its
 * executor. */
bool async__stored_intercepts(const struct job *job);
/* Returns the call's future, or NULL if the job is detached. */
async_future *async__stored_call(const struct job *job, int64_t delay);
/* Makes the job that of the function's sender. */
void async__stored_use_sender(struct job *job);
async_future *async__stored_find(const struct job *job, const char *id);

#endif
