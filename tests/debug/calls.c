#include "calls.impl.h"

#include <errno.h>

static void report_failure(void)
{
    async_fail(EIO, "on purpose");
}

void fail(void)
{
    report_failure();
}

int fail_with(int value)
{
    report_failure();
    return value;
}

void fail_thrice(void)
{
    report_failure();
}

void fail_here(void)
{
    report_failure();
}

int fail_forked(action *first)
{
    first();
    report_failure();
    return 0;
}

void fail_nightly(void)
{
    report_failure();
}

void fail_slowly(void)
{
    report_failure();
}

void relay(action *act)
{
    act();
}

void pass_on(action *act)
{
    act();
}

void relay_retried(action *act)
{
    if (async_attempt() == 1)
        report_failure();
    else
        act();
}

int relay_forked(action *act)
{
    act();
    return 0;
}

void relay_in_line(action *act)
{
    act();
}

void relay_here(action *act)
{
    act();
}

void crowd(action *act, int number)
{
    (void)number;
    act();
}

void greet(const char *name, int times)
{
    (void)name, (void)times;
}

void apply(int key, int priority)
{
    (void)key, (void)priority;
}

void limited(int number)
{
    (void)number;
}

void paced(int number)
{
    (void)number;
}

void rationed(int number)
{
    (void)number;
}

struct point locate(int x, int y)
{
    return (struct point){x, y};
}
