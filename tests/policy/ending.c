/* Drains, shutdowns and stops, with calls that policies are holding back. */
#include "capture.h"
#include "setup.h"

#define POLICIES \
    "[function keyed]\nmax-retries=2\nretry-delay=1h\n[function plain]\nrate-limit=1/h\n"

static ASYNC_FUTURE(int) held[3];

/* Leaves one call in back-off, one behind its key and one waiting for its rate. */
static void hold_calls(void)
{
    CHECK_GIVES(plain_async(PLAN(0)), 1);
    held[0] = keyed_async(1, PLAN('a', .failures = 2));
    held[1] = keyed_async(1, PLAN('b', .failures = 1));
    held[2] = plain_async(PLAN(0));
    advance(0);
}

static void check_held_calls_end(int code)
{
    for (size_t i = 0; i < COUNT(held); i++) {
        CHECK(async_is_done(held[i]));
        CHECK_ENDS(held[i], code);
    }
    CHECK_TEXT(order(), code ? "a" : "aaabb");
}

static const char *const types[] = {"single", "cached", "thread-per-task", "fork-join", "sync"};

TEST(a_drain_runs_held_calls_and_their_retries)
{
    for (size_t i = 0; i < COUNT(types); i++) {
        label("%s", types[i]);
        start_with("[default]\ntype=%s\n" POLICIES, types[i]);
        hold_calls();
        CHECK_EQ(async_shutdown(), 0);
        check_held_calls_end(0);
    }
}

TEST(a_drain_waits_out_a_back_off_by_the_real_clock)
{
    start_with(ONE_THREAD "[function plain]\nmax-retries=2\nretry-delay=10ms");
    async_clock_resume();
    ASYNC_FUTURE(int) call = plain_async(PLAN(0, .failures = 2));
    CHECK_EQ(async_shutdown(), 0);
    CHECK_GIVES(call, 3);
}

TEST(an_executor_that_is_shut_down_runs_its_held_calls_before_it_terminates)
{
    for (size_t i = 0; i < COUNT(types); i++) {
        label("%s", types[i]);
        start_with("[default]\ntype=%s\n" POLICIES, types[i]);
        async_executor *executor = async_executor_find("default");
        hold_calls();
        async_executor_shutdown(executor);
        CHECK_ENDS(keyed_async(1, PLAN('x')), ASYNC_ESHUTDOWN);
        CHECK_EQ(async_executor_await_termination(executor, async_millis(0)), ASYNC_ETIMEOUT);
        advance(DAY);
        CHECK_EQ(async_executor_await_termination(executor, ASYNC_FOREVER), 0);
        check_held_calls_end(0);
    }
}

TEST(a_stop_cancels_and_counts_the_held_calls)
{
    for (size_t i = 0; i < COUNT(types); i++) {
        label("%s", types[i]);
        start_with("[default]\ntype=%s\n" POLICIES, types[i]);
        async_executor *executor = async_executor_find("default");
        hold_calls();
        CHECK_EQ(async_executor_stop(executor), 3);
        CHECK_EQ(async_executor_await_termination(executor, ASYNC_FOREVER), 0);
        check_held_calls_end(ASYNC_ECANCELLED);
    }
}

TEST(an_attempt_that_fails_after_a_stop_is_the_last)
{
    start_with(ONE_THREAD POLICIES);
    ASYNC_FUTURE(int) call = keyed_async(1, PLAN('a', .sleeps = HOUR, .failures = ALWAYS));
    advance(0);
    CHECK_EQ(async_executor_stop(async_executor_find("default")), 0);
    CHECK_ENDS(call, EIO);
    CHECK_EQ(stats().retries, 0);
}

TEST(a_drain_that_is_not_to_wait_cancels_the_held_calls)
{
    start_with(ONE_THREAD "wait-for-tasks-to-complete-on-shutdown=false\n" POLICIES);
    hold_calls();
    CHECK_EQ(async_shutdown(), 0);
    check_held_calls_end(ASYNC_ECANCELLED);
}

TEST(await_termination_bounds_the_wait_for_held_calls)
{
    start_with(ONE_THREAD "await-termination=20ms\n" POLICIES);
    hold_calls();
    async_clock_resume();
    capture_stderr();
    CHECK_EQ(async_shutdown(), ASYNC_ETIMEOUT);
    char *report = captured_stderr();
    CHECK_CONTAINS(report, "waiting to be retried");
    free(report);
    check_held_calls_end(ASYNC_ESHUTDOWN);
}

TEST(a_drain_lets_a_run_finish_its_retries_and_schedules_no_other)
{
    start_with(ONE_THREAD "[function plain]\nmax-retries=2");
    ASYNC_FUTURE(void)
    runs =
        plain_every(async_fixed_rate(async_seconds(0), async_seconds(1)), PLAN('a', .failures = 2));
    advance(0);
    CHECK_EQ(async_shutdown(), 0);
    CHECK_ENDS(runs, ASYNC_ECANCELLED);
    CHECK_TEXT(order(), "aaa");
}

TEST(closing_a_loop_fails_its_held_calls)
{
    start_with("[default]\ntype=external\n" POLICIES);
    async_executor *loop = async_loop_open("default");
    plain_fire(PLAN(0));
    held[0] = keyed_async(1, PLAN('a', .failures = 2));
    held[1] = keyed_async(1, PLAN('b'));
    held[2] = plain_async(PLAN(0));
    CHECK_EQ(async_loop_run(loop), 2);
    async_loop_close(loop);
    check_held_calls_end(ASYNC_ESHUTDOWN);
}

TEST(destroying_an_executor_waits_for_its_held_calls)
{
    start_with("[function keyed]\nmax-retries=2\nretry-delay=2ms\nretry-jitter=0\n"
               "[function plain]\nrate-limit=200/s");
    struct async_config config = async_config_of(ASYNC_TYPE_SINGLE);
    async_executor *executor = async_executor_create("own", &config);
    async_set_default_executor(executor);
    hold_calls();
    async_set_default_executor(NULL);
    CHECK_GIVES(keyed_async(1, PLAN(0)), 1);
    async_clock_resume();
    CHECK_EQ(async_executor_destroy(executor), 0);
    check_held_calls_end(0);
}

TEST(a_drain_that_gives_up_on_a_holder_fails_the_calls_behind_it)
{
    start_with(THREADS(2) "await-termination=20ms");
    ASYNC_FUTURE(int) holder = keyed_async(1, PLAN('a', .gated = true));
    ASYNC_FUTURE(int) behind = keyed_async(1, PLAN('x'));
    gate_await(&gate, 1);
    capture_stderr();
    CHECK_EQ(async_shutdown(), ASYNC_ETIMEOUT);
    CHECK_ENDS(behind, ASYNC_ESHUTDOWN);

    /* The body is still running, so it still has its key. */
    start_with(THREADS(2));
    free(captured_stderr());
    behind = keyed_async(1, PLAN('b'));
    CHECK_EQ(stats().held, 1);
    gate_open(&gate);
    CHECK_GIVES(holder, 1);
    CHECK_GIVES(behind, 1);
}
