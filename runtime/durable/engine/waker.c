#include "engine/waker.h"

#include "engine/time.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

int async__waker_open(struct waker *waker)
{
    waker->descriptor = eventfd(0, EFD_CLOEXEC);
    return waker->descriptor < 0 ? errno : 0;
}

/* A child that is forked meanwhile must not find a number that has been given to another file. */
void async__waker_close(struct waker *waker)
{
    int descriptor = waker->descriptor;
    waker->descriptor = -1;
    atomic_store(&waker->state, WAKER_AWAKE);
    if (descriptor >= 0)
        close(descriptor);
}

void async__waker_wake(struct waker *waker)
{
    if (atomic_exchange(&waker->state, WAKER_WOKEN) == WAKER_ASLEEP)
        eventfd_write(waker->descriptor, 1);
}

void async__waker_clear(struct waker *waker)
{
    atomic_exchange(&waker->state, WAKER_AWAKE);
}

void async__waker_sleep(struct waker *waker, int64_t until, int descriptor)
{
    int64_t left = until - time_now();
    enum waker_state awake = WAKER_AWAKE;
    if (left <= 0 || !atomic_compare_exchange_strong(&waker->state, &awake, WAKER_ASLEEP))
        return;
    struct pollfd descriptors[] = {{waker->descriptor, POLLIN, 0}, {descriptor, POLLIN, 0}};
    struct timespec span = timespec_of(least(left, LONGEST_WAIT));
    ppoll(descriptors, 2, &span, NULL);
    /* This waits for the write if it is still to come, so none can come after the close. */
    eventfd_t count;
    if (atomic_exchange(&waker->state, WAKER_AWAKE) == WAKER_WOKEN)
        while (eventfd_read(waker->descriptor, &count) != 0 && errno == EINTR)
            continue;
}
