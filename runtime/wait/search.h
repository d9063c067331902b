/*
 * Finding out what one waiter needs. The search starts at the awaited future and follows:
 *
 *   a stage, combinator or returned future    to its pending inputs
 *   a scope                                   to its members
 *   a call that a policy holds back           to the calls that have its key or its limit
 *   a running call whose thread is blocked    to what that thread waits for
 *   a forwarded call                          to the task that carries it
 *   a stored call that is running here        to that run, or to the run that has its key
 *   any other stored call                     to what a few of its executor's threads wait for
 *   a call in an ordered executor's queue     to what that executor's thread waits for
 *   a call, or room, in another pool's queue  to what a few of that pool's threads wait for
 *   room in another executor's queue          to the calls that its policies hold back
 *
 * It holds one lock or pin at a time, so it does not see a single moment. It can still prove a
 * deadlock, because whatever depends on the searching thread cannot move while that thread waits.
 */
#ifndef ASYNCGEN_WAIT_SEARCH_H
#define ASYNCGEN_WAIT_SEARCH_H

#include "os/table.h"
#include "wait/waiter.h"

enum {
    USUAL_NEEDS = 8,
    MAX_OTHERS = 16,
    MAX_SUSPECTS = 4
};

/* Where the wait is held up, in case it has to be reported as a stall. */
struct suspect {
    async_executor *executor; /* with a reference */
    const struct async_function *function;
    origin_id origin;
    bool running; /* the call is running there; otherwise it is queued */
};

struct needs {
    /*
     * Calls of the waiter's own pool, each with a reference, or NULL once a borrower has taken it.
     * Those in `later` were waiting for inputs or timers, and come after the calls that they need.
     */
    struct array queued, later;
    size_t next_queued, next_later; /* those before these are done with */
    struct array running;           /* calls on the pool's threads; only to be compared */

    bool complete;  /* the search did not run out of steps or memory */
    bool promise;   /* it needs a promise, which any of its descendants may settle */
    bool countdown; /* that promise is a countdown */
    bool race;      /* it may need only one of the calls that were found */
    bool scope;     /* it needs a scope, which may gain members */
    bool room;      /* it needs a call whose thread is waiting for room */
    /* For a wait for room: a thread that could make it is waiting for this one in turn. */
    bool cycle;
    bool cycle_cannot_lend; /* and that thread cannot make room by lending its place, either */
    bool deadlocked;        /* the wait can never end, and no other wait is more fit to fail */
    /* Other threads on the way whose descendants are needed too, to settle their promises or to
     * make room for them. */
    struct ancestor others[MAX_OTHERS];
    size_t other_count;
    bool others_need_room;
    struct fifo_cursor others_cursor;

    /* A cancelled observer that is queued behind the waiter itself, with a reference; or NULL. No
     * cancel can drop it, so the waiter runs it. */
    async_future *observer;

    struct suspect suspects[MAX_SUSPECTS];
    size_t suspect_count;
    /* The arrays start out here, so that the usual search needs no memory. */
    async_future *buffers[3][USUAL_NEEDS];
};

enum search_option {
    SEARCH_OTHER_POOLS = 1,     /* also follow the threads of other pools, and their held calls */
    SEARCH_MARKS_NEEDED = 2,    /* set NEEDED in each node, for the sake of due links */
    SEARCH_HELD_DESCENDANTS = 4 /* for a promise, also follow the waiter's held descendants */
};

/* Fills `needs`, looking at no more than `steps` inputs and threads. */
void async__search(struct waiter *waiter, struct needs *needs, size_t steps, unsigned options);
/* This may run user code, as releasing any future may. */
void async__needs_release(struct needs *needs);

/*
 * For a thread that is not waiting: whether `future` cannot settle before one of the pending
 * futures that `is_stuck` picks has. False if memory or steps run out. This may run user code too.
 */
bool async__search_is_stuck(async_future *future, size_t steps,
                            bool (*is_stuck)(async_future *future, const void *context),
                            const void *context);

#endif
