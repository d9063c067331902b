/* Promise 2 in bytes: `queue-memory` bounds an executor's queued and delayed calls. */
#include "fixture.h"

#include <stdio.h>

enum {
    LIMIT = 64 << 10,
    LARGE = 10000, /* six calls with a copy of this size fit in LIMIT, and seven do not */
    LARGE_CALLS = 6,
    HUGE_COPY = 8 << 20,
    SMALLEST_CALL = 64,
    MOST_CALLS = 2 * LIMIT / SMALLEST_CALL
};

static int zeros[HUGE_COPY / sizeof(int)];

static ASYNC_FUTURE(int) call_of(size_t bytes)
{
    return sum_async(zeros, (int)(bytes / sizeof(int)));
}

static ASYNC_FUTURE(int) small_call(void)
{
    return twice_async(0);
}

static ASYNC_FUTURE(int) large_call(void)
{
    return call_of(LARGE);
}

static ASYNC_FUTURE(int) large_delayed_call(void)
{
    return sum_after(HOUR, zeros, LARGE / sizeof(int));
}

/* The calls that fill() has had accepted. */
static ASYNC_FUTURE(int) accepted[MOST_CALLS];
static size_t accepted_count;

/* Makes calls until one fails or `most` are pending, and returns the failure's code or 0. */
static int fill(ASYNC_FUTURE(int) (*make_call)(void), size_t most)
{
    while (accepted_count < most) {
        ASYNC_FUTURE(int) call = make_call();
        if (async_is_done(call))
            return outcome(call);
        accepted[accepted_count++] = call;
    }
    return 0;
}

static void cancel_accepted(void)
{
    for (; accepted_count > 0; accepted_count--) {
        (void)async_cancel(accepted[accepted_count - 1]);
        async_release(accepted[accepted_count - 1]);
    }
}

static void await_accepted(void)
{
    CHECK_ENDS(async_all(accepted, accepted_count), 0);
    accepted_count = 0;
}

/* Uses a pool whose threads are all held, and in which only `bytes` limits the queue. */
static async_executor *use_held(struct async_config config, size_t bytes, enum async_policy policy)
{
    if (config.queue_capacity > 0)
        config.queue_capacity = 100000;
    config.queue_memory = bytes;
    config.rejection_policy[0] = policy;
    async_executor *pool = use(config);
    occupy(config.max_pool_size);
    return pool;
}

static async_executor *use_one_held(size_t bytes, enum async_policy policy)
{
    return use_held(pool_of(1, 1, 1, policy), bytes, policy);
}

/* The default executor has LIMIT and abort, and runs nothing. This leaves it full. */
static void check_limit(async_executor *executor)
{
    CHECK_EQ(fill(small_call, MOST_CALLS), ASYNC_EREJECTED);
    size_t bytes = async_executor_stats(executor).queued_bytes;
    CHECK(accepted_count >= LIMIT / 1024 && bytes >= accepted_count * SMALLEST_CALL);
    CHECK(bytes > LIMIT - 1024 && bytes <= LIMIT);
    cancel_accepted();
    CHECK_EQ(async_executor_stats(executor).queued_bytes, 0);
    CHECK_EQ(fill(large_call, MOST_CALLS), ASYNC_EREJECTED);
    CHECK_EQ(accepted_count, LARGE_CALLS);
}

TEST(promise2_queue_memory_bounds_small_and_large_calls_on_every_kind_with_a_queue)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        if (kind_at(i).config.queue_capacity == 0)
            continue;
        label("%s", kind_at(i).name);
        async_executor *pool = use_held(kind_at(i).config, LIMIT, ASYNC_POLICY_ABORT);
        check_limit(pool);
        gate_open(&gate);
        await_accepted();
        CHECK_EQ(async_executor_await_idle(pool, ASYNC_FOREVER), 0);
        CHECK_EQ(async_executor_stats(pool).queued_bytes, 0);
    }
}

TEST(promise2_queue_memory_bounds_a_loop)
{
    start("[outside]\nqueue-memory=64KB\nrejection-policy=abort\n");
    async_executor *loop = async_loop_open("outside");
    async_set_default_executor(loop);
    check_limit(loop);
    (void)async_loop_run(loop);
    await_accepted();
    CHECK_EQ(async_executor_stats(loop).queued_bytes, 0);
    async_loop_close(loop);
}

static int fill_with_large_calls(void *unused)
{
    (void)unused;
    return fill(large_call, 100);
}

