#include "calls.impl.h"
#include "ledger.h"
#include "producer.h"

#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static void note(const char *event, const char *name)
{
    ledger_note(event, name, async_call_id(), async_attempt());
}

static long succeed(const char *name)
{
    note("succeeded", name);
    return getpid();
}

static long work(const char *name, int failures, int ms)
{
    note("started", name);
    if (ms && async_sleep(async_millis(ms)) != 0) {
        note("stopped", name);
        async_fail(ASYNC_ECANCELLED, NULL);
    } else if (async_attempt() <= (unsigned)failures) {
        note("failed", name);
        async_fail(EAGAIN, "it fails as planned");
    } else {
        return succeed(name);
    }
    return 0;
}

long plain(const char *name, int priority, int failures, int ms)
{
    (void)priority;
    return work(name, failures, ms);
}

long keyed(const char *name, int priority, int failures, int ms, int key)
{
    (void)priority;
    (void)key;
    return work(name, failures, ms);
}

/* It runs on the thread that asks, so the process cannot exit before it has. */
static void note_asked(void *name)
{
    ledger_note("asked", name, NULL, 0);
}

long hold(const char *name)
{
    if (async_on_cancel(note_asked, (void *)name) != 0)
        errx(EXIT_FAILURE, "cannot hear of a stop");
    note("started", name);
    while (!is_released())
        pause_ms(10);
    return succeed(name);
}

long crash(const char *name, int ms)
{
    note("started", name);
    pause_ms(ms);
    note("killed", name);
    return kill(getpid(), SIGKILL);
}

long spawn(const char *name)
{
    note("started", name);
    if (async_attempt() == 1 && fork() == 0) {
        int code = submit("plain", "from-child", 0, 0);
        ledger_note("forked", name, NULL, code);
        while (!is_released())
            pause_ms(10);
        _exit(0);
    }
    while (!is_released())
        pause_ms(10);
    return succeed(name);
}

void tick(void)
{
    note("ticked", NULL);
}
