/*
 * A waiting body lends its place in its pool. A spare thread borrows the place, runs the calls that
 * the waiter needs one after another, and returns it when there are no more.
 *
 * A place holds one running body, so a thread normally has one borrower. It gets another, after a
 * delay, only while none of those that it has is using the place for the current wait: each is
 * stalled on a promise, or is running a call that the waiter has given up on. A thread takes no new
 * call until all its borrowers have returned, so calls from outside never exceed the pool's size.
 *
 * The lender's wait slot guards a loan. A borrower looks for a next call and returns the place in
 * one step under that lock, and then wakes the waiter. So either it sees the waiter's latest needs,
 * or the waiter looks again and finds the place free. tests/model/lend.pml checks this.
 */
#ifndef ASYNCGEN_WAIT_LEND_H
#define ASYNCGEN_WAIT_LEND_H

#include "wait/search.h"

/* Bits of a lending's event. */
enum {
    LOAN_GRANTED = 1,
    LOAN_RETURNED = 2,
    LOAN_CANCELLED = 4 /* for the pool, to dismiss a spare that is waiting for a loan */
};

/* A call that a borrower is to run. */
struct pick {
    async_future *task; /* with a reference, or NULL */
    bool dequeued;      /* otherwise it is still in the queue */
};

/* Each thread of a pool has one. Start it zeroed, but for `thread`. */
struct lending {
    const struct executor_thread *thread;
    struct event event;
    bool has_lent; /* since it last waited for its borrowers; only this thread uses it */
    /* Guarded by this thread's wait slot. */
    struct lending *borrowers;
    struct fifo_cursor cursor; /* how far it has searched for its descendants */

    /* While it is a borrower. These are written under the lender's wait slot. */
    _Atomic(struct executor_thread *) lender;
    struct pick first;
    struct lending *next;
    const async_future *call; /* that it took last; only to be compared */
    int64_t taken_in;         /* the start of the lender's wait in which it did so */
    atomic_bool stalled;
};

enum place_state {
    PLACE_IN_USE,
    PLACE_UNWANTED, /* no queued call needs it */
    PLACE_TIED_UP,  /* a call needs it, but it has a borrower that is not using it */
    PLACE_WANTED    /* a call needs it, but an idle thread is coming, or no spare could be had */
};

/*
 * For the waiter: lends the place if it is free and wanted, or with `again`, if it is tied up.
 * `desperate` allows it to fail a call that has no hope of a thread. Sets `*borrowers` to how many
 * it has.
 */
enum place_state async__lend(struct waiter *waiter, bool again, bool desperate, size_t *borrowers);
/*
 * For a wait for room in another pool: whether this body has made many calls, of which some are
 * still queued there. A thread of that pool that is waiting for this one then lends its place to
 * them.
 */
bool async__is_flooding(const struct waiter *waiter);
/* Says whether this thread, if it is a borrower, is leaving its borrowed place unused. */
void async__loan_set_stalled(struct executor_thread *thread, bool stalled);
/*
 * For a borrower: the next call, claimed with STARTED. If there is none, or without `willing` after
 * the first, it returns the place and gives NULL.
 */
async_future *async__loan_next(struct executor_thread *thread, bool willing);
/* Between calls, for a thread that `has_lent`. */
void async__await_borrowers(struct executor_thread *thread);

#endif
