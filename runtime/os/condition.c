#include "os/condition.h"

#include "os/uncancellable.h"

#include <errno.h>

#ifdef __APPLE__
/* macOS cannot choose a condition variable's clock, but it can wait for a span of time. */
bool async__condition_init(pthread_cond_t *condition)
{
    return pthread_cond_init(condition, NULL) == 0;
}

static int wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline)
{
    int64_t left = clock_earlier(deadline - clock_now(), 3600 * SECOND);
    struct timespec span = clock_timespec(clock_later(left, 1));
    int error = pthread_cond_timedwait_relative_np(condition, lock, &span);
    return clock_now() < deadline ? 0 : error;
}
#else
bool async__condition_init(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;
    if (pthread_condattr_init(&attributes) != 0)
        return false;
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    int error = pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
    return error == 0;
}

static int wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline)
{
    struct timespec until = clock_timespec(deadline);
    return pthread_cond_timedwait(condition, lock, &until);
}
#endif

bool async__condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline)
{
    UNCANCELLABLE;
    int error = deadline == NEVER ? pthread_cond_wait(condition, lock)
                                  : wait_until(condition, lock, deadline);
    return error != ETIMEDOUT;
}
