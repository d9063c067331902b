/*
 * One thread keeps the deadlines of every executor. The thread runs no user code, unless
 * there is no memory or no other thread to do it with.
 */
#ifndef ASYNCGEN_TIME_TIMER_H
#define ASYNCGEN_TIME_TIMER_H

#include "future/future.h"
#include "os/timeline.h"

struct timer;

struct timer_kind {
    /* On the timer thread, with no lock held. */
    void (*expire)(struct timer *timer);
    /* Called in its place by async__timers_revoke. */
    void (*revoke)(struct timer *timer, int code);
    bool ignores_test_clock; /* its deadline is on the monotonic clock, not on the timeline */
};

/* Whoever removes an armed timer, by expiry, disarming or revoking, owns what it held. */
struct timer {
    size_t place; /* in its heap, from 1; 0 when not armed */
    const struct timer_kind *kind;
    int64_t deadline;
    struct timer *next; /* while being revoked */
};

/* Returns 0, ASYNC_ENOMEM, ASYNC_ENOTHREAD or ASYNC_ESHUTDOWN. Equal deadlines expire in turn. */
int async__timer_arm(struct timer *timer);
/* False if it was not armed. */
bool async__timer_disarm(struct timer *timer);
/* Removes each timer that `chosen`, called under the lock, picks. Returns how many. */
size_t async__timers_revoke(bool (*chosen)(const struct timer *timer, const void *context),
                            const void *context, int code);
/* Shows each armed timer to `visit`, under the lock. */
void async__timers_visit(void (*visit)(const struct timer *timer, void *context), void *context);
/* Makes the timers that `chosen` picks expire now, and has the thread read the timeline afresh.
 * `chosen` may be NULL. */
void async__timers_hasten(bool (*chosen)(const struct timer *timer));
/* The next deadline on the timeline, or NEVER. It is 0 while any timer is expiring. */
int64_t async__timers_next(void);

/* Closing revokes every timer with ASYNC_ESHUTDOWN, refuses more, and joins the thread. */
void async__timers_set_closed(bool closed);
/* Pausing joins the thread, and leaves the timers armed. If it cannot start again, they are
 * revoked. */
void async__timers_set_paused(bool paused);
/* From now on the thread ends whenever no timer is armed. */
void async__timers_orphan(void);
void async__timers_forget(void);

#endif
