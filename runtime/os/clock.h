/* Monotonic time in nanoseconds. */
#ifndef ASYNCGEN_OS_CLOCK_H
#define ASYNCGEN_OS_CLOCK_H

#include "os/uncancellable.h"

#include <stdint.h>
#include <time.h>

#define NEVER INT64_MAX
#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)

static inline int64_t clock_read(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

static inline int64_t clock_now(void)
{
    return clock_read(CLOCK_MONOTONIC);
}

/* The cheapest clock that keeps within a few milliseconds of the monotonic one. See native/. */
extern const clockid_t async__rough_clock __attribute__((visibility("hidden")));

static inline int64_t clock_roughly(void)
{
    return clock_read(async__rough_clock);
}

static inline int64_t clock_add(int64_t time, int64_t span)
{
    return span > NEVER - time ? NEVER : time + span;
}

static inline int64_t clock_after(int64_t span)
{
    return span == NEVER ? NEVER : clock_add(clock_now(), span > 0 ? span : 0);
}

static inline int64_t clock_earlier(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t clock_later(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* A time_t of 32 bits stops at 68 years, which the monotonic clock never reaches. */
static inline struct timespec clock_timespec(int64_t time)
{
    int64_t latest = sizeof(time_t) < sizeof(int64_t) ? INT32_MAX : INT64_MAX;
    return (struct timespec){.tv_sec = (time_t)clock_earlier(time / SECOND, latest),
                             .tv_nsec = (long)(time % SECOND)};
}

/* Sleeps for the span, or until a signal comes. */
static inline void clock_pause(int64_t span)
{
    UNCANCELLABLE;
    struct timespec time = clock_timespec(span);
    nanosleep(&time, NULL);
}

#endif
