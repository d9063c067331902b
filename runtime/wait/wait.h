/* Waiting for a future: spin, then block. A fork-join worker first runs what it can itself. */
#ifndef ASYNCGEN_WAIT_WAIT_H
#define ASYNCGEN_WAIT_WAIT_H

#include "wait/block.h"

/* 0 once it has settled; ASYNC_ETIMEOUT; or, only with `may_fail`, ASYNC_EDEADLOCK. */
int async__wait(async_future *future, int64_t limit, bool may_fail);

/*
 * Releases a holder's reference to a future that nothing is going to wait for. If it was the only
 * handle of a loan, this first cancels the future and waits for it. `future` may be NULL.
 */
void async__end_loan(async_future *future);
/* The same for a program's array of futures. */
void async__end_loans(const void *futures, size_t count);

/*
 * Whether `thread` may run another call on its stack while it waits. It may not in the child of a
 * fork(2), when it is ending, when half its stack is used, or after a stop.
 */
static inline bool may_run_calls(const struct executor_thread *thread)
{
    return async__self.thread == thread && thread->serving &&
           (const char *)__builtin_frame_address(0) > thread->stack_floor &&
           !(atomic_load(&thread->executor->gate) & GATE_STOPPED);
}

/* Runs a call on this stack if it is still queued in this thread's own plain pool. */
void async__run_if_queued_here(async_future *task);

/* A wait for a future that may block several times. */
struct long_wait {
    async_future *future;
    int64_t start, deadline;
    bool may_fail;
};

/* Blocks once, at most `until`, which gives ASYNC_ETIMEOUT. Otherwise returns as async__wait. */
int async__wait_blocking(const struct long_wait *wait, int64_t until);

#endif
