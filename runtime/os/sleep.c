#include "os/sleep.h"

#include <errno.h>
#include <sched.h>
#include <sys/syscall.h>

/* From the kernel's ABI; musl ships no linux/futex.h. WAIT_BITSET takes a monotonic deadline. */
enum {
    FUTEX_WAKE_PRIVATE = 128 | 1,
    FUTEX_WAIT_BITSET_PRIVATE = 128 | 9
};
#define ASLEEP (UINT32_C(1) << 31)

#define SPIN_TIME (20 * MICROSECOND)
/* After a sleep this long, the next wait is unlikely to end within a spin. */
#define LONG_SLEEP (200 * MICROSECOND)
enum {
    PAUSES = 64
};

static _Atomic unsigned pauses = PAUSES;
static THREAD_LOCAL bool slept_long;

/*
 * A yield to a busy stranger costs a whole time slice, where a sleeper would be woken at once.
 * After such a yield the thread does without them for this many times as long, unless it paid off.
 */
#define LONG_YIELD (500 * MICROSECOND)
enum {
    YIELD_PENALTY = 32
};
static THREAD_LOCAL int64_t no_yield_until;

/* False, having done nothing, if yields are off. Updates `*now`. */
static bool yield(int64_t *now)
{
    int64_t before = *now;
    if (before < no_yield_until)
        return false;
    sched_yield();
    *now = clock_now();
    if (*now - before > LONG_YIELD)
        no_yield_until = *now + clock_earlier(YIELD_PENALTY * (*now - before), SECOND / 4);
    return true;
}

void async__spin_paid_off(void)
{
    no_yield_until = 0;
    slept_long = false;
}

void async__event_raise(struct event *event, uint32_t bits)
{
    /* A wake that arrives after the event is gone is at worst spurious for the next occupant. */
    if (atomic_fetch_or(&event->bits, bits) == ASLEEP)
        syscall(SYS_futex, &event->bits, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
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
    int64_t start = clock_now();
    struct timespec until = clock_timespec(deadline);
    bool expired = start >= deadline;
    while (!bits && !expired) {
        expired = syscall(SYS_futex, &event->bits, FUTEX_WAIT_BITSET_PRIVATE, ASLEEP,
                          deadline == NEVER ? NULL : &until, NULL, UINT32_MAX) != 0 &&
                  errno == ETIMEDOUT;
        bits = async__event_bits(event);
    }
    slept_long = clock_now() - start > LONG_SLEEP;
    errno = saved_errno;
    return bits;
}

void async__spin_set_cpus(unsigned cpus)
{
    POKE(&pauses, cpus > 1 ? PAUSES : 0);
}

bool async__spin(struct spin *spin)
{
    if (slept_long)
        return false;
    if (spin->rounds++ < PEEK(&pauses)) {
        cpu_relax();
        return true;
    }
    int64_t now = clock_now();
    if (!spin->until)
        spin->until = now + SPIN_TIME;
    else if (now > spin->until)
        return false;
    return yield(&now);
}

int64_t async__linger(int64_t until, const atomic_bool *while_set)
{
    int64_t now = clock_now();
    while (now < until && !slept_long && (!while_set || PEEK(while_set)) && yield(&now)) {
    }
    return now;
}

void async__back_off(struct spin *spin)
{
    if (spin->rounds++ < PEEK(&pauses)) {
        cpu_relax();
    } else if (spin->rounds < 4 * PAUSES) {
        sched_yield();
    } else {
        /* Yielding does not let a thread of lower real-time priority run. */
        struct timespec moment = clock_timespec(50 * MICROSECOND);
        syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &moment, NULL);
    }
}

void async__condition_init(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

bool async__condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline)
{
    struct timespec until = clock_timespec(deadline);
    int cancellable;
    /* A thread cancelled here would unwind with the lock held. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellable);
    int error = deadline == NEVER ? pthread_cond_wait(condition, lock)
                                  : pthread_cond_timedwait(condition, lock, &until);
    pthread_setcancelstate(cancellable, NULL);
    return error != ETIMEDOUT;
}
