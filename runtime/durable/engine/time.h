/* The engine keeps time as the stores do, in microseconds. */
#ifndef ASYNCGEN_DURABLE_ENGINE_TIME_H
#define ASYNCGEN_DURABLE_ENGINE_TIME_H

#include "os/clamp.h"
#include "os/micros.h"
#include "store/call.h"

/*
 * How long to wait before another turn, if the last one left undone something that was due. Another
 * worker may have had it locked.
 */
#define OVERDUE_INTERVAL (10 * MILLISECOND)

/* Rounded up, so that nothing happens early. */
static inline int64_t micros_of(async_duration duration)
{
    return duration.ns == INT64_MAX ? STORE_NEVER : duration.ns / 1000 + (duration.ns % 1000 > 0);
}

static inline int64_t time_add(int64_t time, int64_t span)
{
    return span > STORE_NEVER - time ? STORE_NEVER : time + span;
}

#endif
