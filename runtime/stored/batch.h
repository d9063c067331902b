/*
 * A batch belongs to the body that opened it, or to the thread outside any body.
 *
 * Its gate is a promise that settles when the batch ends. If the settings send a durable function
 * to an ordinary executor, as a unit test's do, its calls become stages on the gate, and delayed
 * ones get their timers only then. So they too start only after the commit, and never after a
 * rollback.
 */
#ifndef ASYNCGEN_STORED_BATCH_H
#define ASYNCGEN_STORED_BATCH_H

#include "stored/outgoing.h"
#include "task/task.h"

/* The batch that collects the calls of the code that is running here, or NULL. */
async_batch *async__current_batch(void);

/* Returns 0 if the batch can take a call for that store, or else a code with the reason. */
int async__batch_admit(async_batch *batch, const struct attachment *attachment,
                       struct async_reason *reason);
void async__batch_add(async_batch *batch, struct async_outgoing *call);
/* For a call that could not be added: the batch will store nothing more. */
void async__batch_spoil(async_batch *batch, struct failure *failure);

/* Makes a call for an ordinary executor, which waits for the batch. Returns its future. */
async_future *async__batch_defer(async_batch *batch, const struct job *job, int64_t delay);

#endif
