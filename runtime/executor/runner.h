/*
 * Which thread runs which loop, so that a wait that blocks a loop is known to do so. A loop that
 * has never run is presumed to be its opener's, but only once that thread has waited a second in
 * vain: it may have opened the loop for another thread that is just starting.
 */
#ifndef ASYNCGEN_EXECUTOR_RUNNER_H
#define ASYNCGEN_EXECUTOR_RUNNER_H

#include "executor/executor.h"

enum runner_role {
    RUNNER_NONE, /* the loop has closed */
    RUNNER_OPENS,
    RUNNER_RUNS
};

void async__runner_set(async_executor *loop, enum runner_role role);
/*
 * The open loop that this thread ran or opened last, with a reference; or NULL. For a thread that
 * is about to wait, `*from` is set to when the loop counts as its own. With a NULL `from`, only a
 * loop that it has run is returned.
 */
async_executor *async__runner_loop(int64_t *from);
void async__runner_forget(void);

#endif
