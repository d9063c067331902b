/* Policies in the statistics, the metrics, the dump and the trace. */
#include "scratch.h"
#include "setup.h"

#include <unistd.h>

/* Leaves one call held for each reason, after one retry and one timeout. */
static void hold_one_of_each(void)
{
    start_with(
        THREADS(2) "[function keyed]\nmax-retries=1\nretry-delay=1m\ntimeout=1s\n"
                   "[function plain]\nconcurrency-limit=1\n[function other]\nrate-limit=1/m\n"
                   "[aside]\nrate-limit=1/m");
    async_release(async_timeout_or(keyed_async(1, PLAN(0, .sleeps = 2)), async_seconds(30), 0));
    keyed_wide_fire(1, PLAN(0));
    plain_fire(PLAN(0, .gated = true));
    plain_fire(PLAN(0));
    for (int i = 0; i < 2; i++) {
        other_fire(PLAN(0));
        aside_fire(PLAN(0));
    }
    advance(1);
}

static char *text_of(int (*write_to)(FILE *out))
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    CHECK_EQ(write_to(out), 0);
    (void)fclose(out);
    return text;
}

TEST(the_statistics_count_held_calls_retries_and_timeouts)
{
    hold_one_of_each();
    struct async_stats now = stats();
    CHECK_EQ(now.held, 4);
    CHECK_EQ(now.queued, 4);
    CHECK_EQ(now.delayed, 0);
    CHECK_EQ(now.active, 1);
    CHECK_EQ(now.retries, 1);
    CHECK_EQ(now.timeouts, 1);
    CHECK_EQ(now.failed, 1);
    CHECK_EQ(now.completed, 1);
    advance(30);
}

TEST(the_metrics_and_the_dump_say_what_is_held_and_why)
{
    hold_one_of_each();
    char *metrics = text_of(async_write_metrics), *dump = text_of(async_dump);
    CHECK_CONTAINS(metrics, "executor_held_tasks{name=\"default\"} 4");
    CHECK_CONTAINS(metrics, "executor_retries_total{name=\"default\"} ");
    CHECK_CONTAINS(metrics, "executor_timeouts_total{name=\"default\"} ");
    CHECK_CONTAINS(dump, "waiting for their keys: 1 x keyed_wide");
    CHECK_CONTAINS(dump, "waiting for the concurrency-limit: 1 x plain");
    CHECK_CONTAINS(dump, "waiting for the rate-limit: 1 x other");
    CHECK_CONTAINS(dump, "waiting for the executor's rate-limit: 1 x aside");
    CHECK_CONTAINS(dump, "waiting to be retried: 1 x keyed");
    free(metrics);
    free(dump);
    advance(30);
}

TEST(the_trace_has_each_attempt_and_marks_calls_that_were_held)
{
    struct scratch file = scratch_file("");
    async_shutdown();
    setenv("ASYNC_TRACE", file.path, 1);
    start_with(ONE_THREAD "[function keyed]\nmax-retries=1\ntimeout=1s");
    ASYNC_FUTURE(int) call = keyed_async(1, PLAN(0, .sleeps = 2));
    keyed_wide_fire(1, PLAN(0));
    advance(9);
    CHECK_ENDS(call, ASYNC_ETIMEOUT);
    CHECK_EQ(async_shutdown(), 0);
    unsetenv("ASYNC_TRACE");
    char *trace = read_file(file.path);
    CHECK_CONTAINS(trace, "\"attempt\":1");
    CHECK_CONTAINS(trace, "\"attempt\":2");
    CHECK_CONTAINS(trace, "\"held\":true");
    CHECK_CONTAINS(trace, "-70005");
    free(trace);
    unlink(file.path);
}
