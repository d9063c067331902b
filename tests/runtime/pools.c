/* A pool's threads: when they start and end, and how they are made. */
#include "fixture.h"

#include "back_end.h"

#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>

TEST(jdk_threads_start_lazily_one_for_each_call_up_to_the_core)
{
    async_executor *pool = use(pool_of(3, 3, 10, ASYNC_POLICY_BLOCK));
    CHECK_EQ(async_executor_stats(pool).threads, 0);
    for (size_t calls = 1; calls <= 5; calls++) {
        CHECK_GIVES(twice_async(1), 2);
        CHECK_EQ(async_executor_stats(pool).threads, calls < 3 ? calls : 3);
    }
}

TEST(prestart_starts_the_core_threads_with_the_runtime)
{
    start("[front]\ncore-pool-size=3\nmax-pool-size=6\nqueue-capacity=1\nprestart=true\n");
    CHECK_EQ(stats_of("front").threads, 3);
    CHECK_EQ(stats_of("back").threads, 0);
    struct async_config config = pool_of(2, 2, 1, ASYNC_POLICY_BLOCK);
    config.prestart = true;
    CHECK_EQ(async_executor_stats(use(config)).threads, 2);
}

TEST(jdk_idle_threads_above_the_core_retire)
{
    struct async_config config = pool_of(2, 5, 0, ASYNC_POLICY_ABORT);
    config.keep_alive = async_millis(5);
    async_executor *pool = use(config);
    occupy(5);
    gate_open(&gate);
    AWAIT(async_executor_stats(pool).threads <= 2);
    sleep_micros(30000);
    CHECK_EQ(async_executor_stats(pool).threads, 2);
    CHECK_EQ(async_executor_stats(pool).largest_threads, 5);
}

TEST(a_thread_stays_for_its_keep_alive)
{
    struct async_config config = pool_of(0, 1, 0, ASYNC_POLICY_BLOCK);
    config.keep_alive = async_millis(60);
    async_executor *pool = use(config);
    int64_t began = now_ns();
    CHECK_GIVES(twice_async(1), 2);
    AWAIT(async_executor_stats(pool).threads == 0);
    CHECK(now_ns() - began >= config.keep_alive.ns);
}

TEST(core_threads_can_time_out_and_come_back)
{
    start("[default]\ncore-pool-size=2\nallow-core-thread-timeout=true\nkeep-alive=2ms\n");
    for (int round = 0; round < 3; round++) {
        CHECK_GIVES(twice_async(round), 2 * round);
        AWAIT(stats_of("default").threads == 0);
    }
}

TEST(promise1_a_call_that_races_the_last_threads_retirement_runs)
{
    for (size_t queue = 0; queue <= 4; queue += 4, reset()) {
        struct async_config config = pool_of(0, 1, queue, ASYNC_POLICY_BLOCK);
        config.keep_alive = async_micros(50);
        use(config);
        for (int i = 0; i < 600; i++) {
            CHECK_GIVES(twice_async(i), 2 * i);
            sleep_micros(i % 150);
        }
    }
}

/* A call is submitted only once the pool has had time to go idle, so one thread can serve all. */
static void check_reuse(struct async_config config)
{
    async_executor *pool = use(config);
    for (int i = 0; i < 20; i++) {
        CHECK_GIVES(twice_async(i), 2 * i);
        CHECK_EQ(async_executor_await_idle(pool, ASYNC_FOREVER), 0);
        sleep_micros(2000);
    }
    CHECK(async_executor_stats(pool).largest_threads < 10);
}

TEST(cached_reuses_an_idle_thread)
{
    check_reuse(async_config_of(ASYNC_TYPE_CACHED));
}

TEST(eager_growth_reuses_an_idle_thread)
{
    struct async_config config = pool_of(1, 20, 10, ASYNC_POLICY_BLOCK);
    config.eager_growth = true;
    check_reuse(config);
}

static int calls_on_this_thread(void *unused)
{
    static _Thread_local int calls;
    (void)unused;
    return ++calls;
}

