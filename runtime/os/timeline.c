#include "os/timeline.h"

#include <stdatomic.h>

static _Atomic int64_t frozen_at; /* or 0 */
static _Atomic int64_t lead;      /* over the monotonic clock, while it runs */
static _Atomic int64_t date_lead; /* of the date over the timeline, while it is frozen */
static _Atomic unsigned epoch;
static atomic_bool skipping;

int64_t async__timeline_now(void)
{
    int64_t frozen = atomic_load(&frozen_at);
    return frozen ? frozen : clock_now() + atomic_load(&lead);
}

int64_t async__timeline_date(void)
{
    int64_t frozen = atomic_load(&frozen_at);
    return frozen ? frozen + atomic_load(&date_lead) : clock_read(CLOCK_REALTIME);
}

int64_t async__timeline_to_clock(int64_t time)
{
    int64_t frozen = atomic_load(&frozen_at), ahead = atomic_load(&lead);
    if (frozen || time == NEVER)
        return time <= frozen ? 0 : NEVER;
    return ahead < 0 ? clock_add(time, -ahead) : time - ahead;
}

bool async__timeline_is_frozen(void)
{
    return atomic_load(&frozen_at) != 0;
}

bool async__timeline_may_jump(void)
{
    return async__timeline_is_frozen() || atomic_load(&skipping);
}

void async__timeline_set_skipping(bool skips)
{
    atomic_store(&skipping, skips);
}

unsigned async__timeline_epoch(void)
{
    return atomic_load(&epoch);
}

/* A reader that sees the new date but the old epoch would take the jump for a step, so the epoch
 * changes both before and after it. */
void async__timeline_freeze(int64_t date)
{
    int64_t now = async__timeline_now();
    atomic_fetch_add(&epoch, 1);
    atomic_store(&date_lead, date - now);
    atomic_store(&frozen_at, now);
    atomic_fetch_add(&epoch, 1);
}

void async__timeline_resume(void)
{
    if (!async__timeline_is_frozen())
        return;
    atomic_fetch_add(&epoch, 1);
    atomic_store(&lead, atomic_load(&frozen_at) - clock_now());
    atomic_store(&frozen_at, 0);
    atomic_fetch_add(&epoch, 1);
}

void async__timeline_skip_to(int64_t time)
{
    int64_t span = time - async__timeline_now();
    if (span > 0)
        atomic_fetch_add(async__timeline_is_frozen() ? &frozen_at : &lead, span);
}

void async__timeline_step_date(int64_t span)
{
    atomic_fetch_add(&date_lead, span);
}
