#include "engine/withdraw.h"

/* How long a run that was claimed ahead may wait for a thread. */
#define PATIENCE_AHEAD (50 * MILLISECOND)

void async__runs_for_each(struct engine *engine, void (*action)(struct run *run))
{
    struct run *chosen = NULL;
    engine_lock(engine);
    for (struct run *run = TAILQ_FIRST(&engine->runs->active); run;
         run = TAILQ_NEXT(run, in_list)) {
        run->next_chosen = chosen;
        chosen = run;
    }
    engine_unlock(engine);
    for (; chosen; chosen = chosen->next_chosen)
        action(chosen);
}

/* Needs the lock. When to give it back if it has not started. */
static int64_t latest_start(const struct run *run, int64_t now)
{
    if (run->phase != RUN_QUEUED)
        return STORE_NEVER;
    if (!run->engine->view.is_taking)
        return now;
    return run->is_extra && !run->waits_for_rate ? run->claimed_at + PATIENCE_AHEAD : STORE_NEVER;
}

int64_t async__runs_withdraw_late(struct engine *engine)
{
    const struct runs *runs = engine->runs;
    int64_t now = time_now(), next = STORE_NEVER;
    struct run *late = NULL;
    engine_lock(engine);
    bool has_any = runs->queued || !engine->view.is_taking;
    for (struct run *run = TAILQ_LAST(&runs->active, run_list); run && has_any;
         run = TAILQ_PREV(run, run_list, in_list)) {
        int64_t due = latest_start(run, now);
        if (due <= now) {
            run->next_chosen = late;
            late = run;
        } else {
            next = least(next, due);
        }
    }
    engine_unlock(engine);
    for (; late; late = late->next_chosen)
        async_run_withdraw(&late->base);
    return next;
}
