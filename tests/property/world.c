#include "world.h"

#include "context.h"
#include "ledger.h"
#include "scratch.h"
#include "tuning.h"

#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    LARGE_QUEUE = 65536, /* more calls than any round makes */
    SETTINGS_FILES = 3
};

struct world world;

static const char *const names[ALL_EXECUTORS] = {"left", "right", "steal", "made", "aside"};
/* In the order of enum async_executor_type. */
static const char *const types[] = {
    "pool",      "fixed",     "cached", "single",  "thread-per-task",
    "scheduled", "fork-join", "sync",   "external"};

/* The round starts with the first. They differ only in the policies of functions. */
static struct scratch settings[SETTINGS_FILES];
static struct counts at_start;
/* Takes the calls that are forwarded. It always has a thread for one more. */
static async_executor *overflow;
static pthread_t loop_thread;
static int loop_stop;

static ASYNC_PRINTF(1, 2) void describe(const char *format, ...)
{
    size_t used = strlen(world.description);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(world.description + used, sizeof world.description - used, format, arguments);
    va_end(arguments);
}

static bool can_lend(enum async_executor_type type)
{
    return type != ASYNC_TYPE_SINGLE && type != ASYNC_TYPE_SYNC && type != ASYNC_TYPE_EXTERNAL;
}

unsigned world_current(void)
{
    async_executor *current = async_current_executor();
    unsigned index = 0;
    while (index < ALL_EXECUTORS && world.executors[index] != current)
        index++;
    return index;
}

unsigned world_home(void)
{
    unsigned index = world_current();
    return index < EXECUTORS && can_lend(world.types[index]) ? index : ASIDE;
}

static bool host(async_task *task, void *unused)
{
    static _Thread_local unsigned turn;
    (void)unused;
    unsigned choice = enabled(POLICIES) ? turn++ % 4 : 0;
    if (choice == 3)
        return false;
    if (choice == 2)
        async_task_reject(task);
    else if (choice == 0 && enabled(FORWARDS))
        async_task_forward(task, overflow);
    else
        async_task_run(task);
    return true;
}

static bool on_rejection(async_executor *executor, async_task *task, void *context)
{
    (void)executor;
    return host(task, context);
}

/* ASYNC_POLICY_REPORT is rare, because it prints. */
static void choose_policies(struct async_config *config, struct dice *dice)
{
    bool ordered = config->type == ASYNC_TYPE_SINGLE || config->type == ASYNC_TYPE_EXTERNAL;
    for (size_t i = 0; i < ASYNC_MAX_POLICIES; i++) {
        enum async_policy policy;
        do
            policy = (enum async_policy)(1 + below(dice, ASYNC_POLICY_CALLBACK));
        while ((ordered &&
                (policy == ASYNC_POLICY_CALLER_RUNS || policy == ASYNC_POLICY_NEW_THREAD)) ||
               (policy == ASYNC_POLICY_REPORT && !one_in(dice, 16)));
        config->rejection_policy[i] = policy;
        if (policy == ASYNC_POLICY_BLOCK && one_in(dice, 2))
            config->block_timeout = async_micros(below(dice, 200));
        bool passes_on = policy == ASYNC_POLICY_BLOCK ? config->block_timeout.ns != INT64_MAX
                                                      : policy > ASYNC_POLICY_DISCARD;
        if (!passes_on || one_in(dice, 2))
            break;
    }
    config->on_rejection = on_rejection;
}

