/* A race between a future and the timer. */
#ifndef ASYNCGEN_TIME_TIMEOUT_H
#define ASYNCGEN_TIME_TIMEOUT_H

#include "future/future.h"

/* Consumes `input`. `fallback` is NULL, or the value to succeed with when the time is up. */
async_future *async__timeout(async_future *input, int64_t limit, const void *fallback,
                             async__type type);

/* The nearest deadline of the timeouts that would cancel this running call, or NEVER. That
 * includes the `timeout` setting of its function, and of the calls that returned its future. */
int64_t async__timeout_deadline(async_future *call);

#endif
