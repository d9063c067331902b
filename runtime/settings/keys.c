#include "keys.h"

#include <string.h>

enum {
    POOL = 1 << ASYNC_TYPE_POOL,
    FIXED = 1 << ASYNC_TYPE_FIXED | 1 << ASYNC_TYPE_SCHEDULED,
    CACHED = 1 << ASYNC_TYPE_CACHED,
    SINGLE = 1 << ASYNC_TYPE_SINGLE,
    PER_TASK = 1 << ASYNC_TYPE_THREAD_PER_TASK,
    FORK_JOIN = 1 << ASYNC_TYPE_FORK_JOIN,
    EXTERNAL = 1 << ASYNC_TYPE_EXTERNAL,
    DURABLE = 1 << ASYNC_TYPE_DURABLE,
    WITH_CORE = POOL | FIXED | SINGLE | FORK_JOIN,
    WITH_THREADS = WITH_CORE | CACHED | PER_TASK,
    ANY = WITH_THREADS | EXTERNAL | DURABLE | 1 << ASYNC_TYPE_SYNC
};

#define SPRING(property) "spring.task.execution." property

/* Of the keys that set one field for one type, the usual one comes first. */
static const struct key keys[] = {
    {"type", FIELD_TYPE, SYNTAX_TYPE, ANY, NULL},
    {"store", FIELD_STORE, SYNTAX_ADDRESS, DURABLE, NULL},
    {"lease", FIELD_LEASE, SYNTAX_LEASE, DURABLE, NULL},
    {"max-crashes", FIELD_MAX_CRASHES, SYNTAX_CRASHES, DURABLE, NULL},
    {"keep-results", FIELD_KEEP_RESULTS, SYNTAX_DURATION, DURABLE, NULL},
    {"pool-size", FIELD_CORE, SYNTAX_THREADS, FIXED | DURABLE, NULL},
    {"parallelism", FIELD_CORE, SYNTAX_THREADS, FORK_JOIN, NULL},
    {"core-pool-size", FIELD_CORE, SYNTAX_THREADS, POOL | FIXED | FORK_JOIN | DURABLE,
     SPRING("pool.core-size")},
    {"concurrency-limit", FIELD_MAX, SYNTAX_THREADS, PER_TASK, NULL},
    {"max-pool-size", FIELD_MAX, SYNTAX_THREADS, POOL | CACHED | PER_TASK, SPRING("pool.max-size")},
    {"queue-capacity", FIELD_QUEUE, SYNTAX_CAPACITY, WITH_CORE | EXTERNAL,
     SPRING("pool.queue-capacity")},
    {"queue-memory", FIELD_MEMORY, SYNTAX_MEMORY, WITH_THREADS | EXTERNAL, NULL},
    {"growth", FIELD_GROWTH, SYNTAX_GROWTH, POOL, NULL},
    {"keep-alive", FIELD_KEEP_ALIVE, SYNTAX_DURATION, WITH_CORE | CACHED,
     SPRING("pool.keep-alive")},
    {"keep-alive-seconds", FIELD_KEEP_ALIVE, SYNTAX_SECONDS, WITH_CORE | CACHED, NULL},
    {"allow-core-thread-timeout", FIELD_CORE_TIMEOUT, SYNTAX_BOOLEAN, WITH_CORE,
     SPRING("pool.allow-core-thread-timeout")},
    {"prestart", FIELD_PRESTART, SYNTAX_BOOLEAN, WITH_CORE, NULL},
    {"order", FIELD_ORDER, SYNTAX_ORDER, FORK_JOIN, NULL},
    {"missed-runs", FIELD_MISSED_RUNS, SYNTAX_MISSED_RUNS, ANY, NULL},
    {"rejection-policy", FIELD_POLICY, SYNTAX_POLICIES, WITH_THREADS | EXTERNAL, NULL},
    {"block-timeout", FIELD_BLOCK_TIMEOUT, SYNTAX_DURATION, WITH_THREADS | EXTERNAL | DURABLE,
     NULL},
    {"thread-name-prefix", FIELD_PREFIX, SYNTAX_PREFIX, WITH_THREADS | DURABLE,
     SPRING("thread-name-prefix")},
    {"stack-size", FIELD_STACK, SYNTAX_SIZE, WITH_THREADS | DURABLE, NULL},
    {"thread-priority", FIELD_PRIORITY, SYNTAX_PRIORITY, WITH_THREADS | DURABLE, NULL},
    {"wait-for-tasks-to-complete-on-shutdown", FIELD_WAIT, SYNTAX_BOOLEAN, ANY,
     SPRING("shutdown.await-termination")},
    {"await-termination", FIELD_AWAIT, SYNTAX_DURATION, ANY,
     SPRING("shutdown.await-termination-period")},
    {"await-termination-seconds", FIELD_AWAIT, SYNTAX_SECONDS, ANY, NULL},
};
static const struct key *const keys_end = keys + sizeof keys / sizeof *keys;

