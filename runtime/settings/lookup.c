#include "lookup.h"

#include "section.h"
#include "spelling.h"

#include <stdlib.h>
#include <string.h>

static const int64_t usual_max_delay = INT64_C(300000000000); /* five minutes */

static struct settings_executor *find_executor(const struct settings *settings, const char *name)
{
    for (size_t i = 0; name && i < settings->count; i++)
        if (async__same_letters(async__span(name), settings->executors[i].name))
            return &settings->executors[i];
    return NULL;
}

static struct settings_function *find_exactly(const struct settings *settings, const char *name)
{
    for (size_t i = 0; i < settings->function_count; i++)
        if (strcmp(name, settings->functions[i].name) == 0)
            return &settings->functions[i];
    return NULL;
}

static const struct settings_function *find_function(const struct settings *settings,
                                                     const char *name)
{
    if (!name)
        return NULL;
    const struct settings_function *found = find_exactly(settings, name);
    for (size_t i = 0; !found && i < settings->function_count; i++)
        if (!settings->functions[i].needs_exact_case &&
            async__same_letters(async__span(name), settings->functions[i].name))
            found = &settings->functions[i];
    return found;
}

struct policy_section async__effective_section(const struct settings *settings,
                                               const char *function, const char *executor)
{
    struct policy_section section = async__default_section;
    const struct settings_executor *home = find_executor(settings, executor);
    const struct settings_function *own = find_function(settings, function);
    if (home)
        async__section_take(&section, &home->policy, POLICY_INHERITED);
    if (own)
        async__section_take(&section, &own->policy, POLICY_OF_FUNCTION);
    return section;
}

struct settings_policy async__settings_policy(const struct settings *settings, const char *function,
                                              const char *executor)
{
    struct settings_policy policy = async__effective_section(settings, function, executor).values;
    if (policy.retry_max_delay == POLICY_AUTO)
        policy.retry_max_delay =
            policy.retry_delay > usual_max_delay ? policy.retry_delay : usual_max_delay;

    const struct settings_executor *home = find_executor(settings, executor);
    if (home && async__section_gives(&home->policy, POLICY_RATE_LIMIT))
        policy.shared_rate.interval = home->policy.values.rate.interval;
    if (home && async__section_gives(&home->policy, POLICY_RATE_BURST))
        policy.shared_rate.burst = home->policy.values.rate.burst;
    return policy;
}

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

int async__settings_supplement(struct settings *settings, const struct settings *more)
{
    if (!make_room(settings, more))
        return ASYNC_ENOMEM;
    for (size_t i = 0; i < more->count; i++)
        if (!find_executor(settings, more->executors[i].name))
            settings->executors[settings->count++] = more->executors[i];
    for (size_t i = 0; i < more->function_count; i++) {
        struct settings_function *known = find_exactly(settings, more->functions[i].name);
        if (known)
            async__section_take(&known->policy, &more->functions[i].policy, ~known->policy.given);
        else
            settings->functions[settings->function_count++] = more->functions[i];
    }
    return 0;
}

void async__settings_free(struct settings *settings)
{
    free(settings->executors);
    free(settings->functions);
    free(settings->warnings);
    *settings = (struct settings){0};
}
