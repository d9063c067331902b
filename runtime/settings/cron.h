/* Cron expressions, and the times at which they fire. */
#ifndef ASYNCGEN_SETTINGS_CRON_H
#define ASYNCGEN_SETTINGS_CRON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * A parsed expression. It holds no pointer, so it can be copied. Most members are sets, in which
 * bit n stands for the number n.
 */
struct cron {
    uint64_t seconds, minutes, hours, months;
    uint64_t days;             /* of the month */
    uint64_t days_before_last; /* "L" is 0, and "L-3" is 3 */
    uint64_t nearest_weekdays; /* "15W" is 15, and "LW" is 0 */
    uint64_t weekdays[6];      /* Sunday is 0. [0] is for "5L", and [n] for the month's nth week. */
    uint64_t either_day;       /* 1 if a day need match only one of the two day fields */
};

struct cron_error {
    char text[256]; /* the cause, with no place and no newline */
};

/* Returns false, with `error` filled, if the text is not an expression that can ever fire. */
bool async__cron_parse(const char *text, size_t length, struct cron *cron,
                       struct cron_error *error);
bool async__cron_equal(const struct cron *a, const struct cron *b);
/*
 * The first firing strictly after `after`, in the process's time zone, or INT64_MAX if there is
 * none. Both are in seconds since 1970. It is thread-safe.
 */
int64_t async__cron_next(const struct cron *cron, int64_t after);

#endif
