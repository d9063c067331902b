/* A stage is a task that is submitted when its inputs have settled. */
#ifndef ASYNCGEN_SUBMIT_STAGE_H
#define ASYNCGEN_SUBMIT_STAGE_H

#include "task/task.h"

/*
 * Which outcome of its input makes a stage run. A stage that does not run gets that input's
 * outcome.
 */
enum trigger {
    ON_SUCCESS,
    ON_FAILURE,
    ON_EITHER
};

/* Consumes one or two inputs, whose types should have these `codes`, and the job's owned arguments.
 * If a stage that ALWAYS_RUNS cannot be made, it returns NULL and consumes nothing. */
async_future *async__stage(const struct job *job, enum trigger trigger, async_future *const *inputs,
                           const unsigned *codes, unsigned count);
/*
 * Ends a task's WAITING. False if it was cancelled first. Either way the caller keeps the
 * reference, to submit it with or to release.
 */
bool async__stage_make_due(async_future *task);

/* Settles a stage as the input of `decider` did, without running it. Consumes one reference. */
void async__stage_pass_on(struct node *node, const struct link *decider);

#endif
