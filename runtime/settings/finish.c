#include "finish.h"

#include "defaults.h"
#include "durable.h"
#include "rules.h"

/* Whether a later layer than the one that gave `field` set `cause`. */
static bool overtaken(const struct given *given, enum field field, enum field cause)
{
    return given[cause].key && given[cause].place.layer > given[field].place.layer;
}

/*
 * Copies a given field into `values` if it suits the fields that are there already. If not, it is
 * an error, unless a later layer caused the mismatch. For example, ASYNC_MAIL_TYPE=sync has no way
 * to remove the file's core-pool-size, so that key is dropped without an error.
 */
static void apply(struct draft *draft, enum field field, struct executor_values *values,
                  struct report *report)
{
    const struct async_config *config = &values->config;
    struct given *given = &draft->given[field];
    const char *needs = async__field_needs(config, field);
    if (!async__key_applies(given->key, config->type)) {
        const struct key *usual = async__key_for(field, config->type);
        if (!usual && async__has_one_size(config->type) && field == FIELD_MAX)
            usual = async__key_for(FIELD_CORE, config->type);
        const char *cure = usual ? usual->name : NULL;
        if (given->key->types == 1U << ASYNC_TYPE_DURABLE)
            cure = "type = durable";
        if (!overtaken(draft->given, field, FIELD_TYPE))
            async__report(report, given->place, "%s does not apply to type %s%s%s%s",
                          given->key->name, async__settings_type_name(config->type),
                          async__set_at(draft->given, FIELD_TYPE).text, cure ? "; use " : "",
                          cure ? cure : "");
    } else if (needs) {
        enum field cause = field == FIELD_KEEP_ALIVE ? FIELD_CORE_TIMEOUT : FIELD_POLICY;
        if (!overtaken(draft->given, field, FIELD_TYPE) && !overtaken(draft->given, field, cause))
            async__report(report, given->place, "%s does not apply to type %s without %s",
                          given->key->name, async__settings_type_name(config->type), needs);
    } else {
        async__field_set(values, field, async__field_of(&draft->values, field));
        return;
    }
    given->key = NULL;
}

/* If only one of the core size and the maximum size was given, the other is moved to fit it. */
static void fit_sizes(struct async_config *config, const struct given *given)
{
    unsigned *core = &config->core_pool_size, *max = &config->max_pool_size;
    if (given[FIELD_MAX].key) {
        if (!given[FIELD_CORE].key && *core > *max)
            *core = *max;
    } else if (*core > *max || async__has_one_size(config->type) ||
               async__never_grows(config, given)) {
        *max = *core ? *core : 1;
    }
}

struct executor_values async__draft_finish(struct draft *draft, unsigned cpus,
                                           struct report *report)
{
    struct executor_values values = async__default_values(draft->values.config.type, cpus);
    struct async_config *config = &values.config;
    async__draft_drop_durable_keys(draft);
    for (enum field field = FIELD_TYPE; field < FIELD_COUNT; field++)
        if (draft->given[field].key)
            apply(draft, field, &values, report);
    fit_sizes(config, draft->given);
    /* A queue-capacity lifts the default limit on memory, even if it repeats its own default. */
    if (draft->given[FIELD_QUEUE].key && !config->queue_memory &&
        async__settings_queue_memory(config) != ASYNC_UNBOUNDED)
        config->queue_memory = ASYNC_UNBOUNDED;
    if (!config->thread_name_prefix[0])
        snprintf(config->thread_name_prefix, sizeof config->thread_name_prefix, "%s-", draft->name);

    async__rules_check(
        &(struct subject){.config = config, .given = draft->given, .report = report});
    return values;
}
