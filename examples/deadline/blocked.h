#ifndef BLOCKED_H
#define BLOCKED_H

#include <asyncgen/async.h>

/* The monotonic clock, in milliseconds. */
double now_ms(void);

/*
 * Each of these blocks until it is asked to stop, and returns now_ms() of when it stopped. It fails
 * if it ends for any other reason.
 */
ASYNC_BEGIN("blocked")
double read_socket(int descriptor);
double fetch(const char *url);
double run_query(const char *sql);
ASYNC_END

#endif
