/* Moving a call through its checkpoints and into its executor. part.h has the rules. */
#ifndef ASYNCGEN_POLICY_ADVANCE_H
#define ASYNCGEN_POLICY_ADVANCE_H

#include "policy/part.h"

/* As the governor's `submit`. */
void async__advance(async_future *task, enum arrival arrival);

#endif
