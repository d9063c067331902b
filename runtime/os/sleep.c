#include "os/sleep.h"

#include "os/park.h"

#include <errno.h>

#define ASLEEP (UINT32_C(1) << 31)

void async__event_raise(struct event *event, uint32_t bits)
{
    /* A wake that arrives after the event is gone is at worst spurious for the next occupant. */
    if (atomic_fetch_or(&event->bits, bits) == ASLEEP)
        async__unpark(&event->bits);
}

uint32_t async__event_bits(struct event *event)
{
    return atomic_load(&event->bits) & ~ASLEEP;
}

void async__event_clear(struct event *event, uint32_t bits)
{
    atomic_fetch_and(&event->bits, ~(bits | ASLEEP));
}

uint32_t async__event_wait(struct event *event, int64_t deadline)
{
    uint32_t bits = atomic_fetch_or(&event->bits, ASLEEP) & ~ASLEEP;
    if (bits)
        return bits;

    int saved_errno = errno;
    bool expired = deadline != NEVER && clock_now() >= deadline;
    while (!bits && !expired) {
        expired = !async__park(&event->bits, ASLEEP, deadline);
        bits = async__event_bits(event);
    }
    errno = saved_errno;
    return bits;
}