TEST(thread_per_task_never_reuses_a_thread)
{
    start("[default]\ntype=thread-per-task\nconcurrency-limit=2\n");
    ASYNC_FUTURE(int) futures[50];
    for (size_t i = 0; i < COUNT(futures); i++)
        futures[i] = run_async(calls_on_this_thread, NULL);
    for (size_t i = 0; i < COUNT(futures); i++)
        CHECK_GIVES(futures[i], 1);
    AWAIT(stats_of("default").threads == 0);
}

static long next_in_order, out_of_order;

static void check_turn(void *turn)
{
    out_of_order += *(const char *)turn != (char)(next_in_order++ % 100);
}

TEST(single_keeps_strict_order_through_a_full_queue)
{
    static char turns[100];
    for (size_t i = 0; i < COUNT(turns); i++)
        turns[i] = (char)i;
    const char *capacities[] = {"1", "7", "unbounded"};
    for (size_t i = 0; i < COUNT(capacities); i++) {
        start("[front]\ntype=single\nqueue-capacity=%s\n", capacities[i]);
        next_in_order = out_of_order = 0;
        for (int call = 0; call < 10000; call++)
            async_execute(async_executor_find("front"), check_turn, &turns[call % 100]);
        async_shutdown();
        CHECK_EQ(next_in_order, 10000);
        CHECK_EQ(out_of_order, 0);
    }
}

TEST(an_unbounded_queue_takes_more_than_the_default_capacity)
{
    async_executor *pool = use(pool_of(1, 1, ASYNC_UNBOUNDED, ASYNC_POLICY_ABORT));
    occupy(1);
    for (int i = 0; i < 150000; i++)
        tick();
    CHECK_EQ(async_executor_stats(pool).queued, 150000);
    gate_open(&gate);
    async_shutdown();
    CHECK_EQ(ticks(), 150000);
}

TEST(calls_that_need_each_other_each_get_an_idle_worker)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        struct kind kind = kind_at(i);
        if (kind.config.type == ASYNC_TYPE_SINGLE)
            continue;
        label("%s", kind.name);
        use(kind.config);
        for (int round = 0; round < 200; round++) {
            struct latch both = LATCH(2);
            ASYNC_FUTURE(int) pair[] = {run_async(meet, &both), run_async(meet, &both)};
            CHECK_ENDS(async_all(pair, 2), 0);
        }
    }
}

TEST(threads_are_named_by_prefix_and_number)
{
    start("[default]\ncore-pool-size=2\nthread-name-prefix=learn-Async-\n");
    CHECK_TEXT(place_of(where_async()).thread, "learn-Async-1");
    CHECK_TEXT(place_of(where_async()).thread, "learn-Async-2");
}

static int system_name(void *name)
{
    return prctl(PR_GET_NAME, name);
}

TEST(a_long_thread_name_keeps_its_number_in_the_system_and_is_whole_in_the_api)
{
    start("[default]\ncore-pool-size=13\nthread-name-prefix=asyncServiceExecutor-\n");
    occupy(11);
    char name[16] = "";
    CHECK_GIVES(run_async(system_name, name), 0);
    CHECK_EQ(strlen(name), 15);
    CHECK_EQ(strncmp(name, "asyncService", 12), 0);
    CHECK_TEXT(name + 13, "12");
    CHECK_TEXT(place_of(where_async()).thread, "asyncServiceExecutor-13");
}

TEST(another_threads_name_is_the_systems)
{
    char name[16] = "";
    CHECK_EQ(system_name(name), 0);
    CHECK_TEXT(async_thread_name(), name);
}

static int stack_kilobytes(void *unused)
{
    (void)unused;
    pthread_attr_t attributes;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return -1;
    pthread_attr_getstacksize(&attributes, &size);
    pthread_attr_destroy(&attributes);
    return (int)(size / 1024);
}

TEST(the_stack_has_the_default_size_or_is_as_set)
{
    struct async_config config = pool_of(1, 1, 1, ASYNC_POLICY_BLOCK);
    /* libc may take a little for its own use, or reuse a larger stack. */
    CHECK(outcome(run_async(stack_kilobytes, NULL)) > (sizeof(void *) < 8 ? 2000 : 8000));
    config.stack_size = (size_t)40 << 20;
    use(config);
    CHECK(outcome(run_async(stack_kilobytes, NULL)) > 40000);
}

