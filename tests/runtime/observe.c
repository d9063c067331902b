/* Statistics, timings, Prometheus text and the dump. */
#include "fixture.h"

#include <stdio.h>

static char *written_by(int (*writer)(FILE *))
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    if (!stream)
        abort();
    CHECK_EQ(writer(stream), 0);
    (void)fclose(stream);
    return text;
}

/* Leaves "pool", with core 1, max 2 and capacity 5, and 3 completed, 1 failed, 2 active, 4 queued
 * and 6 rejected. */
static async_executor *make_history(void)
{
    async_executor *pool = use(pool_of(1, 2, 4, ASYNC_POLICY_ABORT));
    for (int i = 0; i < 3; i++)
        CHECK_GIVES(twice_async(i), 2 * i);
    CHECK_ENDS(fail_with_async(EIO, "once"), EIO);
    occupy(1);
    for (int i = 0; i < 4; i++)
        tick();
    occupy(1);
    for (int i = 0; i < 6; i++)
        CHECK_ENDS(twice_async(i), ASYNC_EREJECTED);
    struct async_config roomier = pool_of(1, 2, 5, ASYNC_POLICY_ABORT);
    CHECK_EQ(async_executor_configure(pool, &roomier), 0);
    return pool;
}

TEST(statistics_count_threads_calls_and_outcomes)
{
    async_executor *pool = make_history();
    struct async_stats busy = async_executor_stats(pool);
    CHECK_EQ(busy.threads, 2);
    CHECK_EQ(busy.active, 2);
    CHECK_EQ(busy.queued, 4);
    CHECK_EQ(busy.completed, 3);
    CHECK_EQ(busy.failed, 1);
    CHECK_EQ(busy.rejected, 6);
    CHECK_EQ(busy.cancelled + busy.steals, 0);
    gate_open(&gate);
    CHECK_EQ(async_executor_await_idle(pool, ASYNC_FOREVER), 0);
    CHECK_EQ(async_executor_stats(pool).active + async_executor_stats(pool).queued, 0);
    async_shutdown();
    struct async_stats ended = async_executor_stats(pool);
    CHECK_EQ(ended.threads, 0);
    CHECK_EQ(ended.largest_threads, 2);
    CHECK_EQ(ended.completed, 9);
}

TEST(a_call_is_counted_by_the_time_its_future_settles)
{
    async_executor *pool = use(pool_of(2, 2, 0, ASYNC_POLICY_CALLER_RUNS));
    size_t late = 0;
    for (uint64_t calls = 1; calls <= 3000; calls++) {
        (void)outcome(twice_async(1));
        late += async_executor_stats(pool).completed != calls;
    }
    CHECK_EQ(late, 0);
}

static struct async_timing timing_of(const char *function)
{
    struct async_timing timings[64];
    size_t count = async_timings(timings, COUNT(timings));
    CHECK_EQ(async_timings(NULL, 0), count);
    for (size_t i = 0; i < count && i < COUNT(timings); i++)
        if (strcmp(timings[i].function, function) == 0)
            return timings[i];
    return (struct async_timing){.executor = ""};
}

static void check_ordered(struct async_percentiles times)
{
    CHECK(0 <= times.p50.ns && times.p50.ns <= times.p90.ns && times.p90.ns <= times.p99.ns);
    CHECK(times.p99.ns <= times.max.ns && times.max.ns <= times.total.ns);
}

static int sleep_for(void *micros)
{
    sleep_micros(*(long *)micros);
    return 0;
}

/* No other test times on_front. */
TEST(timings_give_the_percentiles_of_waiting_and_running)
{
    start("[front]\ntype=single\n");
    CHECK_GIVES(on_front_async(answer, NULL), 42);
    CHECK_EQ(timing_of("on_front").calls, 0);

    async_set_timing(true);
    int64_t began = now_ns();
    async_execute(async_executor_find("front"), hold_worker, NULL);
    static long slow = 30000, quick = 0;
    for (int i = 0; i < 100; i++)
        async_release(on_front_async(sleep_for, i < 3 ? &slow : &quick));
    gate_open(&gate);
    CHECK_EQ(async_executor_await_idle(async_executor_find("front"), ASYNC_FOREVER), 0);
    int64_t elapsed = now_ns() - began;
    async_set_timing(false);
    CHECK_GIVES(on_front_async(answer, NULL), 42);

    struct async_timing timing = timing_of("on_front");
    CHECK_EQ(timing.calls, 100);
    CHECK_TEXT(timing.executor, "front");
    check_ordered(timing.run_time);
    check_ordered(timing.queue_wait);
    /* A percentile comes from a histogram, so it is only near the truth. */
    CHECK(timing.run_time.p50.ns < async_millis(20).ns &&
          timing.run_time.p99.ns > async_millis(20).ns);
    CHECK(timing.run_time.total.ns >= async_millis(90).ns && timing.run_time.total.ns <= elapsed);
    CHECK(timing.queue_wait.p50.ns > async_millis(60).ns && timing.queue_wait.max.ns <= elapsed);
}

TEST(timing_can_be_switched_on_by_the_environment)
{
    uint64_t before = timing_of("subtract").calls;
    async_shutdown();
    setenv("ASYNC_TIMING", "1", 1);
    CHECK_GIVES(subtract_async(2, 1), 1);
    async_shutdown();
    unsetenv("ASYNC_TIMING");
    CHECK_GIVES(subtract_async(2, 1), 1);
    CHECK_EQ(timing_of("subtract").calls, before + 1);
}

