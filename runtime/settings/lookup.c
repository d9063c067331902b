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

const struct policy_section *async__function_section(const struct settings *settings,
                                                     const char *name)
{
    const struct settings_function *found = name ? find_exactly(settings, name) : NULL;
    for (size_t i = 0; name && !found && i < settings->function_count; i++)
        if (!settings->functions[i].needs_exact_case &&
            async__same_letters(async__span(name), settings->functions[i].name))
            found = &settings->functions[i];
    return found ? &found->policy : &async__default_section;
}

const struct policy_section *async__executor_section(const struct settings *settings,
                                                     const char *name)
{
    const struct settings_executor *found = find_executor(settings, name);
    return found ? &found->policy : &async__default_section;
}

struct settings_policy async__settings_policy(const struct settings *settings, const char *function,
                                              const char *executor)
{
    const struct policy_section *home = async__executor_section(settings, executor);
    struct policy_section section = async__default_section;
    async__section_take(&section, home, POLICY_INHERITED);
    async__section_take(&section, async__function_section(settings, function), POLICY_OF_FUNCTION);

    struct settings_policy policy = section.values;
    const struct settings_executor *found = find_executor(settings, executor);
    policy.is_unique &= found && found->config.type == ASYNC_TYPE_DURABLE;
    if (policy.has_cron)
        memcpy(policy.cron_text, section.written.cron, sizeof policy.cron_text);
    if (policy.retry_max_delay == POLICY_AUTO)
        policy.retry_max_delay =
            policy.retry_delay > usual_max_delay ? policy.retry_delay : usual_max_delay;
    if (async__section_gives(home, POLICY_RATE_LIMIT))
        policy.shared_rate.interval = home->values.rate.interval;
    if (async__section_gives(home, POLICY_RATE_BURST))
        policy.shared_rate.burst = home->values.rate.burst;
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

static void drop_executors_from(struct settings *settings, size_t first)
{
    while (settings->count > first)
        free(settings->executors[--settings->count].store.address);
}

/* There is room for them. If there is no memory for an address, it adds none. */
static bool add_executors(struct settings *settings, const struct settings *more)
{
    size_t count_before = settings->count;
    for (size_t i = 0; i < more->count; i++) {
        if (find_executor(settings, more->executors[i].name))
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
    drop_executors_from(settings, 0);
    free(settings->executors);
    free(settings->functions);
    free(settings->warnings);
    *settings = (struct settings){0};
}
