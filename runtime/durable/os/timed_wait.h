/* Condition variables that go by the monotonic clock. */
#ifndef ASYNCGEN_DURABLE_OS_TIMED_WAIT_H
#define ASYNCGEN_DURABLE_OS_TIMED_WAIT_H

#include <pthread.h>
#include <stdint.h>

void async__timed_wait_init(pthread_cond_t *condition);
/*
 * Waits until time_now() reaches `until`. It may return early, and never waits over LONGEST_WAIT.
 */
void async__timed_wait(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t until);

#endif
