#include "policy/time_limit.h"

#include "executor/executor.h"
#include "time/relay.h"

#include <inttypes.h>

static void time_is_up(void *subject)
{
    async_future *task = subject;
    uint8_t running = TIMER_LIMITS_RUN;
    /* A call that was cancelled first ends as it would have with no timeout. */
    if (!(atomic_load(&task->state) & CANCEL_REQUESTED) &&
        atomic_compare_exchange_strong(&governed_of(task)->timer_use, &running, TIMER_RAN_OUT))
        async_future_cancel(task);
    future_drop_reference(task);
}

static void on_relay(void *task)
{
    async__relay_stages_of(time_is_up, task);
}

static void expire(struct timer *timer)
{
    async__relay(RELAY_TIMEOUTS, on_relay, task_timed_by(timer));
}

/* Timers are taken away only once a drain has given up on the calls that are still running. */
static void revoke_timer(struct timer *timer, int code)
{
    (void)code;
    time_is_up(task_timed_by(timer));
}

int async__time_limit_start(async_future *task)
{
    static const struct timer_kind kind = {.expire = expire, .revoke = revoke_timer};
    struct governed *governed = governed_of(task);
    const int64_t *limit = policy_part(governed, PART_TIMEOUT);
    if (!limit || *limit == NEVER || async__self.exiting)
        return 0;
    governed->timer = (struct timer){.kind = &kind, .deadline = timeline_after(*limit)};
    atomic_store(&governed->timer_use, TIMER_LIMITS_RUN);
    future_retain(task);
    int code = async__timer_arm(&governed->timer);
    if (code) {
        atomic_store(&governed->timer_use, TIMER_UNUSED);
        future_drop_reference(task);
    }
    return code;
}

struct failure *async__time_limit_stop(async_future *task)
{
    struct governed *governed = governed_of(task);
    if (LOAD_RELAXED(&governed->timer_use) < TIMER_LIMITS_RUN)
        return NULL;
    bool ran_out = atomic_exchange(&governed->timer_use, TIMER_UNUSED) == TIMER_RAN_OUT;
    if (async__timer_disarm(&governed->timer))
        future_drop_reference(task);
    if (!ran_out)
        return NULL;
    const char *name = task->function->name;
    atomic_fetch_add(&task->executor->counts.timeouts, 1);
    return async__failure(ASYNC_ETIMEOUT, name, "%s ran past its timeout of %" PRId64 " ms", name,
                          *(int64_t *)policy_part(governed, PART_TIMEOUT) / MILLISECOND);
}

int64_t async__time_limit_deadline(async_future *task)
{
    struct governed *governed = governed_of(task);
    return atomic_load(&governed->timer_use) >= TIMER_LIMITS_RUN ? governed->timer.deadline : NEVER;
}
