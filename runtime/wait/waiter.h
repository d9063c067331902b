/* A thread that is blocked in the runtime, either for a future or for room in a queue. */
#ifndef ASYNCGEN_WAIT_WAITER_H
#define ASYNCGEN_WAIT_WAITER_H

#include "executor/ancestry.h"

struct waiter {
    /* The caller of async__block sets these. */
    struct sleeper sleeper;  /* link.input is the awaited future, or NULL */
    async_executor *room;    /* or NULL */
    const char *submitting;  /* with `room`, the function that it is calling */
    int64_t start, deadline; /* of the whole wait, which may block more than once */
    bool may_fail;           /* with ASYNC_EDEADLOCK */
    bool ends_loan;          /* so it fails only if no other wait on the cycle can */
    bool time_makes_room;    /* delayed calls have used up the memory that it needs */

    /* These do not change while other threads can see the waiter. */
    async_executor *pool;     /* the pool in which it has a place to lend, or NULL */
    bool keeps_order;         /* it is the thread of an ordered executor */
    struct ancestor ancestor; /* selects its descendants; `thread` is NULL if it has none */
    uint64_t first_position;  /* in the pool's FIFO, at which one of them could be */

    /* As its last look found. */
    atomic_bool awaits_promise, place_is_tied_up;
    atomic_bool seeks_descendants; /* the queue is worth searching for them */
    bool checks_for_stall;         /* during the current look */
    /* Guarded by its thread's wait slot. */
    struct needs *needs; /* or NULL */
    bool call_taken;     /* a borrower has taken a call since the last search */
};

#endif