TEST(promise2_queue_memory_bounds_a_fork_join_workers_own_deque)
{
    start("[default]\ntype=fork-join\nparallelism=1\nqueue-memory=64KB\nrejection-policy=abort\n");
    CHECK_GIVES(run_async(fill_with_large_calls, NULL), ASYNC_EREJECTED);
    CHECK_EQ(accepted_count, LARGE_CALLS);
    await_accepted();
    CHECK_EQ(async_executor_await_idle(async_executor_find("default"), ASYNC_FOREVER), 0);
    CHECK_EQ(stats_of("default").queued_bytes, 0);
}

TEST(promise2_queue_memory_bounds_delayed_calls_on_every_kind)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        struct async_config config = kind_at(i).config;
        label("%s", kind_at(i).name);
        config.queue_memory = LIMIT;
        config.rejection_policy[0] = ASYNC_POLICY_ABORT;
        async_executor *pool = use(config);
        CHECK_EQ(fill(large_delayed_call, 100), ASYNC_EREJECTED);
        CHECK_EQ(accepted_count, LARGE_CALLS);
        CHECK_EQ(async_executor_stats(pool).delayed, LARGE_CALLS);
        cancel_accepted();
        CHECK_EQ(async_executor_stats(pool).delayed, 0);
        CHECK_EQ(async_executor_stats(pool).queued_bytes, 0);
    }
}

TEST(promise2_delayed_and_queued_calls_share_queue_memory)
{
    use_one_held(LIMIT, ASYNC_POLICY_ABORT);
    CHECK_EQ(fill(large_delayed_call, LARGE_CALLS / 2), 0);
    CHECK_EQ(fill(large_call, 100), ASYNC_EREJECTED);
    CHECK_EQ(accepted_count, LARGE_CALLS);
    cancel_accepted();
}

TEST(promise2_each_policy_applies_past_queue_memory)
{
    static const struct {
        enum async_policy policy;
        int outcome;
    } cases[] = {{ASYNC_POLICY_ABORT, ASYNC_EREJECTED},
                 {ASYNC_POLICY_DISCARD, ASYNC_EDISCARDED},
                 {ASYNC_POLICY_CALLER_RUNS, 0},
                 {ASYNC_POLICY_NEW_THREAD, 0}};
    for (size_t i = 0; i < COUNT(cases); i++, reset()) {
        label("policy %d", (int)cases[i].policy);
        use_one_held(LIMIT, cases[i].policy);
        CHECK_EQ(fill(large_call, LARGE_CALLS), 0);
        CHECK_ENDS(large_call(), cases[i].outcome);
        cancel_accepted();
    }
    async_executor *pool = use_one_held(LIMIT, ASYNC_POLICY_DISCARD_OLDEST);
    ASYNC_FUTURE(int) oldest = large_call();
    CHECK_EQ(fill(large_call, LARGE_CALLS), 0);
    CHECK_ENDS(oldest, ASYNC_EDISCARDED);
    CHECK_EQ(async_executor_stats(pool).queued, LARGE_CALLS);
    cancel_accepted();
}

static int send_a_large_call(void *unused)
{
    (void)unused;
    async_release(large_call());
    return 0;
}

static void retune(async_executor *pool, size_t bytes)
{
    struct async_config config = async_executor_config(pool);
    config.queue_memory = bytes;
    CHECK_EQ(async_executor_configure(pool, &config), 0);
    CHECK_EQ(async_executor_config(pool).queue_memory, bytes);
}

TEST(promise2_a_caller_blocked_by_queue_memory_gets_in_after_a_run_a_cancel_or_a_retune)
{
    for (int cure = 0; cure < 3; cure++, reset()) {
        label("cure %d", cure);
        async_executor *pool = use_one_held(LIMIT, ASYNC_POLICY_BLOCK);
        CHECK_EQ(fill(large_call, LARGE_CALLS), 0);
        ASYNC_FUTURE(int) caller = on_back_async(send_a_large_call, NULL);
        CHECK_EQ(async_get_timed(caller, NULL, MOMENT), ASYNC_ETIMEOUT);
        if (cure == 0)
            gate_open(&gate);
        else if (cure == 1)
            cancel_accepted();
        else
            retune(pool, 2 * (size_t)LIMIT);
        CHECK_GIVES(caller, 0);
        cancel_accepted();
    }
}

TEST(promise2_one_call_of_any_size_is_let_into_an_empty_queue)
{
    use_one_held(1024, ASYNC_POLICY_ABORT);
    ASYNC_FUTURE(int) oversized = call_of(1 << 20);
    CHECK_EQ(fill(small_call, 1), ASYNC_EREJECTED);
    cancel_accepted();
    gate_open(&gate);
    CHECK_GIVES(oversized, 0);
}

