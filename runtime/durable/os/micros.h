/* The clocks, in microseconds. */
#ifndef ASYNCGEN_DURABLE_OS_MICROS_H
#define ASYNCGEN_DURABLE_OS_MICROS_H

#include <stdint.h>
#include <time.h>

#define MILLISECOND INT64_C(1000)
#define SECOND INT64_C(1000000)

static inline int64_t read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * SECOND + time.tv_nsec / 1000;
}

/* By the monotonic clock. */
static inline int64_t time_now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

/* Since 1970, by this machine's clock. */
static inline int64_t date_now(void)
{
    return read_clock(CLOCK_REALTIME);
}

/* No single wait is longer than this, so that it fits a 32-bit time_t. The caller waits again. */
#define LONGEST_WAIT (3600 * SECOND)

static inline struct timespec timespec_of(int64_t time)
{
    return (struct timespec){.tv_sec = (time_t)(time / SECOND),
                             .tv_nsec = (long)(time % SECOND * 1000)};
}

#endif
