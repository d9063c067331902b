#include "lookup.h"

#include "section.h"
#include "spelling.h"

#include <string.h>

static const int64_t usual_max_delay = INT64_C(300000000000); /* five minutes */

struct settings_executor *async__executor_named(const struct settings *settings, const char *name)
{
    for (size_t i = 0; name && i < settings->count; i++)
        if (async__same_letters(async__span(name), settings->executors[i].name))
            return &settings->executors[i];
    return NULL;
}

struct settings_function *async__function_named(const struct settings *settings, const char *name)
{
    for (size_t i = 0; i < settings->function_count; i++)
        if (strcmp(name, settings->functions[i].name) == 0)
            return &settings->functions[i];
    return NULL;
}

const struct policy_section *async__function_section(const struct settings *settings,
                                                     const char *name)
{
    const struct settings_function *found = name ? async__function_named(settings, name) : NULL;
    for (size_t i = 0; name && !found && i < settings->function_count; i++)
        if (!settings->functions[i].needs_exact_case &&
            async__same_letters(async__span(name), settings->functions[i].name))
            found = &settings->functions[i];
    return found ? &found->policy : &async__default_section;
}

const struct policy_section *async__executor_section(const struct settings *settings,
                                                     const char *name)
{
    const struct settings_executor *found = async__executor_named(settings, name);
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
    const struct settings_executor *found = async__executor_named(settings, executor);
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
