#include "os/watchdog.h"

#include "os/alarm.h"
#include "os/clock.h"
#include "os/machine.h"
#include "os/thread.h"

#include <setjmp.h>

struct watchdog {
    sigjmp_buf escape;
    int alarm;
};

struct last_chance {
    int64_t deadline; /* 0 if there is none */
    int status;
};

static THREAD_LOCAL struct watchdog *current;
static struct last_chance last_chance;

/*
 * A handler can ask not to have its signal blocked, and then leaves a sign only if it is reset as
 * it is called. Sanitizers and crash reporters ask that for faults, and do not call exit.
 */
static bool may_run_unblocked(int number, const struct sigaction *action)
{
    bool is_fault = number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL ||
                    number == SIGABRT;
    bool has_yet_to_run =
        (unsigned)action->sa_flags & SA_RESETHAND && action->sa_handler != SIG_DFL;
    return action->sa_flags & SA_NODEFER && !is_fault && !has_yet_to_run &&
           action->sa_handler != SIG_IGN;
}

/* While a handler runs, its signal is blocked, although the program does not usually block it. */
bool async__may_be_in_signal_handler(void)
{
    sigset_t blocked;
    pthread_sigmask(SIG_SETMASK, NULL, &blocked);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) != 0 ||
            (action.sa_handler == SIG_DFL && !action.sa_flags))
            continue;
        bool newly_blocked =
            sigismember(&blocked, number) && !sigismember(async__thread_usual_mask(), number);
        if (newly_blocked || may_run_unblocked(number, &action))
            return true;
    }
    return false;
}

void async__watchdog_abandon(void)
{
    siglongjmp(current->escape, 1);
}

static void on_expiry(int number)
{
    (void)number;
    if (current)
        async__watchdog_abandon();
    /* A signal of an action's timer may come late. */
    if (last_chance.deadline && clock_now() >= last_chance.deadline)
        _exit(last_chance.status);
}

void async__watchdog_feed(int64_t limit)
{
    if (current)
        async__alarm_set(current->alarm, limit);
}

static bool run_or_escape(void (*action)(void), int64_t limit)
{
    if (sigsetjmp(current->escape, 1))
        return false;
    async__watchdog_feed(limit);
    action();
    return true;
}

bool async__watchdog_run(void (*action)(void), int64_t limit)
{
    struct watchdog watchdog = {.alarm = async__alarm_open(on_expiry)};
    if (watchdog.alarm < 0)
        return false;
    current = &watchdog;
    bool finished = run_or_escape(action, limit);
    current = NULL;
    async__alarm_close(watchdog.alarm);
    return finished;
}

void async__watchdog_end_process(int64_t limit, int status)
{
    last_chance = (struct last_chance){clock_after(limit), status};
    async__alarm_set(async__alarm_open(on_expiry), limit);
}
