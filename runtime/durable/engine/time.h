/* The engine keeps time as the stores do, in microseconds. */
#ifndef ASYNCGEN_DURABLE_ENGINE_TIME_H
#define ASYNCGEN_DURABLE_ENGINE_TIME_H

#include "store/call.h"

#include <pthread.h>
#include <time.h>

#define MILLISECOND INT64_C(1000)
#define SECOND INT64_C(1000000)
/* Between turns for something that the last one left undone, perhaps for another worker's lock. */
#define OVERDUE_INTERVAL (10 * MILLISECOND)

/* By the monotonic clock. */
static inline int64_t time_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * SECOND + time.tv_nsec / 1000;
}

/* Rounded up, so that nothing happens early. */
static inline int64_t micros_of(async_duration duration)
{
    return duration.ns == INT64_MAX ? STORE_NEVER : duration.ns / 1000 + (duration.ns % 1000 > 0);
}

static inline int64_t time_add(int64_t time, int64_t span)
{
    return span > STORE_NEVER - time ? STORE_NEVER : time + span;
}

static inline int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t most(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* No wait is longer than this, so that it fits a time_t of 32 bits. Whoever waits then waits again.
 */
#define LONGEST_WAIT (3600 * SECOND)

static inline struct timespec timespec_of(int64_t time)
{
    return (struct timespec){.tv_sec = time / SECOND, .tv_nsec = time % SECOND * 1000};
}

static inline void condition_init(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

static inline void condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t until)
{
    struct timespec time = timespec_of(least(until, time_now() + LONGEST_WAIT));
    pthread_cond_timedwait(condition, lock, &time);
}

#endif
