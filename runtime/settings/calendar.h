/* Matching a cron expression against the calendar, with no regard to time zones. */
#ifndef ASYNCGEN_SETTINGS_CALENDAR_H
#define ASYNCGEN_SETTINGS_CALENDAR_H

#include "cron.h"

enum {
    SECONDS_A_DAY = 86400
};

/*
 * The first wall-clock time that matches, from `from` on, or INT64_MAX if none ever does. A
 * wall-clock time is counted in seconds from 1970-01-01 00:00:00 on a clock that is never changed.
 */
int64_t async__calendar_next(const struct cron *cron, int64_t from);

#endif
