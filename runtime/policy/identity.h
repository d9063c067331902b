/* The id of a durable function's call, and telling a provider that its run has ended. */
#ifndef ASYNCGEN_POLICY_IDENTITY_H
#define ASYNCGEN_POLICY_IDENTITY_H

#include "policy/part.h"

/* With no `run`, the call gets a new id. */
void async__identity_init(struct governed *governed, struct async_run *run);
/* For a run that is about to settle with `result`. Its failure then counts as read. */
void async__identity_end_run(async_future *task, outcome result);

#endif
