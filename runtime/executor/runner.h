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
 * Stores up to `most` of this thread's loops, latest first, each with a reference, and returns how
 * many. A thread that is about to wait passes `next`, which is set to when one that it has only
 * opened will count as well, or NEVER.
 */
size_t async__runner_loops(async_executor **found, size_t most, int64_t *next);
void async__runner_forget(void);

#endif