TEST(a_call_counts_as_a_power_of_two_up_to_8_kilobytes_and_as_its_size_beyond)
{
    static const struct {
        size_t copied, least, most;
    } cases[] = {{0, SMALLEST_CALL, 512}, {2100, 4096, 4096}, {20000, 20000, 21000}};
    async_executor *pool = use_one_held(LIMIT, ASYNC_POLICY_ABORT);
    for (size_t i = 0; i < COUNT(cases); i++) {
        accepted[accepted_count++] = call_of(cases[i].copied);
        size_t bytes = async_executor_stats(pool).queued_bytes;
        label("a copy of %zu bytes counts as %zu", cases[i].copied, bytes);
        CHECK(bytes > cases[i].copied && bytes <= cases[i].most);
/* Under AddressSanitizer each block comes from malloc, and counts for its own size. */
#ifndef __SANITIZE_ADDRESS__
        CHECK(bytes >= cases[i].least && (bytes > 8192 || (bytes & (bytes - 1)) == 0));
#endif
        cancel_accepted();
    }
}

TEST(promise2_a_smaller_queue_memory_keeps_what_is_queued_and_refuses_more)
{
    async_executor *pool = use_one_held(ASYNC_UNBOUNDED, ASYNC_POLICY_ABORT);
    CHECK_EQ(fill(large_call, 20), 0);
    retune(pool, LIMIT);
    CHECK_EQ(fill(small_call, 21), ASYNC_EREJECTED);
    retune(pool, ASYNC_UNBOUNDED);
    CHECK_EQ(fill(large_call, 40), 0);
    gate_open(&gate);
    await_accepted();
}

/* ThreadSanitizer would need gigabytes to follow these copies. */
#ifndef TESTS_ARE_SLOW
static ASYNC_FUTURE(int) huge_call(void)
{
    return call_of(HUGE_COPY);
}

TEST(promise2_queue_memory_is_256_megabytes_unless_it_or_the_capacity_is_set)
{
    const char *settings[] = {"", "queue-capacity=1000", "queue-memory=unbounded"};
    for (size_t i = 0; i < COUNT(settings); i++, reset()) {
        label("with \"%s\"", settings[i]);
        start("[default]\ntype=single\nrejection-policy=abort\n%s\n", settings[i]);
        occupy(1);
        CHECK_EQ(fill(huge_call, 33), i == 0 ? ASYNC_EREJECTED : 0);
        CHECK_EQ(accepted_count, i == 0 ? 31 : 33);
        cancel_accepted();
    }
}
#endif

static size_t queue_memory_of(const char *name)
{
    return async_executor_config(async_executor_find(name)).queue_memory;
}

TEST(queue_memory_is_a_setting_of_threaded_and_external_types)
{
    CHECK_EQ(async_config_of(ASYNC_TYPE_POOL).queue_memory, 0);
    const char *types[] = {"pool",      "fixed",           "cached",    "single",
                           "scheduled", "thread-per-task", "fork-join", "external"};
    for (size_t i = 0; i < COUNT(types); i++) {
        label("%s", types[i]);
        start("[front]\ntype=%s\nqueue-memory=1KB\n", types[i]);
        CHECK_EQ(queue_memory_of("front"), 1024);
    }
    struct scratch file = scratch_file("[front]\ntype=external\nqueue-memory=unbounded\n");
    CHECK_EQ(async_reload(file.path), 0);
    CHECK(queue_memory_of("front") == ASYNC_UNBOUNDED);
    unlink(file.path);
}

TEST(queue_memory_is_refused_below_a_kilobyte_and_for_sync)
{
    CHECK_EQ(restart_with("[front]\nqueue-memory=1023\n"), ASYNC_ESETTINGS);
    CHECK_CONTAINS(async_last_error(), "queue-memory");
    CHECK_EQ(restart_with("[front]\ntype=sync\nqueue-memory=1MB\n"), ASYNC_ESETTINGS);
    CHECK_CONTAINS(async_last_error(), "queue-memory");
    async_executor *pool = use_one_thread();
    struct async_config config = async_executor_config(pool);
    config.queue_memory = 1023;
    CHECK_EQ(async_executor_configure(pool, &config), ASYNC_ESETTINGS);
}

static void check_written(int (*writer)(FILE *), const char *expected)
{
    FILE *stream = tmpfile();
    if (!stream)
        abort();
    CHECK_EQ(writer(stream), 0);
    char *text = read_stream(stream);
    CHECK_CONTAINS(text, expected);
    free(text);
    (void)fclose(stream);
}

