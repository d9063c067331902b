#include "rules.h"

#include "durable.h"
#include "value.h"

#include <string.h>

enum {
    LEAST_DEFAULT_THREADS = 8,
    DEFAULT_THREAD_LIMIT = 1024,
    DEFAULT_QUEUE = 65536,
    DEFAULT_QUEUE_MEMORY = 256 << 20,
    DEFAULT_KEEP_ALIVE_SECONDS = 60,
    DEFAULT_STACK = 8 << 20,
    DEFAULT_LEASE_SECONDS = 30,
    DEFAULT_MAX_CRASHES = 5,
    DEFAULT_KEEP_RESULTS_SECONDS = 24 * 60 * 60,
    DURABLE_BLOCK_SECONDS = 10,
    DURABLE_AWAIT_SECONDS = 20
};

/* A configuration being judged. */
struct subject {
    const struct async_config *config;
    const struct given *given; /* for each field; NULL for a struct made in code */
    struct place place;        /* for a struct made in code */
    struct report *report;
};

static unsigned clamp(unsigned value, unsigned least, unsigned most)
{
    if (value < least)
        return least;
    return value > most ? most : value;
}

struct async_config async__settings_defaults(enum async_executor_type type, unsigned cpus)
{
    struct async_config config = {
        .type = type,
        .queue_capacity = DEFAULT_QUEUE,
        .keep_alive = async_seconds(DEFAULT_KEEP_ALIVE_SECONDS),
        .rejection_policy = {ASYNC_POLICY_BLOCK},
        .block_timeout = ASYNC_FOREVER,
        .stack_size = DEFAULT_STACK,
        .wait_for_tasks_to_complete_on_shutdown = true,
        .await_termination = ASYNC_FOREVER,
    };
    switch (type) {
    case ASYNC_TYPE_POOL:
    case ASYNC_TYPE_FIXED:
    case ASYNC_TYPE_SCHEDULED:
        config.core_pool_size = clamp(cpus, LEAST_DEFAULT_THREADS, ASYNC_MAX_THREADS);
        break;
    case ASYNC_TYPE_FORK_JOIN:
        config.core_pool_size = clamp(cpus, 1, ASYNC_MAX_THREADS);
        break;
    case ASYNC_TYPE_SINGLE:
        config.core_pool_size = 1;
        break;
    case ASYNC_TYPE_THREAD_PER_TASK:
    case ASYNC_TYPE_CACHED:
        config.max_pool_size = DEFAULT_THREAD_LIMIT;
        config.queue_capacity = 0;
        if (type == ASYNC_TYPE_THREAD_PER_TASK)
            config.keep_alive.ns = 0;
        return config;
    case ASYNC_TYPE_SYNC:
        config.queue_capacity = 0;
        break;
    case ASYNC_TYPE_EXTERNAL:
        break;
    case ASYNC_TYPE_DURABLE:
        config.core_pool_size = clamp(cpus, LEAST_DEFAULT_THREADS, ASYNC_MAX_THREADS);
        config.queue_capacity = config.queue_memory = ASYNC_UNBOUNDED;
        config.block_timeout = async_seconds(DURABLE_BLOCK_SECONDS);
        config.await_termination = async_seconds(DURABLE_AWAIT_SECONDS);
        break;
    }
    config.max_pool_size = config.core_pool_size;
    return config;
}

size_t async__settings_queue_memory(const struct async_config *config)
{
    if (config->queue_memory)
        return config->queue_memory;
    return config->queue_capacity == async__settings_defaults(config->type, 1).queue_capacity
               ? DEFAULT_QUEUE_MEMORY
               : ASYNC_UNBOUNDED;
}

static bool has_one_size(enum async_executor_type type)
{
    return type == ASYNC_TYPE_FIXED || type == ASYNC_TYPE_SCHEDULED ||
           type == ASYNC_TYPE_FORK_JOIN || type == ASYNC_TYPE_DURABLE;
}

static size_t chain_length(const struct async_config *config)
{
    size_t length = 0;
    while (length < ASYNC_MAX_POLICIES && config->rejection_policy[length] != ASYNC_POLICY_END)
        length++;
    return length;
}

const char *async__field_needs(const struct async_config *config, enum field field)
{
    if (field == FIELD_KEEP_ALIVE && !config->allow_core_thread_timeout &&
        (has_one_size(config->type) || config->type == ASYNC_TYPE_SINGLE))
        return "allow-core-thread-timeout = true";
    if (field != FIELD_BLOCK_TIMEOUT)
        return NULL;
    for (size_t i = 0; i < chain_length(config); i++)
        if (config->rejection_policy[i] == ASYNC_POLICY_BLOCK)
            return NULL;
    return "block in the rejection-policy";
}

static struct place place_of(const struct subject *subject, enum field field)
{
    return subject->given ? subject->given[field].place : subject->place;
}

struct aside {
    char text[sizeof(struct place_text) + sizeof " (set at )"];
};

