#include "rules.h"

#include "defaults.h"
#include "value.h"

bool async__has_one_size(enum async_executor_type type)
{
    return type == ASYNC_TYPE_FIXED || type == ASYNC_TYPE_SCHEDULED ||
           type == ASYNC_TYPE_FORK_JOIN || type == ASYNC_TYPE_DURABLE;
}

size_t async__chain_length(const struct async_config *config)
{
    size_t length = 0;
    while (length < ASYNC_MAX_POLICIES && config->rejection_policy[length] != ASYNC_POLICY_END)
        length++;
    return length;
}

const char *async__field_needs(const struct async_config *config, enum field field)
{
    if (field == FIELD_KEEP_ALIVE && !config->allow_core_thread_timeout &&
        (async__has_one_size(config->type) || config->type == ASYNC_TYPE_SINGLE))
        return "allow-core-thread-timeout = true";
    if (field != FIELD_BLOCK_TIMEOUT)
        return NULL;
    for (size_t i = 0; i < async__chain_length(config); i++)
        if (config->rejection_policy[i] == ASYNC_POLICY_BLOCK)
            return NULL;
    return "block in the rejection-policy";
}

static struct place place_of(const struct subject *subject, enum field field)
{
    return subject->given ? subject->given[field].place : subject->place;
}

struct aside async__set_at(const struct given *given, enum field field)
{
    struct aside aside = {""};
    if (given && given[field].key)
        snprintf(aside.text, sizeof aside.text, " (set at %s)",
                 async__place_text(given[field].place).text);
    return aside;
}

static bool passes_on(enum async_policy policy, const struct async_config *config)
{
    if (policy == ASYNC_POLICY_BLOCK)
        return config->block_timeout.ns != INT64_MAX;
    return policy != ASYNC_POLICY_ABORT && policy != ASYNC_POLICY_CALLER_RUNS &&
           policy != ASYNC_POLICY_DISCARD;
}

static void check_chain(const struct subject *subject)
{
    const struct async_config *config = subject->config;
    const enum async_policy *chain = config->rejection_policy;
    bool single = config->type == ASYNC_TYPE_SINGLE;
    for (size_t i = 0; i < async__chain_length(config); i++) {
        if ((single || config->type == ASYNC_TYPE_EXTERNAL) &&
            (chain[i] == ASYNC_POLICY_CALLER_RUNS || chain[i] == ASYNC_POLICY_NEW_THREAD))
            async__report(subject->report, place_of(subject, FIELD_POLICY),
                          "rejection-policy %s does not apply to type %s%s: it would run calls %s",
                          async__policy_name(chain[i]), async__settings_type_name(config->type),
                          async__set_at(subject->given, FIELD_TYPE).text,
                          single ? "out of order" : "off the executor's own thread");
        if (i && !passes_on(chain[i - 1], config))
            async__report(subject->report, place_of(subject, FIELD_POLICY),
                          "rejection-policy %s is never reached: %s never passes a call on%s",
                          async__policy_name(chain[i]), async__policy_name(chain[i - 1]),
                          chain[i - 1] == ASYNC_POLICY_BLOCK ? " without a block-timeout" : "");
    }
}

bool async__never_grows(const struct async_config *config, const struct given *given)
{
    return config->type == ASYNC_TYPE_POOL && !config->eager_growth &&
           (config->queue_capacity == ASYNC_UNBOUNDED || (given && !given[FIELD_QUEUE].key));
}

static void check_sizes(const struct subject *subject)
{
    const struct async_config *config = subject->config;
    const struct given *given = subject->given;
    unsigned core = config->core_pool_size, max = config->max_pool_size;
    /* The default core size depends on the CPUs. Use its least, so that all machines agree. */
    if (given && !given[FIELD_CORE].key && core > LEAST_DEFAULT_THREADS)
        core = LEAST_DEFAULT_THREADS;

    if (async__has_one_size(config->type) && config->type != ASYNC_TYPE_DURABLE && !core)
        async__report(subject->report, place_of(subject, FIELD_CORE),
                      "type %s needs at least 1 thread", async__settings_type_name(config->type));
    else if (core > max)
        async__report(subject->report, place_of(subject, FIELD_CORE),
                      "core-pool-size %u is above max-pool-size %u%s", core, max,
                      async__set_at(subject->given, FIELD_MAX).text);
    else if (max > core && max > 1 && async__never_grows(config, given) &&
             (!given || given[FIELD_MAX].key))
        async__report(subject->report, place_of(subject, FIELD_MAX),
                      "max-pool-size %u would have no effect: a pool grows past core-pool-size%s "
                      "only when its queue is full, and queue-capacity is %s%s; set a "
                      "queue-capacity, or growth = eager, or core-pool-size = %u",
                      max, async__set_at(subject->given, FIELD_CORE).text,
                      config->queue_capacity == ASYNC_UNBOUNDED ? "unbounded"
                                                                : "left at its default of 65536",
                      async__set_at(subject->given, FIELD_QUEUE).text, max);

    if (config->type == ASYNC_TYPE_EXTERNAL && !config->queue_capacity)
        async__report(subject->report, place_of(subject, FIELD_QUEUE),
                      "queue-capacity 0 does not apply to type external: a loop has no idle "
                      "thread to hand a call to");
}

static void check_durable(const struct subject *subject)
{
    if (subject->config->type != ASYNC_TYPE_DURABLE)
        return;
    if (subject->given && !subject->given[FIELD_STORE].key)
        async__report(subject->report, place_of(subject, FIELD_TYPE),
                      "type durable needs a store; add 'store = jobs.db', or a postgresql:// URL");
    if (!subject->config->block_timeout.ns)
        async__report(subject->report, place_of(subject, FIELD_BLOCK_TIMEOUT),
                      "block-timeout 0 does not apply to type durable%s: a submitter must wait for "
                      "the store; give a time such as 10s",
                      async__set_at(subject->given, FIELD_TYPE).text);
}

void async__rules_check(const struct subject *subject)
{
    check_sizes(subject);
    check_chain(subject);
    check_durable(subject);
}
