/* Which thread runs which loop, so that a wait that blocks a loop is known to do so. */
#ifndef ASYNCGEN_EXECUTOR_RUNNER_H
#define ASYNCGEN_EXECUTOR_RUNNER_H

#include "executor/executor.h"

/* Records that this thread runs the loop, or that none does any more. */
void async__runner_set(async_executor *loop, bool this_thread);
/* The open loop that this thread ran last, with a reference; or NULL. */
async_executor *async__runner_loop(void);
void async__runner_forget(void);

#endif