static struct async_config random_config(size_t index, struct dice *dice)
{
    enum async_executor_type type = world.types[index];
    static const size_t capacities[] = {0, 1, 2, 7, 64, 600, LARGE_QUEUE, ASYNC_UNBOUNDED};
    /* 0 is the default. The small ones fill after a few calls, or a few hundred. */
    static const size_t memories[] = {0, 0, 0, ASYNC_UNBOUNDED, 1024, 1500, 4096, 32768};
    struct async_config config = async_config_of(type);
    size_t capacity = capacities[below(dice, sizeof capacities / sizeof *capacities)];
    unsigned held = world.holdable[index], threads = held + 1 + below(dice, 4);
    config.catch_up = one_in(dice, 2);
    config.wait_for_tasks_to_complete_on_shutdown = !enabled(SHUTDOWNS) || !one_in(dice, 4);
    if (type == ASYNC_TYPE_SYNC)
        return config;
    config.queue_memory = memories[below(dice, sizeof memories / sizeof *memories)];
    if (enabled(POLICIES))
        choose_policies(&config, dice);
    if (type == ASYNC_TYPE_EXTERNAL) {
        config.queue_capacity = capacity ? capacity : 1;
        return config;
    }
    context_choose_hooks(&config, dice);
    config.stack_size = 1024 * 1024;
    config.max_pool_size = type == ASYNC_TYPE_SINGLE ? 1 : threads;
    if (type != ASYNC_TYPE_THREAD_PER_TASK && one_in(dice, 2))
        config.keep_alive = async_micros(below(dice, 300));
    if (type == ASYNC_TYPE_THREAD_PER_TASK || type == ASYNC_TYPE_CACHED)
        return config;
    config.core_pool_size = config.max_pool_size;
    config.queue_capacity = capacity;
    config.allow_core_thread_timeout = one_in(dice, 3);
    config.prestart = one_in(dice, 4);
    config.fifo = type == ASYNC_TYPE_FORK_JOIN && one_in(dice, 2);
    if (type == ASYNC_TYPE_POOL) {
        config.eager_growth = one_in(dice, 3);
        /* A pool that queues first does not grow past its core just because the core is held. */
        unsigned least = held && !config.eager_growth ? held + 1 : 0;
        if (config.eager_growth || capacity != ASYNC_UNBOUNDED)
            config.core_pool_size = least + below(dice, threads - least + 1);
    }
    return config;
}

static void require(bool succeeded)
{
    if (!succeeded) {
        (void)fprintf(stderr, "cannot set the round up: %s\n", async_last_error());
        abort();
    }
}

static struct async_config retune(size_t index, struct dice *dice)
{
    struct async_config config = random_config(index, dice);
    require(async_executor_configure(world.executors[index], &config) == 0);
    return config;
}

void world_resize(struct dice *dice)
{
    if (one_in(dice, 16))
        require(async_reload(NULL) == 0);
    else if (enabled(SERVICE) && one_in(dice, 4))
        require(async_reload(settings[below(dice, SETTINGS_FILES)].path) == 0);
    else
        retune(below(dice, EXECUTORS), dice);
}

static void *run_loop(void *loop)
{
    struct pollfd watched[] = {{async_loop_fd(loop), POLLIN, 0}, {loop_stop, POLLIN, 0}};
    while (poll(watched, 2, -1) > 0 && !watched[1].revents)
        async_loop_run(loop);
    async_loop_close(loop);
    return NULL;
}

static void *open_loop(void *name)
{
    return async_loop_open(name);
}

/* Opened on a thread of its own, because a loop treats its opener as special. */
static void start_loop(const char *name)
{
    void *loop = NULL;
    loop_stop = eventfd(0, EFD_CLOEXEC);
    require(loop_stop >= 0 && pthread_create(&loop_thread, NULL, open_loop, (void *)name) == 0 &&
            pthread_join(loop_thread, &loop) == 0 && loop &&
            pthread_create(&loop_thread, NULL, run_loop, loop) == 0);
    world.has_loop = true;
}

static struct counts count_all(void)
{
    struct counts counts = {0};
    for (size_t i = 0; i < ALL_EXECUTORS; i++) {
        struct async_stats stats = async_executor_stats(world.executors[i]);
        EXPECT(stats.active == 0 && stats.queued == 0);
        EXPECT(stats.delayed == 0 && stats.queued_bytes == 0);
        counts.ran += stats.completed + stats.failed;
        counts.refused += stats.rejected + stats.cancelled;
    }
    return counts;
}

/* Plain pools have the most settings, so they get a larger share. */
static enum async_executor_type random_type(struct dice *dice, enum async_executor_type last)
{
    return one_in(dice, 4) ? ASYNC_TYPE_POOL : (enum async_executor_type)below(dice, last + 1);
}

