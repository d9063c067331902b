#include "engine/waker.h"

#include "os/clamp.h"
#include "os/micros.h"

int async__waker_open(struct waker *waker)
{
    return async__buzzer_open(&waker->buzzer);
}

/*
 * The descriptors are forgotten before they are closed. Otherwise a child that was forked in
 * between could close a number that had been given to another file.
 */
void async__waker_close(struct waker *waker)
{
    struct buzzer buzzer = waker->buzzer;
    waker->buzzer = NO_BUZZER;
    atomic_store(&waker->state, WAKER_AWAKE);
    if (buzzer.heard >= 0)
        async__buzzer_close(buzzer);
}

void async__waker_wake(struct waker *waker)
{
    if (atomic_exchange(&waker->state, WAKER_WOKEN) == WAKER_ASLEEP)
        async__buzzer_press(waker->buzzer);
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
    async__buzzer_wait(waker->buzzer, descriptor, least(left, LONGEST_WAIT));
    /*
     * The waking thread may not have pressed the buzzer yet. This waits until it has, so that it
     * cannot write to a descriptor that has been closed.
     */
    if (atomic_exchange(&waker->state, WAKER_AWAKE) == WAKER_WOKEN)
        async__buzzer_answer(waker->buzzer);
}
