/*
 * A signal handler cannot wake a parked thread, but it can ring a bell. So one of the waiters, the
 * listener, sleeps on the bell. The others park on `turn`, which changes whenever the listener has
 * woken. They then look at their counters, and one of them listens next.
 *
 * The listener opens the bell before it reads its counter, and a handler adds to the counter before
 * it looks for the bell. So one of the two sees the other.
 */
#include "os/counter.h"

#include "os/bell.h"
#include "os/clock.h"
#include "os/posix/lot.h"
#include "os/uncancellable.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>

/* How often the listener looks if the process has no descriptors to spare. */
#define POLL_INTERVAL (10 * MILLISECOND)

static struct bell bell;     /* never closed, since a signal handler may be ringing it */
static atomic_bool has_bell; /* only the listener sets it */
static atomic_bool has_listener;
static _Atomic uint32_t turn;

static void wake_the_parked(void)
{
    atomic_fetch_add(&turn, 1);
    async__unpark(&turn);
}

void async__counter_bump_in_handler(_Atomic uint32_t *counter)
{
    int saved_errno = errno;
    atomic_fetch_add(counter, 1);
    if (atomic_load(&has_bell))
        async__bell_ring(bell);
    errno = saved_errno;
}

/* This does not rely on the listener, which may be in a signal handler that has called exit. */
void async__counter_bump(_Atomic uint32_t *counter)
{
    async__counter_bump_in_handler(counter);
    wake_the_parked();
}

static void sleep_on_bell(int64_t deadline)
{
    UNCANCELLABLE;
    if (!atomic_load(&has_bell)) {
        clock_pause(POLL_INTERVAL);
        return;
    }
    int64_t left = clock_later(deadline - clock_now(), 0) / MILLISECOND + 1;
    poll(&(struct pollfd){.fd = bell.descriptor, .events = POLLIN}, 1,
         (int)clock_earlier(left, INT_MAX));
    async__bell_silence(bell);
}

static void listen_once(_Atomic uint32_t *counter, uint32_t seen, uint32_t own_turn,
                        int64_t deadline)
{
    if (!atomic_load(&has_bell))
        atomic_store(&has_bell, async__bell_open(&bell));
    if (atomic_load(counter) == seen)
        async__park_in(sleep_on_bell, &turn, own_turn, deadline);
    atomic_store(&has_listener, false);
    wake_the_parked();
}

void async__counter_wait(_Atomic uint32_t *counter, uint32_t seen, int64_t deadline)
{
    int saved_errno = errno;
    for (;;) {
        uint32_t own_turn = atomic_load(&turn);
        if (atomic_load(counter) != seen || clock_now() >= deadline)
            break;
        if (atomic_exchange(&has_listener, true))
            async__park(&turn, own_turn, deadline);
        else
            listen_once(counter, seen, own_turn, deadline);
    }
    errno = saved_errno;
}

/* A child that shared the bell would take its parent's wake-ups. */
static void forget_bell(void)
{
    atomic_store(&has_listener, false);
    if (atomic_exchange(&has_bell, false))
        async__bell_close(bell);
}

__attribute__((constructor(101))) static void set_up(void)
{
    pthread_atfork(NULL, NULL, forget_bell);
}
