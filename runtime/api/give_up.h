/*
 * What a drain does not wait for without limit: calls that were cancelled and have not returned,
 * and calls whose returned futures stay pending. `start` is when the drain began.
 */
#ifndef ASYNCGEN_GIVE_UP_H
#define ASYNCGEN_GIVE_UP_H

#include "executor/executor.h"

#define CANCELLED_GRACE (3 * SECOND)
#define RETURNED_FUTURE_GRACE (5 * SECOND)

/*
 * Needs the executor's lock. If every call that it is running has been cancelled for too long, or
 * is waiting for such a call, returns how many of its threads they hold. Otherwise returns -1.
 */
ptrdiff_t async__threads_held_by_stragglers(async_executor *executor, int64_t start);
/* Says on stderr which calls those are, unless that has been said. */
void async__name_stragglers(int64_t start);
/* Has the calls that are queued behind them run, or else fails those calls. */
void async__relieve_queue(async_executor *executor, int64_t start);
/* Takes back any threads that this has added. */
void async__end_relief(async_executor *executor);

/* With every executor at rest: fails the calls whose returned futures are overdue. Returns how
 * many. */
size_t async__fail_overdue_adopters(int64_t start);

#endif
