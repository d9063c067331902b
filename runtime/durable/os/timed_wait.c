#include "os/timed_wait.h"

#include "os/clamp.h"
#include "os/micros.h"

/* macOS cannot choose a condition variable's clock, but it can wait for a span of time. */
#ifdef __APPLE__
void async__timed_wait_init(pthread_cond_t *condition)
{
    pthread_cond_init(condition, NULL);
}

void async__timed_wait(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t until)
{
    struct timespec span = timespec_of(least(most(until - time_now(), 1), LONGEST_WAIT));
    pthread_cond_timedwait_relative_np(condition, lock, &span);
}
#else
void async__timed_wait_init(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

void async__timed_wait(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t until)
{
    struct timespec time = timespec_of(least(until, time_now() + LONGEST_WAIT));
    pthread_cond_timedwait(condition, lock, &time);
}
#endif
