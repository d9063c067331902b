/*
 * Following a cron expression by the system's date, which may be stepped while a timer sleeps.
 *
 * Timers go by a clock that neither steps nor counts a suspend, so one that waits for a date wakes
 * every second to read it again. A firing that a step or a suspend has passed happens once, at
 * once, and the next is counted from then. A step backwards repeats no firing, unless it is so
 * large that the earlier date must have been wrong.
 */
#ifndef ASYNCGEN_TIME_CALENDAR_H
#define ASYNCGEN_TIME_CALENDAR_H

#include "settings/cron.h"

struct calendar {
    struct cron cron;
    bool suspended;
    unsigned epoch;     /* of the timeline, when `due` was found */
    int64_t after, due; /* in seconds since 1970 */
};

/* These share one lock. Each takes effect from now. */
/* Follows `cron`, or with NULL never fires. Returns whether that is a change. */
bool async__calendar_set(struct calendar *calendar, const struct cron *cron);
/* Moves on from a firing that has happened. */
void async__calendar_advance(struct calendar *calendar);
/* How long to sleep before asking again; 0 if it is due. */
int64_t async__calendar_wait(struct calendar *calendar);

#endif
