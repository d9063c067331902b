/* Counts, metrics, the dump, timing, the trace and decorators. */
#include "fixture.h"

#include "scratch.h"

static char *written_by(int (*write)(FILE *out))
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    CHECK_EQ(write(out), 0);
    CHECK_EQ(fclose(out), 0);
    return text;
}

static void fill_every_state(void)
{
    start(WORKERS(1) "retry-delay = 5m\n[function once]\nmax-retries = 0\n");
    CHECK_ENDS(once_async(1, FAIL), EIO);
    act_fire(2, FAIL);
    AWAIT(stored().retrying);
    async_release(act_after(HOUR, 3, RETURN));
    keyed_fire("k", 4, HOLD);
    AWAIT(board->logged == 3);
    keyed_fire("k", 5, RETURN);
    keyed_fire("k", 6, RETURN);
    post_fire(7);
}

TEST(the_metrics_and_the_dump_show_the_store)
{
    fill_every_state();
    AWAIT(stored().oldest.ns > 0);
    struct async_store_stats stats = stored();
    CHECK(stats.waiting == 2 && stats.delayed == 1 && stats.retrying == 1 && stats.running == 1 &&
          stats.dead == 1);
    char *text = written_by(async_write_metrics);
    CHECK_CONTAINS(text, "executor_store_up{name=\"jobs\"} 1\n");
    CHECK_CONTAINS(text, "executor_stored_tasks{name=\"jobs\",state=\"waiting\"} 2\n");
    CHECK_CONTAINS(text, "executor_stored_tasks{name=\"jobs\",state=\"dead\"} 1\n");
    CHECK_CONTAINS(text, "executor_stored_tasks{name=\"mail\",state=\"waiting\"} 1\n");
    CHECK_CONTAINS(text, "executor_stored_oldest_seconds{name=\"jobs\"} ");
    CHECK(!strstr(text, "executor_store_up{name=\"plain\"}"));
    free(text);
    text = written_by(async_dump);
    CHECK_CONTAINS(text, "executor \"jobs\" (durable)");
    CHECK_CONTAINS(text, "running keyed");
    CHECK_CONTAINS(text, store_address());
    free(text);
}

TEST(a_store_that_is_away_is_shown_without_its_password)
{
    char address[512];
    if (!is_postgresql())
        (void)snprintf(address, sizeof address, "%s", scratch_path("missing/jobs.db"));
    else
        (void)snprintf(address, sizeof address, "postgresql://u:secret@/d?host=%s",
                       scratch_path("missing"));
    store_address();
    setenv("ASYNC_JOBS_STORE", address, 1);
    restart_with(WORKERS(0) "block-timeout = 20ms\n");
    CHECK_ENDS(add_async(1, 2), ASYNC_ESTORE);
    CHECK(!strstr(async_last_error(), "secret"));
    char *metrics = written_by(async_write_metrics), *dump = written_by(async_dump);
    CHECK_CONTAINS(metrics, "executor_store_up{name=\"jobs\"} 0\n");
    CHECK(!strstr(metrics, "executor_stored_tasks{name=\"jobs\"") && !strstr(dump, "secret"));
    free(metrics);
    free(dump);
}

TEST(each_run_is_timed_and_traced)
{
    setenv("ASYNC_TRACE", scratch_path("trace.json"), 1);
    start("");
    async_set_timing(true);
    CHECK_GIVES(numbered_then(async_completed(int64_t, 1), 1, FAIL_TWICE), 1);
    CHECK_EQ(async_shutdown(), 0);
    async_set_timing(false);
    unsetenv("ASYNC_TRACE");
    struct async_timing timings[2];
    CHECK_EQ(async_timings(timings, 2), 1);
    CHECK(strcmp(timings[0].function, "numbered") == 0 && timings[0].calls == 3);
    char *trace = read_file(scratch_path("trace.json"));
    CHECK_CONTAINS(trace, "\"numbered\"");
    CHECK_CONTAINS(trace, "\"attempt\":3");
    free(trace);
}

static _Thread_local void *request;

static void *capture(void)
{
    return request;
}

static void *enter(void *captured)
{
    void *displaced = request;
    request = captured;
    return displaced;
}

static void leave(void *displaced)
{
    request = displaced;
}

static int has_request(int depth)
{
    (void)depth;
    return request != NULL;
}

TEST(nothing_that_a_decorator_captured_travels)
{
    static const struct async_decorator decorator = {capture, enter, leave, NULL};
    start("");
    async_replace(step, has_request);
    async_replace(plain_step, has_request);
    CHECK_EQ(async_add_decorator(&decorator), 0);
    request = &request;
    CHECK_GIVES(step_async(0), 0);
    CHECK_GIVES(step_then(plain_step_async(0)), 0);
    CHECK_GIVES(plain_step_then(step_async(0)), 1);
    request = NULL;
    async_remove_decorator(&decorator);
}
