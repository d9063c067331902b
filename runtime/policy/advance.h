/* Moving a call through its checkpoints and into its executor. part.h has the rules. */
#ifndef ASYNCGEN_POLICY_ADVANCE_H
#define ASYNCGEN_POLICY_ADVANCE_H

#include "policy/part.h"

/* As the governor's `submit`. */
void async__advance(async_future *task, enum arrival arrival);
/*
 * For a body that is starting. A call counts as held until its executor has taken it. But one that
 * the executor runs in place, as sync does, must not take up room in the queue while it runs.
 */
void async__end_handover(const async_executor *executor);

#endif
