#include "world.h"

#include "ledger.h"
#include "scratch.h"

#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct world world;

static const char *const names[EXECUTORS] = {"left", "right", "steal", "made"};
/* In the order of enum async_executor_type. */
static const char *const types[] = {
    "pool",      "fixed",     "cached", "single",  "thread-per-task",
    "scheduled", "fork-join", "sync",   "external"};

static struct scratch settings;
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

static struct async_config random_config(enum async_executor_type type, struct dice *dice)
{
    static const size_t capacities[] = {0, 1, 2, 7, 64, 600, 65536, ASYNC_UNBOUNDED};
    struct async_config config = async_config_of(type);
    size_t capacity = capacities[below(dice, sizeof capacities / sizeof *capacities)];
    unsigned threads = 1 + below(dice, 4);
    config.catch_up = one_in(dice, 2);
    config.wait_for_tasks_to_complete_on_shutdown = !enabled(SHUTDOWNS) || !one_in(dice, 4);
    if (type == ASYNC_TYPE_SYNC)
        return config;
    if (enabled(POLICIES))
        choose_policies(&config, dice);
    if (type == ASYNC_TYPE_EXTERNAL) {
        config.queue_capacity = capacity ? capacity : 1;
        return config;
    }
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
        if (config.eager_growth || capacity != ASYNC_UNBOUNDED)
            config.core_pool_size = below(dice, threads + 1);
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

static struct async_config retune(async_executor *executor, struct dice *dice)
{
    struct async_config config = random_config(async_executor_config(executor).type, dice);
    require(async_executor_configure(executor, &config) == 0);
    return config;
}

void world_resize(struct dice *dice)
{
    if (one_in(dice, 16))
        require(async_reload(NULL) == 0);
    else
        retune(world.executors[below(dice, EXECUTORS)], dice);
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
    for (size_t i = 0; i < EXECUTORS; i++) {
        struct async_stats stats = async_executor_stats(world.executors[i]);
        EXPECT(stats.active == 0 && stats.queued == 0);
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

void world_begin(uint64_t seed, struct dice *dice, unsigned allowed)
{
    world = (struct world){.features = below(dice, 1U << FEATURES) & allowed};
    describe("round %" PRIu64 ", features 0x%x\n", seed, world.features);
    enum async_executor_type left = random_type(dice, ASYNC_TYPE_SYNC);
    enum async_executor_type right = random_type(dice, ASYNC_TYPE_EXTERNAL);
    char text[128];
    (void)snprintf(text, sizeof text, "left.type = %s\nright.type = %s\n", types[left],
                   types[right]);
    settings = scratch_file(text);
    setenv("ASYNC_SETTINGS", settings.path, 1);
    require(async_init() == 0);

    struct async_config config = async_config_of(ASYNC_TYPE_CACHED);
    config.max_pool_size = ASYNC_MAX_THREADS;
    config.stack_size = 1024 * 1024;
    require((overflow = async_executor_create("overflow", &config)));
    config = async_config_of(random_type(dice, ASYNC_TYPE_SYNC));
    require(async_executor_create(names[MADE_IN_CODE], &config));
    if (right == ASYNC_TYPE_EXTERNAL && one_in(dice, 2))
        start_loop(names[RIGHT]);
    else if (right == ASYNC_TYPE_EXTERNAL)
        require(async_executor_register(names[RIGHT], host, NULL));

    for (size_t i = 0; i < EXECUTORS; i++) {
        require((world.executors[i] = async_executor_find(names[i])));
        config = retune(world.executors[i], dice);
        describe("  %s: %s%s, core %u, max %u, queue %zu, eager %d, policies %d %d %d %d\n",
                 names[i], types[config.type], i == RIGHT && world.has_loop ? " loop" : "",
                 config.core_pool_size, config.max_pool_size, config.queue_capacity,
                 config.eager_growth, config.rejection_policy[0], config.rejection_policy[1],
                 config.rejection_policy[2], config.rejection_policy[3]);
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
    unlink(settings.path);
    return (struct counts){counts.ran - at_start.ran, counts.refused - at_start.refused};
}
