/* Checking a struct async_config that a program made in code. */
#include "rules.h"
#include "value.h"

#include <string.h>

/* Why a value is out of the range that a settings file allows, or NULL if none is. */
static const char *range_fault(const struct async_config *config)
{
    if ((unsigned)config->type > ASYNC_TYPE_DURABLE)
        return "the type is not an async_executor_type";
    for (size_t i = 0; i < async__chain_length(config); i++)
        if ((unsigned)config->rejection_policy[i] > ASYNC_POLICY_CALLBACK)
            return "rejection-policy holds a value that is not an async_policy";
    if (config->queue_capacity > SETTINGS_MAX_QUEUE && config->queue_capacity != ASYNC_UNBOUNDED)
        return "queue-capacity is out of range; give 0 to 2147483647, or ASYNC_UNBOUNDED";
    if (config->queue_memory && config->queue_memory < SETTINGS_MIN_MEMORY)
        return "queue-memory is out of range; give 1KB or more, ASYNC_UNBOUNDED, or 0 for the "
               "default";
    if (config->keep_alive.ns < 0 || config->block_timeout.ns < 0 ||
        config->await_termination.ns < 0)
        return "keep-alive, block-timeout and await-termination cannot be negative";
    if (!memchr(config->thread_name_prefix, '\0', sizeof config->thread_name_prefix))
        return "thread-name-prefix is longer than 64 bytes";
    if (!async__key_for(FIELD_STACK, config->type))
        return NULL;
    if (!config->max_pool_size || config->max_pool_size > ASYNC_MAX_THREADS)
        return "max-pool-size is out of range; give 1 to 32767";
    if (config->stack_size < SETTINGS_MIN_STACK || config->stack_size > SETTINGS_MAX_STACK)
        return "stack-size is out of range; give 64KB to 1GB";
    if (config->thread_priority < SETTINGS_MIN_PRIORITY ||
        config->thread_priority > SETTINGS_MAX_PRIORITY)
        return "thread-priority is out of range; give -20 to 19";
    return NULL;
}

/* The fields that make a type what it is must keep their defaults. */
static void check_shape(const struct subject *subject)
{
    static const enum field shape[] = {FIELD_CORE,   FIELD_MAX,        FIELD_QUEUE,
                                       FIELD_GROWTH, FIELD_KEEP_ALIVE, FIELD_ORDER};
    const struct async_config *config = subject->config;
    const char *type = async__settings_type_name(config->type);
    const struct executor_values given = {.config = *config};
    struct executor_values preset = {.config = async__settings_defaults(config->type, 1)};
    bool is_durable = config->type == ASYNC_TYPE_DURABLE;
    if (async__has_one_size(config->type)) {
        preset.config.max_pool_size = config->max_pool_size;
        bool only_submits = is_durable && !config->core_pool_size && config->max_pool_size == 1;
        if (config->core_pool_size != config->max_pool_size && !only_submits)
            async__report(subject->report, subject->place,
                          "type %s has one size, but core-pool-size is %u and max-pool-size is %u",
                          type, config->core_pool_size, config->max_pool_size);
    }
    for (size_t i = 0; i < sizeof shape / sizeof *shape; i++) {
        if (async__key_for(shape[i], config->type) || async__field_equal(&given, &preset, shape[i]))
            continue;
        const struct key *key = async__key_for(
            shape[i], shape[i] == FIELD_ORDER ? ASYNC_TYPE_FORK_JOIN : ASYNC_TYPE_POOL);
        async__report(subject->report, subject->place,
                      "%s does not apply to type %s; leave it at %s", key->name, type,
                      async__value_text(key, &preset).text);
    }
    if (is_durable && !(async__field_equal(&given, &preset, FIELD_MEMORY) &&
                        async__field_equal(&given, &preset, FIELD_POLICY)))
        async__report(subject->report, subject->place,
                      "queue-memory and rejection-policy do not apply to type durable; leave them "
                      "at unbounded and block");
}

int async__settings_check(const char *name, const struct async_config *config,
                          struct settings_errors *errors)
{
    struct report report = async__report_start(errors);
    char label[sizeof "executor ''" + ASYNC_MAX_NAME] = "executor";
    const struct subject subject = {.config = config, .place = {.name = label}, .report = &report};
    if (!async__name_check(async__span(name ? name : ""), subject.place, &report))
        return report.status;
    snprintf(label, sizeof label, "executor '%s'", name);

    const char *fault = config ? range_fault(config) : "the configuration is NULL";
    if (fault)
        async__report(&report, subject.place, "%s", fault);
    else
        check_shape(&subject);
    if (!report.status)
        async__rules_check(&subject);
    return report.status;
}
