/*
 * The one timer that every system has is the process's interval timer, so this borrows that and
 * SIGALRM from the program. The signal goes to any thread, which passes it on to the right one.
 *
 * A second alarm takes the timer over from the first. Each belongs to a thread that is ending the
 * process, and it is enough that one of them gets there.
 */
#include "os/alarm.h"

#include "os/clock.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/time.h>

static atomic_int opened, current; /* the numbers of the last alarm, and of the open one or 0 */
static _Atomic pthread_t target;
static _Atomic(void (*)(int)) handler;
static atomic_int forwarding; /* threads that may be about to signal `target` */

static struct sigaction program_action;
static struct itimerval program_timer;

static void on_signal(int number)
{
    if (pthread_equal(atomic_load(&target), pthread_self())) {
        void (*ring)(int) = atomic_load(&handler);
        ring(number);
        return;
    }
    atomic_fetch_add(&forwarding, 1);
    if (atomic_load(&current))
        pthread_kill(atomic_load(&target), number);
    atomic_fetch_sub(&forwarding, 1);
}

/* Ignoring a signal discards any that are pending. */
static void discard_signals(struct sigaction *before)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = SIG_IGN}, before);
}

int async__alarm_open(void (*ring)(int signal_number))
{
    int alarm = atomic_fetch_add(&opened, 1) + 1;
    bool is_first = !atomic_exchange(&current, alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, is_first ? &program_timer : NULL);
    discard_signals(is_first ? &program_action : NULL);
    atomic_store(&target, pthread_self());
    atomic_store(&handler, ring);

    sigset_t own;
    sigemptyset(&own);
    sigaddset(&own, SIGALRM);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
    pthread_sigmask(SIG_UNBLOCK, &own, NULL);
    return alarm;
}

void async__alarm_set(int alarm, int64_t span)
{
    /* Rounded up, so that it never rings early. */
    struct timespec time = clock_timespec(span + MICROSECOND);
    struct itimerval setting = {.it_value = {time.tv_sec, (suseconds_t)(time.tv_nsec / 1000)}};
    if (atomic_load(&current) == alarm)
        setitimer(ITIMER_REAL, &setting, NULL);
}

void async__alarm_close(int alarm)
{
    if (!atomic_compare_exchange_strong(&current, &alarm, 0))
        return;
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    while (atomic_load(&forwarding))
        clock_pause(MILLISECOND);
    discard_signals(NULL);
    sigaction(SIGALRM, &program_action, NULL);
    setitimer(ITIMER_REAL, &program_timer, NULL);
}
