/* The public calls with which a test drives the timeline. */
#include "api/lifecycle.h"
#include "api/quiet.h"
#include "future/last_error.h"
#include "time/repeat.h"
#include "time/timer.h"

void async_clock_freeze(int64_t date)
{
    int64_t latest = NEVER / SECOND / 2;
    async__timeline_freeze(date < 0 ? async__timeline_date()
                                    : clock_earlier(date, latest) * SECOND);
    async__recheck_dates();
}

void async_clock_resume(void)
{
    async__timeline_resume();
    async__recheck_dates();
}

async_duration async_clock_date(void)
{
    return (async_duration){async__timeline_date()};
}

static int check_caller(const char *name, async_duration span, int64_t least)
{
    if (is_inside_runtime())
        return async__explain(
            ASYNC_EDEADLOCK, "%s was called from a body or a stage, which it would wait for", name);
    if (!async__timeline_is_frozen())
        return async__explain(ASYNC_EINVAL, "%s needs async_clock_freeze first", name);
    if (span.ns < least ||
        span.ns > NEVER - clock_later(async__timeline_date(), async__timeline_now()) - 1)
        return async__explain(ASYNC_EINVAL, "%s cannot move the clock that far", name);
    return async__start();
}

static void run_until(int64_t end)
{
    struct patience patience = {0};
    for (int64_t next = 0; next != NEVER;) {
        next = async__await_quiet(&patience);
        async__timeline_skip_to(clock_earlier(next, end));
        async__timers_hasten(NULL);
        next = next <= end ? next : NEVER;
    }
}

int async_clock_advance(async_duration span)
{
    int code = check_caller("async_clock_advance", span, 0);
    if (!code)
        run_until(async__timeline_now() + span.ns);
    return code;
}

int async_clock_step(async_duration span)
{
    int code = check_caller("async_clock_step", span, -async__timeline_date());
    if (code)
        return code;
    run_until(async__timeline_now());
    async__timeline_step_date(span.ns);
    async__recheck_dates();
    run_until(async__timeline_now());
    return 0;
}