TEST(the_smallest_stack_that_the_settings_allow_works)
{
    start("[default]\nstack-size=64KB\n");
    CHECK_GIVES(twice_async(1), 2);
}

static int niceness(void *unused)
{
    (void)unused;
    return getpriority(PRIO_PROCESS, (id_t)gettid());
}

TEST(thread_priority_applies_to_that_pools_workers_alone)
{
    int usual = niceness(NULL);
    start("[front]\nthread-priority=19\n");
    CHECK_GIVES(on_front_async(niceness, NULL), back_end_is_posix() ? usual : 19);
    CHECK_GIVES(on_back_async(niceness, NULL), usual);
    CHECK_EQ(niceness(NULL), usual);
}

static void give_niceness(int *result, const struct async_error *error, void *unused)
{
    (void)error;
    *result = niceness(unused);
}

/* Makes the first use of another pool, of the timer and of the threads that settle timeouts. */
static int start_other_threads(void *seen)
{
    int *values = seen;
    values[0] = outcome(on_back_async(niceness, NULL));
    values[1] = outcome(run_after(async_millis(1), niceness, NULL));
    ASYNC_FUTURE(int) never = async_promise(int);
    ASYNC_FUTURE(int) limited = async_timeout(async_retain(never), async_millis(50));
    ASYNC_FUTURE(int) relayed = async_recover(limited, NULL, give_niceness, NULL);
    /* After a long stall the stage has run here instead. */
    bool ran_here = async_is_done(relayed);
    values[2] = outcome(relayed);
    async_release(never);
    return ran_here;
}

TEST(threads_started_from_a_low_priority_worker_keep_the_usual_priority)
{
    int usual = niceness(NULL), seen[3];
    do
        start("[front]\nthread-priority=19\n");
    while (outcome(on_front_async(start_other_threads, seen)));
    for (size_t i = 0; i < COUNT(seen); i++)
        CHECK_EQ(seen[i], usual);
}

struct hooks {
    atomic_int started, stopped;
};
static _Thread_local bool prepared;

static void on_start(void *hooks)
{
    prepared = true;
    ((struct hooks *)hooks)->started++;
}

static void on_stop(void *hooks)
{
    ((struct hooks *)hooks)->stopped += prepared;
    prepared = false;
}

static int is_prepared(void *unused)
{
    (void)unused;
    return prepared;
}

TEST(hooks_run_on_each_worker_around_its_calls)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        struct kind kind = kind_at(i);
        struct hooks hooks = {0, 0};
        label("%s", kind.name);
        kind.config.on_thread_start = on_start;
        kind.config.on_thread_stop = on_stop;
        kind.config.context = &hooks;
        async_executor *pool = use(kind.config);
        occupy(kind.config.max_pool_size);
        CHECK_EQ(hooks.started, kind.config.max_pool_size);
        CHECK_EQ(hooks.stopped, 0);
        gate_open(&gate);
        for (int call = 0; call < 10; call++)
            CHECK_GIVES(run_async(is_prepared, NULL), true);
        async_executor_shutdown(pool);
        CHECK_EQ(async_executor_await_termination(pool, ASYNC_FOREVER), 0);
        CHECK_EQ(hooks.stopped, hooks.started);
    }
}

static void hold_the_first_worker(void *started)
{
    if ((*(atomic_int *)started)++ == 0)
        gate_pass(&gate);
}

TEST(a_slow_start_hook_holds_up_no_other_worker)
{
    struct async_config configs[] = {async_config_of(ASYNC_TYPE_FIXED),
                                     async_config_of(ASYNC_TYPE_FORK_JOIN)};
    for (size_t i = 0; i < COUNT(configs); i++, reset()) {
        static atomic_int started;
        started = 0;
        configs[i].core_pool_size = configs[i].max_pool_size = 3;
        configs[i].prestart = true;
        configs[i].on_thread_start = hold_the_first_worker;
        configs[i].context = &started;
        use(configs[i]);
        AWAIT(started == 3);
        for (int call = 0; call < 3; call++) {
            sleep_micros(5000); /* lets the others fall asleep */
            CHECK_GIVES(twice_async(1), 2);
        }
    }
}
