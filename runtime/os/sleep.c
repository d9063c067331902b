#include "os/sleep.h"

#include "os/uncancellable.h"

#include <errno.h>
#include <sys/syscall.h>

/* From the kernel's ABI; musl ships no linux/futex.h. WAIT_BITSET takes a monotonic deadline. */
enum {
    FUTEX_WAKE_PRIVATE = 128 | 1,
    FUTEX_WAIT_BITSET_PRIVATE = 128 | 9
};
#define ASLEEP (UINT32_C(1) << 31)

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
    struct timespec until = clock_timespec(deadline);
    bool expired = deadline != NEVER && clock_now() >= deadline;
    while (!bits && !expired) {
        expired = syscall(SYS_futex, &event->bits, FUTEX_WAIT_BITSET_PRIVATE, ASLEEP,
                          deadline == NEVER ? NULL : &until, NULL, UINT32_MAX) != 0 &&
                  errno == ETIMEDOUT;
        bits = async__event_bits(event);
    }
    errno = saved_errno;
    return bits;
}

void async__counter_bump(_Atomic uint32_t *counter)
{
    int saved_errno = errno;
    atomic_fetch_add(counter, 1);
    syscall(SYS_futex, counter, FUTEX_WAKE_PRIVATE, INT32_MAX, NULL, NULL, 0);
    errno = saved_errno;
}

void async__counter_wait(_Atomic uint32_t *counter, uint32_t seen, int64_t deadline)
{
    int saved_errno = errno;
    struct timespec until = clock_timespec(deadline);
    while (atomic_load(counter) == seen && clock_now() < deadline)
        syscall(SYS_futex, counter, FUTEX_WAIT_BITSET_PRIVATE, seen,
                deadline == NEVER ? NULL : &until, NULL, UINT32_MAX);
    errno = saved_errno;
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
    UNCANCELLABLE;
    int error = deadline == NEVER ? pthread_cond_wait(condition, lock)
                                  : pthread_cond_timedwait(condition, lock, &until);
    return error != ETIMEDOUT;
}
