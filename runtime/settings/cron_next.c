/*
 * The instants at which a cron expression fires in the process's time zone.
 *
 * The calendar finds the next wall-clock time that matches. If the zone's offset from UTC changes
 * before then, the search starts again from that change. The C library can only say what the offset
 * is at an instant, so a change is found by bisection. No zone changes twice within a day.
 */
#include "calendar.h"

#include <time.h>

static const int64_t earliest = INT64_C(-62135596800); /* the start of the year 1 */
static const int64_t latest = INT64_C(253402300799);   /* the end of the year 9999 */
static const uint64_t every_hour = (UINT64_C(1) << 24) - 1;

static int64_t offset_at(int64_t instant)
{
    struct tm local;
    return localtime_r(&(time_t){(time_t)instant}, &local) ? local.tm_gmtoff : 0;
}

/* The instant at which the offset changes, given that it differs at `before` and `after`. */
static int64_t change_between(int64_t before, int64_t after)
{
    int64_t offset = offset_at(before);
    while (after - before > 1) {
        int64_t middle = before + (after - before) / 2;
        if (offset_at(middle) == offset)
            before = middle;
        else
            after = middle;
    }
    return after;
}

/* The first instant, from `instant` on, at which the wall clock shows a time for the first time. */
static int64_t skip_repeated_times(int64_t instant)
{
    int64_t yesterday = instant - SECONDS_A_DAY;
    int64_t set_back = offset_at(yesterday) - offset_at(instant);
    if (set_back <= 0)
        return instant;
    int64_t end = change_between(yesterday, instant) + set_back;
    return end > instant ? end : instant;
}

int64_t async__cron_next(const struct cron *cron, int64_t after)
{
    if (after >= latest)
        return INT64_MAX;
    tzset();
    /* Nothing fires after `after` and up to `passed`. */
    int64_t passed = after < earliest ? earliest : after;
    for (;;) {
        if (cron->hours != every_hour)
            passed = skip_repeated_times(passed + 1) - 1;
        int64_t offset = offset_at(passed + 1), offset_before = offset_at(passed);
        /* If the clock has just jumped forward, the times that it skipped are due now. */
        int64_t from = passed + 1 + (offset_before < offset ? offset_before : offset);
        int64_t wall = async__calendar_next(cron, from);
        if (wall == INT64_MAX || wall - offset > latest)
            return INT64_MAX;
        int64_t due = wall - offset;
        if (due <= passed + 1)
            return passed + 1;

        int64_t horizon = due < passed + SECONDS_A_DAY ? due : passed + SECONDS_A_DAY;
        if (offset_at(horizon) != offset)
            passed = change_between(passed + 1, horizon) - 1;
        else if (horizon == due)
            return due;
        else if (due - horizon > INT64_C(2) * SECONDS_A_DAY)
            passed = due - INT64_C(2) * SECONDS_A_DAY; /* no change moves a firing by this much */
        else
            passed = horizon - 1;
    }
}
