/*
 * Finding out, for a drain, whether an executor can still make progress by itself.
 *
 * A call is held up if it is a straggler (executor/stragglers.h), or if it is waiting, with no time
 * limit, for a future that cannot settle before a straggler or a listed adopter (task/adopters.h)
 * has. A call that is still running on an executor that the program had stopped counts as a
 * straggler once the drain has left it. A thread whose own call has ended, and which is only
 * waiting for the borrowers of its place, is as busy as they are.
 *
 * If adopters hold up an executor, a call that is queued there, or is waiting for room there,
 * cannot start before an adopter has settled either. A wait for such a call is judged by the last
 * look at that executor, which may be out of date. So a drain acts only after a round in which it
 * has looked at every executor.
 *
 * The waits are listed under the executor's lock and followed without it. That is safe, because a
 * thread is still waiting for as long as the future that it waits for is pending.
 */
#ifndef ASYNCGEN_HOLDUPS_H
#define ASYNCGEN_HOLDUPS_H

#include "executor/executor.h"

struct holdups {
    enum holdup {
        NOT_HELD_UP,   /* it has no call in progress, or one that may end by itself */
        BY_STRAGGLERS, /* every call in progress is held up by stragglers */
        BY_ADOPTERS    /* every one is held up, and some may go on once an adopter is failed */
    } cause;
    /* The rest is set only if it is held up. */
    size_t threads;         /* of its own, that are running those calls */
    uint64_t activity;      /* the executor's, at the time */
    bool has_other_threads; /* that have yet to end, and could */
    bool has_queued, has_delayed;
    bool has_line; /* a submitter is waiting for room */
};

/*
 * Calls that were cancelled before `cutoff` count as stragglers. The caller must hold no lock. This
 * may run user code, as releasing any future may. With too little memory the answer is NOT_HELD_UP.
 */
struct holdups async__holdups_of(async_executor *executor, int64_t cutoff);

#endif
