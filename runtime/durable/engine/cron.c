#include "engine/cron.h"

#include <stdlib.h>
#include <string.h>

struct firing {
    struct schedule schedule;
    struct function *function;
    char expression[CRON_SIZE];
    char id[ASYNC_ID_SIZE];
};

static int64_t due_date(const struct function *function)
{
    return function->is_served && function->cron[0] ? function->cron_due : STORE_NEVER;
}

int64_t async__cron_first_due(const struct engine *engine)
{
    int64_t first = STORE_NEVER;
    for (const struct function *function = engine->functions; function; function = function->next)
        first = least(first, due_date(function));
    return first;
}

static int64_t next_firing(const char *expression, int64_t after)
{
    int64_t seconds = async_provider_next_firing(expression, after / SECOND);
    return seconds < STORE_NEVER / SECOND ? seconds * SECOND : STORE_NEVER;
}

struct schedule *async__cron_plan(struct engine *engine, int64_t date)
{
    struct schedule *schedules = NULL;
    engine_lock(engine);
    for (struct function *function = engine->functions; function; function = function->next) {
        struct firing *firing = due_date(function) <= date ? malloc(sizeof *firing) : NULL;
        if (!firing)
            continue;
        firing->function = function;
        memcpy(firing->expression, function->cron, sizeof firing->expression);
        firing->schedule = (struct schedule){.next = schedules,
                                             .expression = firing->expression,
                                             .next_firing = next_firing,
                                             .call = {.id = firing->id,
                                                      .function = function->function->name,
                                                      .arguments = "{}",
                                                      .is_unique = true}};
        schedules = &firing->schedule;
    }
    engine_unlock(engine);
    for (struct schedule *schedule = schedules; schedule; schedule = schedule->next) {
        schedule->call.executor = async_executor_name(engine->executor);
        async_provider_new_id(((struct firing *)schedule)->id);
    }
    return schedules;
}

void async__cron_finish(struct engine *engine, struct schedule *schedules, bool succeeded)
{
    while (schedules) {
        struct firing *firing = (struct firing *)schedules;
        schedules = schedules->next;
        engine_lock(engine);
        if (succeeded && strcmp(firing->function->cron, firing->expression) == 0)
            firing->function->cron_due = firing->schedule.due;
        engine_unlock(engine);
        free(firing);
    }
}

void async__cron_start_afresh(struct engine *engine)
{
    engine_lock(engine);
    for (struct function *function = engine->functions; function; function = function->next)
        function->cron_due = 0;
    engine_unlock(engine);
}
