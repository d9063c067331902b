/*
 * Which thread runs which loop, so that a wait that blocks a loop is known to do so. A loop that
 * has never run is presumed to be its opener's, but only once that thread has waited a second in
 * vain: it may have opened the loop for another thread that is just starting.
 */
#ifndef ASYNCGEN_WAIT_LOOP_THREAD_H
#define ASYNCGEN_WAIT_LOOP_THREAD_H

#include "executor/executor.h"

enum loop_thread_role {
    LOOP_THREAD_NONE, /* the loop has closed */
    LOOP_THREAD_OPENS,
    LOOP_THREAD_RUNS
};

void async__loop_thread_set(async_executor *loop, enum loop_thread_role role);
/*
 * Stores up to `most` of this thread's loops, latest first, each with a reference, and returns how
 * many. A thread that is about to wait passes `next`, which is set to when one that it has only
 * opened will count as well, or NEVER.
 */
size_t async__loops_of_thread(async_executor **found, size_t most, int64_t *next);
void async__loop_thread_forget(void);

#endif
