#include "engine/need.h"

#include "engine/run.h"
#include "engine/watch.h"

#include <string.h>

/* A waiter asks again now and then, so one that finds the list full is only delayed. */
void async__needs_add(struct engine *engine, const char *id, bool has_place)
{
    struct needs *needs = engine->needs;
    engine_lock(engine);
    size_t i = 0;
    while (i < needs->count && strcmp(needs->calls[i].id, id) != 0)
        i++;
    if (i < needs->count) {
        needs->calls[i].has_place |= has_place;
    } else if (i < MOST_NEEDS && engine->orders.is_taking && engine->orders.tuning.workers) {
        memcpy(needs->calls[i].id, id, ASYNC_ID_SIZE);
        needs->calls[i].has_place = has_place;
        needs->count++;
        engine_wake(engine);
    }
    engine_unlock(engine);
}

bool async__needs_exist(const struct engine *engine)
{
    return engine->needs->count > 0;
}

struct need *async__needs_plan(struct engine *engine, struct need_plan *plan, bool has_free_thread)
{
    struct needs *wanted = &plan->wanted;
    engine_lock(engine);
    wanted->count = engine->needs->count;
    memcpy(wanted->calls, engine->needs->calls, wanted->count * sizeof *wanted->calls);
    engine->needs->count = 0;
    engine_unlock(engine);

    struct need *first = NULL;
    for (size_t i = wanted->count; i--;) {
        const struct wanted_call *call = &wanted->calls[i];
        const struct run *run = async__run_find(engine, call->id);
        if (run)
            async__watches_await_run(engine, call->id, &run->base);
        /* One that has ended may be given back, or be ready for a retry, in this very turn. */
        if ((!run || async__run_has_ended(run)) && (call->has_place || has_free_thread)) {
            plan->needs[i] = (struct need){.next = first, .id = call->id};
            first = &plan->needs[i];
        }
    }
    return first;
}

bool async__needs_include(const struct need *needs, const char *id)
{
    while (needs && strcmp(needs->holder, id) != 0)
        needs = needs->next;
    return needs != NULL;
}

void async__needs_finish(struct engine *engine, const struct need *needs)
{
    for (const struct need *need = needs; need; need = need->next) {
        const struct run *holder = async__run_find(engine, need->holder);
        if (holder)
            async__watches_await_run(engine, need->id, &holder->base);
    }
}
