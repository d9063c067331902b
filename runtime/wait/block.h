/*
 * Blocking a thread so that no pool starves itself. While it is blocked, the thread shows others
 * what it waits for, and now and then looks at what it needs (search.h). It then lends its place
 * (lend.h), fires due links that it needs, finds that it can never go on, or reports a stall
 * (stall.h). Nothing here is shared by the whole process.
 */
#ifndef ASYNCGEN_WAIT_BLOCK_H
#define ASYNCGEN_WAIT_BLOCK_H

#include "wait/waiter.h"

enum wait_end {
    WAIT_GOES_ON, /* the time to block is up */
    WAIT_WOKEN,
    WAIT_DEADLOCKED,
    WAIT_OVERFLOWS /* only for room: queue the call past capacity, or it might never get in */
};

/*
 * Blocks until SLEEPER_WOKEN is raised, or at most `until`. The waiter must already be linked to
 * its future, or be in line for room.
 */
enum wait_end async__block(struct waiter *waiter, int64_t until);
/*
 * A waiting body may need a queued call that nobody told it of, and would find that only on its own
 * timer. This has each of the executor's look now. Returns whether there were any.
 */
bool async__prompt_waiters(async_executor *executor);

#endif
