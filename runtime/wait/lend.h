/*
 * A waiting body lends its place in its pool. A spare thread borrows the place, runs the calls that
 * the waiter needs one after another, and returns it when there are no more.
 *
 * A place holds one running body, so a thread normally has one borrower. It gets another only while
 * none of its borrowers is using the place for the current wait. A borrower is not using it if it
 * is stalled on a promise, if the waiter has given up on its call, or if it has long been running a
 * call that the waiter may not need. Each further loan comes after a delay, which grows quickly
 * with the number of borrowers.
 *
 * When a body's wait ends it goes on at once, even if a borrower is still running. If that
 * borrower's call was only a guess at what the waiter needed, the pool counts the borrower as
 * surplus. While the surplus is large, further guesses are delayed. When a thread's own call has
 * ended, it waits for its borrowers before it takes another call.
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
    LOAN_CHANGED = 2,  /* a borrower has returned the place, or has stalled or gone on */
    LOAN_CANCELLED = 4 /* for the pool, to dismiss a spare that is waiting for a loan */
};

/* What a borrower is doing with the place. */
enum use {
    USE_RUNNING,
    USE_STALLED, /* it waits for something that its own loans cannot bring about */
    USE_MEETING  /* it waits at a countdown that only calls other than its own can settle */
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
    /* Only this thread uses these. */
    bool has_lent;       /* it may still have borrowers */
    size_t search_steps; /* that its longest search may take */
    int64_t look_due;    /* when a wait that ran out of time would have looked next, or 0 */
    /* Guarded by this thread's wait slot. */
    int64_t tied_up_since; /* or 0 */
    int64_t tied_up_for;   /* before that, since a borrower last took a call */
    struct lending *borrowers;
    struct fifo_cursor cursor; /* how far it has searched for its descendants */

    /* While it is a borrower. These are written under the lender's wait slot. */
    _Atomic(struct executor_thread *) lender;
    unsigned depth; /* how many loans lie between it and a worker */
    struct pick first;
    struct lending *next;
    const async_future *call; /* that it took last; only to be compared */
    int64_t taken_in;         /* the start of the lender's wait in which it did so */
    uint64_t overtaken; /* the calls before this position in the FIFO may have been ahead of it */
    bool guessed;       /* nobody awaited it, but it descends from the waiter */
    bool left_behind;   /* the lender has gone on to another call */
    bool surplus;       /* the pool counts it as such */
    int64_t trusted_until; /* after this, a call that may not be needed stops counting as a use */
    _Atomic enum use use;
};

enum place_state {
    PLACE_IN_USE,
    PLACE_UNWANTED,    /* no queued call needs it */
    PLACE_TIED_UP,     /* a call needs it, but it has a borrower that is not using it */
    PLACE_WANTED,      /* a call needs it, but an idle thread is on its way */
    PLACE_LACKS_THREAD /* a call needs it, but no spare could be started */
};

/*
 * The waiter calls this. If a queued call needs the place, it lends the place, at once if that is
 * free and otherwise after a delay. It sets `*again_at` to the end of that delay, or NEVER. With
 * `desperate`, it fails the call if no thread can be started and all the pool's threads are
 * waiting.
 */
enum place_state async__lend(struct waiter *waiter, bool desperate, int64_t *again_at);
/* For the waiter, when it stops blocking. */
void async__lend_no_more(struct executor_thread *thread);
/*
 * For a wait for room in another pool: whether this body has made many calls, of which some are
 * still queued there. A thread of that pool that is waiting for this one then lends its place to
 * them.
 */
bool async__is_flooding(const struct waiter *waiter);
/* Tells the lender, if this thread has one, what it is doing with the place. */
void async__loan_set_use(struct executor_thread *thread, enum use use);
/*
 * Gives a borrower its next call, claimed with STARTED. If there is none, the borrower returns the
 * place and the result is NULL. If `willing` is false, it gets only the call that was picked when
 * the loan was granted.
 */
async_future *async__loan_next(struct executor_thread *thread, bool willing);
/*
 * A thread that `has_lent` calls this between calls. It blocks until every borrower has returned
 * the place, and then returns true.
 *
 * With `may_go_on` it can also return false. The borrowers may then be waiting for an older call
 * that is still queued, and that would have started first but for the loan. The thread must run the
 * oldest queued call, and then call this again.
 */
bool async__await_borrowers(struct executor_thread *thread, bool may_go_on);
/* Whether a borrower is running a call in this thread's place. */
bool async__place_is_taken(struct executor_thread *thread);

#endif