static const char *const policy_keys[POLICY_FIELD_COUNT] = {
    [POLICY_MAX_RETRIES] = "max-retries",
    [POLICY_RETRY_DELAY] = "retry-delay",
    [POLICY_RETRY_MULTIPLIER] = "retry-multiplier",
    [POLICY_RETRY_MAX_DELAY] = "retry-max-delay",
    [POLICY_RETRY_JITTER] = "retry-jitter",
    [POLICY_RETRY_ON] = "retry-on",
    [POLICY_NO_RETRY_ON] = "no-retry-on",
    [POLICY_TIMEOUT] = "timeout",
    [POLICY_RATE_LIMIT] = "rate-limit",
    [POLICY_RATE_BURST] = "rate-burst",
    [POLICY_CONCURRENCY_LIMIT] = "concurrency-limit",
    [POLICY_CRON] = "cron",
    [POLICY_UNIQUE] = "unique",
    [POLICY_OPTIONAL] = "optional",
};

#define MEMBER(name) \
    offsetof(struct executor_values, name), sizeof(((struct executor_values *)NULL)->name)

static const struct {
    size_t offset, size;
} members[FIELD_COUNT] = {
    [FIELD_TYPE] = {MEMBER(config.type)},
    [FIELD_STORE] = {MEMBER(address)},
    [FIELD_LEASE] = {MEMBER(lease)},
    [FIELD_MAX_CRASHES] = {MEMBER(max_crashes)},
    [FIELD_KEEP_RESULTS] = {MEMBER(keep_results)},
    [FIELD_CORE] = {MEMBER(config.core_pool_size)},
    [FIELD_MAX] = {MEMBER(config.max_pool_size)},
    [FIELD_QUEUE] = {MEMBER(config.queue_capacity)},
    [FIELD_MEMORY] = {MEMBER(config.queue_memory)},
    [FIELD_GROWTH] = {MEMBER(config.eager_growth)},
    [FIELD_KEEP_ALIVE] = {MEMBER(config.keep_alive)},
    [FIELD_CORE_TIMEOUT] = {MEMBER(config.allow_core_thread_timeout)},
    [FIELD_PRESTART] = {MEMBER(config.prestart)},
    [FIELD_ORDER] = {MEMBER(config.fifo)},
    [FIELD_MISSED_RUNS] = {MEMBER(config.catch_up)},
    [FIELD_POLICY] = {MEMBER(config.rejection_policy)},
    [FIELD_BLOCK_TIMEOUT] = {MEMBER(config.block_timeout)},
    [FIELD_PREFIX] = {MEMBER(config.thread_name_prefix)},
    [FIELD_STACK] = {MEMBER(config.stack_size)},
    [FIELD_PRIORITY] = {MEMBER(config.thread_priority)},
    [FIELD_WAIT] = {MEMBER(config.wait_for_tasks_to_complete_on_shutdown)},
    [FIELD_AWAIT] = {MEMBER(config.await_termination)},
};

const struct key *async__key_find(struct span name)
{
    for (const struct key *key = keys; key < keys_end; key++)
        if (async__same_word(name, key->name))
            return key;
    return NULL;
}

const struct key *async__key_find_spring(struct span property)
{
    for (const struct key *key = keys; key < keys_end; key++)
        if (key->spring_name && async__same_word(property, key->spring_name))
            return key;
    return NULL;
}

const struct key *async__key_for(enum field field, enum async_executor_type type)
{
    for (const struct key *key = keys; key < keys_end; key++)
        if (key->field == field && async__key_applies(key, type))
            return key;
    return NULL;
}

enum policy_field async__policy_key_find(struct span name, unsigned fields)
{
    for (enum policy_field field = 0; field < POLICY_FIELD_COUNT; field++)
        if (fields & 1U << field && async__same_word(name, policy_keys[field]))
            return field;
    return POLICY_FIELD_COUNT;
}

const char *async__policy_key_name(enum policy_field field)
{
    return policy_keys[field];
}

static void offer(struct nearest *nearest, struct span typed, const char *name)
{
    if (name)
        async__nearest_offer(nearest, name, async__word_distance(typed, name));
}

static void offer_policy_keys(struct nearest *nearest, struct span typed, unsigned fields)
{
    for (enum policy_field field = 0; field < POLICY_FIELD_COUNT; field++)
        if (fields & 1U << field)
            offer(nearest, typed, policy_keys[field]);
}

const char *async__key_nearest(struct span name)
{
    struct nearest nearest = {0};
    for (const struct key *key = keys; key < keys_end; key++)
        offer(&nearest, name, key->name);
    offer_policy_keys(&nearest, name, POLICY_OF_EXECUTOR);
    return nearest.word;
}

const char *async__key_nearest_for_function(struct span name)
{
    struct nearest nearest = {0};
    offer_policy_keys(&nearest, name, POLICY_OF_FUNCTION);
    return nearest.word;
}

const char *async__key_nearest_spring(struct span property)
{
    struct nearest nearest = {0};
    for (const struct key *key = keys; key < keys_end; key++)
        offer(&nearest, property, key->spring_name);
    return nearest.word;
}

bool async__key_applies(const struct key *key, enum async_executor_type type)
{
    return key->types & 1U << type;
}

const void *async__field_of(const struct executor_values *values, enum field field)
{
    return (const char *)values + members[field].offset;
}

void async__field_set(struct executor_values *values, enum field field, const void *value)
{
    memcpy((char *)values + members[field].offset, value, members[field].size);
}

bool async__field_equal(const struct executor_values *a, const struct executor_values *b,
                        enum field field)
{
    if (field == FIELD_STORE)
        return a->address.length == b->address.length &&
               (!a->address.length || !memcmp(a->address.at, b->address.at, a->address.length));
    return memcmp(async__field_of(a, field), async__field_of(b, field), members[field].size) == 0;
}
