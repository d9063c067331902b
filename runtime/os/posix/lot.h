/* What the rest of this back end needs of the list of parked threads, besides os/park.h. */
#ifndef ASYNCGEN_OS_POSIX_LOT_H
#define ASYNCGEN_OS_POSIX_LOT_H

#include "os/park.h"

/*
 * As async__park, but the thread sleeps by calling `sleep`. async__unpark does not end that, so
 * whoever changes the word must also wake the thread in some other way.
 */
void async__park_in(void (*sleep)(int64_t deadline), _Atomic uint32_t *word, uint32_t expected,
                    int64_t deadline);
/* The deadline of the thread with this id if it is parked and has not been woken; otherwise 0. */
int64_t async__parked_until(int thread);

#endif