/* Points a message at the other key that it speaks of. */
static struct aside where(const struct subject *subject, enum field field)
{
    struct aside aside = {""};
    if (subject->given && subject->given[field].key)
        snprintf(aside.text, sizeof aside.text, " (set at %s)",
                 async__place_text(subject->given[field].place).text);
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
    for (size_t i = 0; i < chain_length(config); i++) {
        if ((single || config->type == ASYNC_TYPE_EXTERNAL) &&
            (chain[i] == ASYNC_POLICY_CALLER_RUNS || chain[i] == ASYNC_POLICY_NEW_THREAD))
            async__report(subject->report, place_of(subject, FIELD_POLICY),
                          "rejection-policy %s does not apply to type %s%s: it would run calls %s",
                          async__policy_name(chain[i]), async__settings_type_name(config->type),
                          where(subject, FIELD_TYPE).text,
                          single ? "out of order" : "off the executor's own thread");
        if (i && !passes_on(chain[i - 1], config))
            async__report(subject->report, place_of(subject, FIELD_POLICY),
                          "rejection-policy %s is never reached: %s never passes a call on%s",
                          async__policy_name(chain[i]), async__policy_name(chain[i - 1]),
                          chain[i - 1] == ASYNC_POLICY_BLOCK ? " without a block-timeout" : "");
    }
}

/* A pool grows past its core only when its queue is full, which the default one hardly ever is. */
static bool never_grows(const struct async_config *config, const struct given *given)
{
    return config->type == ASYNC_TYPE_POOL && !config->eager_growth &&
           (config->queue_capacity == ASYNC_UNBOUNDED || (given && !given[FIELD_QUEUE].key));
}

static void check_sizes(const struct subject *subject)
{
    const struct async_config *config = subject->config;
    const struct given *given = subject->given;
    unsigned core = config->core_pool_size, max = config->max_pool_size;
    /* The least default core, so that the verdict is the same on every machine. */
    if (given && !given[FIELD_CORE].key && core > LEAST_DEFAULT_THREADS)
        core = LEAST_DEFAULT_THREADS;

    if (has_one_size(config->type) && config->type != ASYNC_TYPE_DURABLE && !core)
        async__report(subject->report, place_of(subject, FIELD_CORE),
                      "type %s needs at least 1 thread", async__settings_type_name(config->type));
    else if (core > max)
        async__report(subject->report, place_of(subject, FIELD_CORE),
                      "core-pool-size %u is above max-pool-size %u%s", core, max,
                      where(subject, FIELD_MAX).text);
    else if (max > core && max > 1 && never_grows(config, given) &&
             (!given || given[FIELD_MAX].key))
        async__report(subject->report, place_of(subject, FIELD_MAX),
                      "max-pool-size %u would have no effect: a pool grows past core-pool-size%s "
                      "only when its queue is full, and queue-capacity is %s%s; set a "
                      "queue-capacity, or growth = eager, or core-pool-size = %u",
                      max, where(subject, FIELD_CORE).text,
                      config->queue_capacity == ASYNC_UNBOUNDED ? "unbounded"
                                                                : "left at its default of 65536",
                      where(subject, FIELD_QUEUE).text, max);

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
                      where(subject, FIELD_TYPE).text);
}

/* Whether a later layer than the one that gave `field` set `cause`. */
static bool overtaken(const struct given *given, enum field field, enum field cause)
{
    return given[cause].key && given[cause].place.layer > given[field].place.layer;
}

/*
 * Moves a given field into `values` if it suits what is there. One that does not is an error,
 * unless a later layer is the reason: a layer cannot take a key back, yet may change the type.
 */
static void apply(struct draft *draft, enum field field, struct executor_values *values,
                  struct report *report)
{
    const struct async_config *config = &values->config;
    const struct subject subject = {.given = draft->given};
    struct given *given = &draft->given[field];
    const char *needs = async__field_needs(config, field);
    if (!async__key_applies(given->key, config->type)) {
        const struct key *usual = async__key_for(field, config->type);
        if (!usual && has_one_size(config->type) && field == FIELD_MAX)
            usual = async__key_for(FIELD_CORE, config->type);
        const char *cure = usual ? usual->name : NULL;
        if (given->key->types == 1U << ASYNC_TYPE_DURABLE)
            cure = "type = durable";
        if (!overtaken(draft->given, field, FIELD_TYPE))
            async__report(report, given->place, "%s does not apply to type %s%s%s%s",
                          given->key->name, async__settings_type_name(config->type),
                          where(&subject, FIELD_TYPE).text, cure ? "; use " : "", cure ? cure : "");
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

/* A size given alone moves the other to fit. */
static void fit_sizes(struct async_config *config, const struct given *given)
{
    unsigned *core = &config->core_pool_size, *max = &config->max_pool_size;
    if (given[FIELD_MAX].key) {
        if (!given[FIELD_CORE].key && *core > *max)
            *core = *max;
    } else if (*core > *max || has_one_size(config->type) || never_grows(config, given)) {
        *max = *core ? *core : 1;
    }
}

struct executor_values async__draft_finish(struct draft *draft, unsigned cpus,
                                           struct report *report)
{
    struct executor_values values = {
        .config = async__settings_defaults(draft->values.config.type, cpus),
        .lease = async_seconds(DEFAULT_LEASE_SECONDS),
        .keep_results = async_seconds(DEFAULT_KEEP_RESULTS_SECONDS),
        .max_crashes = DEFAULT_MAX_CRASHES,
    };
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

    const struct subject subject = {.config = config, .given = draft->given, .report = report};
    check_sizes(&subject);
    check_chain(&subject);
    check_durable(&subject);
    return values;
}

/* What a file's syntax would have refused. */
static const char *range_fault(const struct async_config *config)
{
    if ((unsigned)config->type > ASYNC_TYPE_DURABLE)
        return "the type is not an async_executor_type";
    for (size_t i = 0; i < chain_length(config); i++)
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
    if (has_one_size(config->type)) {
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
    if (!fault && !report.status) {
        check_sizes(&subject);
        check_chain(&subject);
        check_durable(&subject);
    }
    return report.status;
}
