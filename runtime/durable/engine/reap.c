#include "engine/reap.h"

#include "engine/calendar.h"
#include "engine/watch.h"

#include <stdlib.h>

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

struct reaped {
    struct reaped *next;
    const struct async_function *function;
    bool is_dead;
    unsigned crashes;
    char id[ASYNC_ID_SIZE];
};

/* With no memory, the call is not reported, and its futures settle at the next tick. */
void async__reaped_add(struct reaped **list, const struct async_function *function,
                       const struct call_row *call)
{
    struct reaped *reaped = call_is_live(call->state) ? NULL : malloc(sizeof *reaped);
    if (!reaped)
        return;
    *reaped = (struct reaped){*list, function, call->state == CALL_DEAD, call->crashes, ""};
    (void)snprintf(reaped->id, sizeof reaped->id, "%s", call->id);
    *list = reaped;
}

static void report(const struct engine *engine, const struct reaped *reaped)
{
    struct async_reason message;
    async__engine_fail(0, &message, "call %s is dead, since its worker died %u times", reaped->id,
                       reaped->crashes);
    if (reaped->function)
        async_provider_report(reaped->function, ASYNC_ECRASHED, message.text);
    else
        async__engine_say(engine, "has found that %s", message.text);
}

void async__reaped_finish(struct engine *engine, struct reaped *list, bool succeeded)
{
    for (struct reaped *reaped; (reaped = list); free(reaped)) {
        list = reaped->next;
        if (succeeded && !async__watches_recheck(engine, reaped->id) && reaped->is_dead)
            report(engine, reaped);
    }
}
