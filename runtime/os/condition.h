/* Condition variables whose deadlines go by the monotonic clock. */
#ifndef ASYNCGEN_OS_CONDITION_H
#define ASYNCGEN_OS_CONDITION_H

#include "os/clock.h"

#include <pthread.h>
#include <stdbool.h>

/* It fails only where the C library allocates one, as FreeBSD's does. */
bool async__condition_init(pthread_cond_t *condition);
/* Returns false at the deadline. */
bool async__condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline);

#endif