TEST(metrics_have_micrometers_names)
{
    async_set_timing(true);
    make_history();
    char *text = written_by(async_write_metrics);
    CHECK_CONTAINS(text, "\nexecutor_active_threads{name=\"pool\"} 2\n");
    CHECK_CONTAINS(text, "\nexecutor_pool_size_threads{name=\"pool\"} 2\n");
    CHECK_CONTAINS(text, "\nexecutor_pool_core_threads{name=\"pool\"} 1\n");
    CHECK_CONTAINS(text, "\nexecutor_pool_max_threads{name=\"pool\"} 2\n");
    CHECK_CONTAINS(text, "\nexecutor_queued_tasks{name=\"pool\"} 4\n");
    CHECK_CONTAINS(text, "\nexecutor_queue_remaining_tasks{name=\"pool\"} 1\n");
    CHECK_CONTAINS(text, "\nexecutor_completed_tasks_total{name=\"pool\"} 3\n");
    CHECK_CONTAINS(text, "\nexecutor_rejected_tasks_total{name=\"pool\"} 6\n");
    CHECK_CONTAINS(text, "\nexecutor_pool_max_threads{name=\"mail\"} 5\n");
    CHECK_CONTAINS(text, "\nexecutor_seconds_count{");
    CHECK_CONTAINS(text, "\nexecutor_idle_seconds_sum{");
    CHECK_CONTAINS(text, "function=\"twice\"");
    free(text);
}

static double gauge_of(const char *text, const char *metric)
{
    char sample[128];
    (void)snprintf(sample, sizeof sample, "\n%s{name=\"back\",function=\"on_back\"} ", metric);
    const char *at = strstr(text, sample);
    CHECK_CONTAINS(text, sample);
    return at ? strtod(at + strlen(sample), NULL) : -1;
}

TEST(the_max_gauges_give_the_longest_recent_run_and_wait)
{
    start("[back]\ntype=single\n");
    async_set_timing(true);
    static long slow = 20000, quick = 0;
    async_execute(async_executor_find("back"), hold_worker, NULL);
    async_release(on_back_async(sleep_for, &slow));
    ASYNC_FUTURE(int) last = on_back_async(sleep_for, &quick);
    gate_open(&gate);
    CHECK_GIVES(last, 0);
    char *text = written_by(async_write_metrics);
    struct async_timing timing = timing_of("on_back");
    CHECK_CONTAINS(text, "# TYPE executor_seconds_max gauge\n");
    CHECK_CONTAINS(text, "# TYPE executor_idle_seconds_max gauge\n");
    const struct async_percentiles *times[] = {&timing.run_time, &timing.queue_wait};
    for (size_t i = 0; i < COUNT(times); i++) {
        double gauge = gauge_of(text, i ? "executor_idle_seconds_max" : "executor_seconds_max");
        double error = gauge - (double)times[i]->recent_max.ns / 1e9;
        CHECK(gauge >= 0.02 && error > -1e-6 && error < 1e-6);
        CHECK(times[i]->recent_max.ns <= times[i]->max.ns);
    }
    free(text);
}

TEST(the_dump_shows_what_each_worker_runs_and_what_is_queued)
{
    make_history();
    char *text = written_by(async_dump);
    const char *workers[] = {"pool-1", "pool-2"};
    for (size_t i = 0; i < COUNT(workers); i++) {
        const char *at = strstr(text, workers[i]);
        char *line = at ? strndup(at, strcspn(at, "\n")) : strdup(text);
        CHECK_CONTAINS(line, workers[i]);
        CHECK_CONTAINS(line, "hold for ");
        free(line);
    }
    CHECK_CONTAINS(text, "tick");
    CHECK(!strstr(text, "twice"));
    free(text);
}

TEST(the_dump_never_understates_a_call_that_follows_a_stream_of_quick_ones)
{
    for (int quick = 500; quick < 504; quick++, reset()) {
        struct gate queued = GATE;
        use_one_thread();
        async_release(run_async(pass_gate, &queued));
        for (int i = 0; i < quick; i++)
            tick();
        async_release(hold_async(0));
        gate_open(&queued);
        gate_await(&gate, 1);
        sleep_micros(40000);
        char *text = written_by(async_dump);
        const char *time = strstr(text, "running hold for ");
        CHECK(time && strtol(time + strcspn(time, "0123456789"), NULL, 10) >= 20);
        free(text);
        gate_open(&gate);
        async_shutdown();
    }
}

TEST(a_failed_write_is_returned)
{
    FILE *full = fopen("/dev/full", "w");
    CU_ASSERT_PTR_NOT_NULL_FATAL(full);
    CHECK_EQ(async_write_metrics(full), ENOSPC);
    clearerr(full);
    CHECK_EQ(async_dump(full), ENOSPC);
    (void)fclose(full);
}

static atomic_bool keep_calling;

static int call_until_told(void *unused)
{
    (void)unused;
    while (keep_calling) {
        ASYNC_FUTURE(int) calls[] = {twice_async(1), twice_then(consume_async(counted_new(1)))};
        (void)async_take(async_all(calls, 2), NULL);
    }
    return 0;
}

TEST(looking_inside_is_safe_under_load)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        use(kind_at(i).config);
        async_set_timing(true);
        keep_calling = true;
        ASYNC_FUTURE(int) load = on_back_async(call_until_told, NULL);
        for (int round = 0; round < 30 || ticks() < 50; round++) {
            free(written_by(async_dump));
            free(written_by(async_write_metrics));
        }
        keep_calling = false;
        CHECK_GIVES(load, 0);
    }
}
