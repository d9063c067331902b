#include "io/signals.h"

#include <errno.h>

static struct {
    struct watch *first;
    atomic_bool has_come;
    bool handled;
    struct sigaction before;
} signals[NSIG];

static _Alignas(8) _Atomic struct bell poller_bell;

static void on_signal(int number)
{
    int saved_errno = errno;
    atomic_store(&signals[number].has_come, true);
    async__bell_ring(atomic_load(&poller_bell));
    errno = saved_errno;
}

static void restore(int number)
{
    if (signals[number].handled)
        sigaction(number, &signals[number].before, NULL);
    signals[number].handled = false;
    atomic_store(&signals[number].has_come, false);
}

/* Returning from the handler of one of these would only repeat the fault. */
static bool is_fault(int number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL;
}

int async__signals_add(struct bell bell, struct watch *watch, struct watch **due)
{
    int number = watch->number;
    if (number <= 0 || number >= NSIG || is_fault(number))
        return EINVAL;
    atomic_store(&poller_bell, bell);
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    if (!signals[number].handled && sigaction(number, &action, &signals[number].before) != 0)
        return errno;
    signals[number].handled = true;
    watch_push(&signals[number].first, watch);
    async__signals_ready(due);
    return 0;
}

bool async__signals_remove(struct watch *watch)
{
    int number = watch->number;
    return number > 0 && number < NSIG && watch_unlist(&signals[number].first, watch);
}

void async__signals_ready(struct watch **due)
{
    for (int number = 1; number < NSIG; number++)
        if (signals[number].first && atomic_exchange(&signals[number].has_come, false))
            watches_move(&signals[number].first, due);
}

void async__signals_mask(sigset_t *mask)
{
    sigfillset(mask);
    for (int number = 1; number < NSIG; number++)
        if (signals[number].first)
            sigdelset(mask, number);
}

void async__signals_clear(struct watch **due)
{
    for (int number = 1; number < NSIG; number++) {
        restore(number);
        if (due)
            watches_move(&signals[number].first, due);
        signals[number].first = NULL;
    }
}
