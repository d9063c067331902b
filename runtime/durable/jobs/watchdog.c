#include "jobs/watchdog.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

enum {
    TICK = 250000 /* microseconds */
};

/* The command has one thread, and sets these only while the timer is stopped. */
static const volatile uint64_t *volatile watched;
static volatile uint64_t last_seen;
static volatile int64_t stalled_for, longest_stall;

static void say(const char *text)
{
    (void)!write(STDERR_FILENO, text, strlen(text));
}

/* A signal handler may not use printf. */
static void say_number(uint64_t number)
{
    if (number >= 10)
        say_number(number / 10);
    say((char[]){(char)('0' + number % 10), '\0'});
}

static void tick(int signal)
{
    (void)signal;
    stalled_for = *watched == last_seen ? stalled_for + TICK : 0;
    last_seen = *watched;
    if (stalled_for < longest_stall)
        return;
    say("asyncgen-jobs: error: the store is locked or very slow; try again, or give a longer "
        "--wait\n"
        "Calls changed so far: ");
    say_number(last_seen);
    say(". The change that was under way may still take effect.\n");
    _exit(EXIT_FAILURE);
}

void watchdog_start(const uint64_t *changed, int64_t limit)
{
    watched = changed;
    last_seen = *changed;
    stalled_for = 0;
    longest_stall = limit;

    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = tick, .sa_flags = SA_RESTART}, NULL);
    pthread_sigmask(SIG_UNBLOCK, &alarm, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{.tv_usec = TICK}, {.tv_usec = TICK}}, NULL);
}

void watchdog_stop(void)
{
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
}