static void choose_types(struct dice *dice)
{
    world.types[LEFT] = random_type(dice, ASYNC_TYPE_SYNC);
    world.types[RIGHT] = random_type(dice, ASYNC_TYPE_EXTERNAL);
    world.types[STEAL] = ASYNC_TYPE_FORK_JOIN;
    world.types[MADE_IN_CODE] = random_type(dice, ASYNC_TYPE_SYNC);
    world.types[ASIDE] = ASYNC_TYPE_CACHED;
    for (size_t i = 0; i < EXECUTORS; i++)
        if (enabled(HOLDS) && can_lend(world.types[i]))
            world.holdable[i] = below(dice, 3);
}

/*
 * A reload or a restart goes back to these settings. Only fork-join's default size, the number of
 * CPUs, could be too small for the workers that are held.
 */
static struct scratch write_settings(struct dice *dice)
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    require(out);
    for (size_t i = 0; i < MADE_IN_CODE; i++) {
        (void)fprintf(out, "%s.type = %s\n", names[i], types[world.types[i]]);
        if (world.types[i] == ASYNC_TYPE_FORK_JOIN && world.holdable[i])
            (void)fprintf(out, "%s.parallelism = %u\n", names[i], world.holdable[i] + 1);
    }
    tuning_write(out, dice);
    require(fclose(out) == 0);
    struct scratch file = scratch_file(text);
    free(text);
    return file;
}

void world_begin(uint64_t seed, struct dice *dice, unsigned allowed)
{
    world = (struct world){.features = below(dice, 1U << FEATURES) & allowed};
    describe("round %" PRIu64 ", features 0x%x\n", seed, world.features);
    choose_types(dice);
    tuning_choose(dice);
    for (size_t i = 0; i < SETTINGS_FILES; i++)
        settings[i] = write_settings(dice);
    setenv("ASYNC_SETTINGS", settings[0].path, 1);
    require(async_init() == 0);

    struct async_config config = async_config_of(ASYNC_TYPE_CACHED);
    config.max_pool_size = ASYNC_MAX_THREADS;
    config.stack_size = 1024 * 1024;
    require((overflow = async_executor_create("overflow", &config)));
    config = async_config_of(world.types[MADE_IN_CODE]);
    require(async_executor_create(names[MADE_IN_CODE], &config));
    if (world.types[RIGHT] == ASYNC_TYPE_EXTERNAL && one_in(dice, 2))
        start_loop(names[RIGHT]);
    else if (world.types[RIGHT] == ASYNC_TYPE_EXTERNAL)
        require(async_executor_register(names[RIGHT], host, NULL));

    for (size_t i = 0; i < ALL_EXECUTORS; i++)
        require((world.executors[i] = async_executor_find(names[i])));
    for (size_t i = 0; i < EXECUTORS; i++) {
        config = retune(i, dice);
        world.roomy[i] = !enabled(RESIZES) && config.queue_capacity >= LARGE_QUEUE &&
                         (config.queue_memory == 0 || config.queue_memory == ASYNC_UNBOUNDED);
        describe("  %s: %s%s, core %u, max %u, held %u, queue %zu, memory %zu, "
                 "eager %d, policies %d %d %d %d\n",
                 names[i], types[config.type], i == RIGHT && world.has_loop ? " loop" : "",
                 config.core_pool_size, config.max_pool_size, world.holdable[i],
                 config.queue_capacity, config.queue_memory, config.eager_growth,
                 config.rejection_policy[0], config.rejection_policy[1], config.rejection_policy[2],
                 config.rejection_policy[3]);
    }
    at_start = count_all();
}

struct counts world_end(void)
{
    EXPECT(async_shutdown() == 0);
    if (world.has_loop)
        require(eventfd_write(loop_stop, 1) == 0 && pthread_join(loop_thread, NULL) == 0 &&
                close(loop_stop) == 0);
    struct counts counts = count_all();
    require(async_executor_destroy(world.executors[MADE_IN_CODE]) == 0 &&
            async_executor_destroy(overflow) == 0);
    unsetenv("ASYNC_SETTINGS");
    for (size_t i = 0; i < SETTINGS_FILES; i++)
        unlink(settings[i].path);
    return (struct counts){counts.ran - at_start.ran, counts.refused - at_start.refused};
}
