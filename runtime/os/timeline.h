/*
 * The clock that a program's delays, deadlines and schedules go by. It is the monotonic clock,
 * unless a test has frozen it. What the runtime does for its own sake goes by clock.h.
 */
#ifndef ASYNCGEN_OS_TIMELINE_H
#define ASYNCGEN_OS_TIMELINE_H

#include "os/clock.h"

#include <stdbool.h>

int64_t async__timeline_now(void);
/* The date, in nanoseconds since 1970. */
int64_t async__timeline_date(void);
/* When the monotonic clock will reach that time on the timeline; NEVER if it is frozen before it.
 */
int64_t async__timeline_to_clock(int64_t time);
bool async__timeline_is_frozen(void);
/* Whether it is frozen or skipping. Only a timer can then tell when a time has come. */
bool async__timeline_may_jump(void);
/* Changes when a test sets or gives up a date of its own. Such a jump is not a step of the clock.
 */
unsigned async__timeline_epoch(void);

static inline int64_t timeline_after(int64_t span)
{
    return clock_add(async__timeline_now(), span > 0 ? span : 0);
}

/* Only one thread at a time may call these. */
void async__timeline_freeze(int64_t date);
void async__timeline_resume(void);
/* Says that it may be made to jump although it is not frozen. Set this before resuming it. */
void async__timeline_set_skipping(bool skips);
/* Jumps ahead to `time`, if that is later than now. */
void async__timeline_skip_to(int64_t time);
/* Moves the date of a frozen timeline, and nothing else. */
void async__timeline_step_date(int64_t span);

#endif
