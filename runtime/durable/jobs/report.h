/* Messages on standard error. They are safe for a terminal, whatever their arguments hold. */
#ifndef ASYNCGEN_DURABLE_JOBS_REPORT_H
#define ASYNCGEN_DURABLE_JOBS_REPORT_H

#include <asyncgen/base.h>

enum {
    EXIT_USAGE = 2
};

/* These return false, for their callers to return. The second also points to --help. */
bool report_error(const char *format, ...) ASYNC_PRINTF(1, 2);
bool report_usage(const char *format, ...) ASYNC_PRINTF(1, 2);

/*
 * What a message may quote of the user's text. A store's address that was mistyped, or put in the
 * wrong place, could be in any argument, so text that may hold a password is replaced.
 */
const char *quotable(const char *text);

/* Returns what an allocation returned. If that is NULL, it says so and exits. */
void *allocated(void *memory);

#endif
