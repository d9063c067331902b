#include "governed.impl.h"

#include "../native/peer.h"

#include <errno.h>

void note_plainly(long value)
{
    tally(value);
}

void note_by_key(long key, long value)
{
    (void)key;
    tally(value);
}

void note_by_name(const char *name, long value)
{
    (void)name;
    tally(value);
}

void note_by_priority(int priority, long value)
{
    (void)priority;
    tally(value);
}

void note_on_retry(long left, long right)
{
    if (async_attempt() == 1)
        async_fail(ECONNREFUSED, "cannot deliver %ld", left - right);
    else
        tally(left - right);
}

void occupy(void *barrier)
{
    pthread_barrier_wait(barrier);
    pthread_barrier_wait(barrier);
}
