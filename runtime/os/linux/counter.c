#include "os/counter.h"

#include "os/clock.h"
#include "os/park.h"

#include <errno.h>

void async__counter_bump(_Atomic uint32_t *counter)
{
    int saved_errno = errno;
    atomic_fetch_add(counter, 1);
    async__unpark(counter);
    errno = saved_errno;
}

/* Waking a futex is one system call, which a signal handler may make. */
void async__counter_bump_in_handler(_Atomic uint32_t *counter)
{
    async__counter_bump(counter);
}

void async__counter_wait(_Atomic uint32_t *counter, uint32_t seen, int64_t deadline)
{
    int saved_errno = errno;
    while (atomic_load(counter) == seen && clock_now() < deadline)
        async__park(counter, seen, deadline);
    errno = saved_errno;
}
