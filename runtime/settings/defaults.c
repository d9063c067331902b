#include "defaults.h"

#include "settings.h"

enum {
    DEFAULT_THREAD_LIMIT = 1024,
    DEFAULT_QUEUE = 65536,
    DEFAULT_QUEUE_MEMORY = 256 << 20,
    DEFAULT_KEEP_ALIVE_SECONDS = 60,
    /* With 32 bits of addresses, only some hundreds of the larger stacks would fit. */
    DEFAULT_STACK = (sizeof(void *) < 8 ? 2 : 8) << 20,
    DEFAULT_LEASE_SECONDS = 30,
    DEFAULT_MAX_CRASHES = 5,
    DEFAULT_KEEP_RESULTS_SECONDS = 24 * 60 * 60,
    DURABLE_BLOCK_SECONDS = 10,
    DURABLE_AWAIT_SECONDS = 20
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

struct executor_values async__default_values(enum async_executor_type type, unsigned cpus)
{
    return (struct executor_values){
        .config = async__settings_defaults(type, cpus),
        .lease = async_seconds(DEFAULT_LEASE_SECONDS),
        .keep_results = async_seconds(DEFAULT_KEEP_RESULTS_SECONDS),
        .max_crashes = DEFAULT_MAX_CRASHES,
    };
}
