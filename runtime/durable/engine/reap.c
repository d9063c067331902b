#include "engine/reap.h"

#include "engine/calendar.h"

static int64_t half_lease(const struct engine *engine)
{
    return engine->view.tuning.lease / 2;
}

void async__reap_start_afresh(struct engine *engine)
{
    *engine->reaper = (struct reaper){0};
}

int64_t async__reap_due(const struct engine *engine)
{
    const struct reaper *reaper = engine->reaper;
    return most(reaper->next, reaper->held_off_at ? reaper->held_off_at + half_lease(engine) : 0);
}

void async__reap_plan(struct engine *engine, struct work *work, int64_t waiting_since, int64_t now)
{
    if (now - waiting_since >= half_lease(engine))
        engine->reaper->held_off_at = now;
    work->reaps = now >= async__reap_due(engine);
    work->max_crashes = engine->view.tuning.max_crashes;
    work->latest_date = engine->calendar->date
                            ? async__calendar_date_at(engine->calendar, now) + half_lease(engine)
                            : STORE_NEVER;
}

void async__reap_finish(struct engine *engine, const struct work *work, int64_t began,
                        bool clock_was_stepped)
{
    int64_t now = time_now();
    /* A long turn, as for a large batch, has kept the others out. */
    if (clock_was_stepped || now - began >= half_lease(engine))
        engine->reaper->held_off_at = now;
    if (work && work->reaps)
        engine->reaper->next = now + least(most(work->next_expiry, OVERDUE_INTERVAL),
                                           least(half_lease(engine), SECOND));
}
