/*
 * How other threads wake the engine's. Waking takes no lock, so it may be done under any.
 *
 * The thread clears the waker, looks at everything that it has to do, and then sleeps. A wake that
 * comes at any time after the clearing ends that sleep or prevents it.
 */
#ifndef ASYNCGEN_DURABLE_ENGINE_WAKER_H
#define ASYNCGEN_DURABLE_ENGINE_WAKER_H

#include "os/buzzer.h"

#include <stdatomic.h>
#include <stdint.h>

enum waker_state {
    WAKER_AWAKE,
    WAKER_ASLEEP,
    WAKER_WOKEN
};

struct waker {
    _Atomic enum waker_state state;
    struct buzzer buzzer; /* NO_BUZZER unless there is a thread */
};

/* Before the thread starts. Returns 0 or an errno value. */
int async__waker_open(struct waker *waker);
/* When the thread will not sleep again. */
void async__waker_close(struct waker *waker);

/* Any thread may call this, also when the waker is closed. */
void async__waker_wake(struct waker *waker);
void async__waker_clear(struct waker *waker);
/* Sleeps until it is woken, the time has come, or `descriptor` is readable. That may be -1. */
void async__waker_sleep(struct waker *waker, int64_t until, int descriptor);

#endif