TEST(delayed_calls_and_queued_bytes_show_in_the_statistics_the_metrics_and_the_dump)
{
    async_executor *pool = use_one_held(LIMIT, ASYNC_POLICY_ABORT);
    ASYNC_FUTURE(void) distant[] = {tick_after(HOUR), tick_after(HOUR)};
    ASYNC_FUTURE(int) due = twice_after(async_millis(1), 21);
    AWAIT(stats_of("pool").queued == 1 && stats_of("pool").delayed == 2);
    size_t bytes = async_executor_stats(pool).queued_bytes;
    CHECK(bytes >= 3 * (size_t)SMALLEST_CALL);
    char metric[128];
    (void)snprintf(metric, sizeof metric, "\nexecutor_queued_bytes{name=\"pool\"} %zu\n", bytes);
    check_written(async_write_metrics, metric);
    check_written(async_write_metrics, "\nexecutor_delayed_tasks{name=\"pool\"} 2\n");
    check_written(async_dump, "\n  delayed: 2 x tick\n");
    for (size_t i = 0; i < COUNT(distant); i++) {
        CHECK(async_cancel(distant[i]));
        async_release(distant[i]);
    }
    CHECK_EQ(async_executor_stats(pool).delayed, 0);
    gate_open(&gate);
    CHECK_GIVES(due, 42);
}

static ASYNC_FUTURE(int) large_stage_on_a_promise(void)
{
    ASYNC_FUTURE(int) promise = async_promise(int);
    ASYNC_FUTURE(int) stage = sum_from_then(async_retain(promise), zeros, LARGE / sizeof(int));
    CHECK(async_complete(promise, 0));
    async_release(promise);
    return stage;
}

TEST(promise2_queue_memory_bounds_stages_whose_inputs_settle_later)
{
    use_one_held(LIMIT, ASYNC_POLICY_ABORT);
    CHECK_EQ(fill(large_stage_on_a_promise, MOST_CALLS), ASYNC_EREJECTED);
    CHECK(accepted_count <= LARGE_CALLS + 1);
    cancel_accepted();
}

TEST(promise2_queue_memory_bounds_repeated_calls_until_they_end)
{
    async_executor *pool = use_one_held(LIMIT, ASYNC_POLICY_ABORT);
    ASYNC_FUTURE(void) repeats[LARGE_CALLS + 1];
    for (size_t i = 0; i < COUNT(repeats); i++)
        repeats[i] = store_every(async_fixed_rate(HOUR, HOUR), zeros, LARGE / sizeof(int));
    for (size_t i = 0; i < COUNT(repeats); i++) {
        (void)async_cancel(repeats[i]);
        CHECK_ENDS(repeats[i], i < LARGE_CALLS ? ASYNC_ECANCELLED : ASYNC_EREJECTED);
    }
    CHECK_EQ(async_executor_stats(pool).queued_bytes, 0);
}

static int split_in_four(void *most_bytes)
{
    for (int i = 0; i < 4; i++)
        async_release(large_call());
    size_t bytes = stats_of("pool").queued_bytes;
    if (bytes > *(_Atomic size_t *)most_bytes)
        *(_Atomic size_t *)most_bytes = bytes;
    return 0;
}

TEST(promise2_queue_memory_bounds_bodies_that_each_make_a_few_large_calls)
{
    static _Atomic size_t most_bytes;
    async_executor *pool =
        use_held(pool_of(2, 2, 1, ASYNC_POLICY_BLOCK), LIMIT, ASYNC_POLICY_BLOCK);
    for (int i = 0; i < 200; i++)
        run_void(split_in_four, &most_bytes);
    gate_open(&gate);
    CHECK_EQ(async_executor_await_idle(pool, ASYNC_FOREVER), 0);
    check(most_bytes <= 2 * (size_t)LIMIT, __FILE__, __LINE__, "%zu bytes", (size_t)most_bytes);
}

/* Settings are checked on the machine that builds the program, which may have wider addresses. */
TEST(a_limit_beyond_32_bits_is_accepted_and_does_not_wrap)
{
    start("[default]\nqueue-memory=4194305KB\nrejection-policy=abort\n");
    CHECK_EQ(fill(large_delayed_call, 2 * LARGE_CALLS), 0);
    for (; accepted_count; accepted_count--) {
        async_cancel(accepted[accepted_count - 1]);
        async_release(accepted[accepted_count - 1]);
    }
}
