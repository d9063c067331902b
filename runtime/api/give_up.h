/*
 * What a drain does not wait for without limit: calls that were cancelled and have not returned,
 * and calls whose returned futures stay pending. `start` is when the drain began.
 */
#ifndef ASYNCGEN_GIVE_UP_H
#define ASYNCGEN_GIVE_UP_H

#include "api/holdups.h"

#define CANCELLED_GRACE (3 * SECOND)
#define RETURNED_FUTURE_GRACE (5 * SECOND)

/* Calls that were cancelled before this have had their time. */
int64_t async__straggler_cutoff(int64_t start);
/* Says on stderr which calls those are, unless that has been said. */
void async__name_stragglers(int64_t start);
/*
 * For an executor whose threads are all held up by such calls. Adds a thread for the calls that are
 * queued or are waiting for room. If it may not, it fails those calls.
 */
void async__relieve_queue(async_executor *executor, int64_t start);
/* Takes back any threads that this has added. */
void async__end_relief(async_executor *executor);

/* With every executor at rest: fails the calls whose returned futures are overdue. Returns how
 * many. */
size_t async__fail_overdue_adopters(int64_t start);

#endif
