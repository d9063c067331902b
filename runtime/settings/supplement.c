/* Adding to resolved settings, and freeing them. */
#include "lookup.h"
#include "section.h"
#include "spelling.h"

#include <stdlib.h>

static bool make_room(struct settings *settings, const struct settings *more)
{
    struct settings_executor *executors =
        realloc(settings->executors, (settings->count + more->count) * sizeof *executors);
    if (!executors)
        return false;
    settings->executors = executors;
    if (!more->function_count)
        return true;
    struct settings_function *functions = realloc(
        settings->functions, (settings->function_count + more->function_count) * sizeof *functions);
    if (functions)
        settings->functions = functions;
    return functions != NULL;
}

static void drop_executors_from(struct settings *settings, size_t first)
{
    while (settings->count > first)
        free(settings->executors[--settings->count].store.address);
}

/* Call make_room first. If there is no memory to copy a store's address, it adds no executor. */
static bool add_executors(struct settings *settings, const struct settings *more)
{
    size_t count_before = settings->count;
    for (size_t i = 0; i < more->count; i++) {
        if (async__executor_named(settings, more->executors[i].name))
            continue;
        struct settings_executor *added = &settings->executors[settings->count++];
        *added = more->executors[i];
        if (!added->store.address)
            continue;
        added->store.address = async__span_copy(async__span(added->store.address));
        if (!added->store.address) {
            drop_executors_from(settings, count_before);
            return false;
        }
    }
    return true;
}

int async__settings_supplement(struct settings *settings, const struct settings *more)
{
    if (!make_room(settings, more) || !add_executors(settings, more))
        return ASYNC_ENOMEM;
    for (size_t i = 0; i < more->function_count; i++) {
        struct settings_function *known = async__function_named(settings, more->functions[i].name);
        if (known)
            async__section_take(&known->policy, &more->functions[i].policy, ~known->policy.given);
        else
            settings->functions[settings->function_count++] = more->functions[i];
    }
    return 0;
}

void async__settings_free(struct settings *settings)
{
    drop_executors_from(settings, 0);
    free(settings->executors);
    free(settings->functions);
    free(settings->warnings);
    *settings = (struct settings){0};
}
