/*
 * The `block` policy: waiting for room in a queue.
 *
 * An executor's own thread cannot simply wait, since it may be the only one that could make room.
 * If the executor has one thread, the call is queued past capacity. Otherwise each body has an
 * overdraft: it may queue as many calls past capacity as the capacity itself, but at least 16 and
 * at most 256. That is enough for a crawler or a recursion. After that the body waits, and lends
 * its place to the calls that it has queued. It gets a new overdraft only if lending cannot make
 * room.
 */
#ifndef ASYNCGEN_SUBMIT_ROOM_H
#define ASYNCGEN_SUBMIT_ROOM_H

#include "executor/executor.h"

/* A task that has found no room. */
struct admission {
    async_executor *executor;
    async_future *task;
    /* Tries again, and returns as an executor's `offer`. */
    int (*attempt)(const struct admission *admission, bool force);
    bool for_later; /* it is delayed, held back or a stage, and `attempt` does not queue it */
    /*
     * For discard-oldest: fails the oldest call in the line that the task would join. May be NULL.
     */
    bool (*discard_ahead)(async_future *task);
};

/* Whether this thread may queue the task past capacity without waiting. If so, it is counted. */
bool async__may_overdraw(const struct admission *admission);
/* Returns as `attempt` does, with ASYNC_EREJECTED if there is still no room after `limit`. */
int async__wait_for_room(const struct admission *admission, int64_t limit);

#endif
