/* Running on a cron schedule. tests/settings covers the expressions themselves. */
#include "setup.h"

#include <time.h>

static void step(int seconds)
{
    CHECK_EQ(async_clock_step((async_duration){seconds * async_seconds(1).ns}), 0);
}

static void start_schedule(const char *expression)
{
    start_with(ONE_THREAD "[function nightly]\ncron=%s", expression);
}

static void note_run(void *unused)
{
    (void)unused;
    journal_note('c');
}

TEST(a_setting_f_every_and_async_repeat_all_follow_an_expression)
{
    char text[] = "30 2 * * *";
    start_schedule("0 0 3 * * *");
    ASYNC_FUTURE(void)
    runs[] = {plain_every(async_cron(text), PLAN('a')),
              async_repeat(NULL, async_cron("@daily"), note_run, NULL)};
    text[0] = '?';
    advance(DAY);
    for (size_t i = 0; i < COUNT(runs); i++) {
        (void)async_cancel(runs[i]);
        CHECK_ENDS(runs[i], ASYNC_ECANCELLED);
    }
    advance(DAY);
    CHECK_TEXT(times(), "a9000 n10800 c86400 n97200");
}

TEST(a_bad_expression_fails_the_repeated_call)
{
    static const char *const texts[] = {"", "* * *", "0 0 25 * * *", "@never", NULL};
    for (size_t i = 0; i < COUNT(texts); i++) {
        CHECK_ENDS(plain_every(async_cron(texts[i]), PLAN('x')), ASYNC_EINVAL);
        CHECK_ENDS(async_repeat(NULL, async_cron(texts[i]), note_run, NULL), ASYNC_EINVAL);
    }
}

TEST(a_time_that_daylight_saving_skips_or_repeats_runs_once)
{
    static const struct {
        int64_t midnight;
        const char *expression, *times;
    } cases[] = {{1710046800, "0 30 2 * * *", "n7200 n91800"},
                 {1730606400, "0 30 1 * * *", "n5400 n95400"}};
    setenv("TZ", "EST5EDT,M3.2.0,M11.1.0", 1);
    tzset();
    for (size_t i = 0; i < COUNT(cases); i++) {
        start_schedule(cases[i].expression);
        async_clock_freeze(cases[i].midnight);
        journal_reset();
        advance(DAY + 6 * HOUR);
        CHECK_TEXT(times(), cases[i].times);
    }
}

TEST(a_step_forward_loses_no_run_and_causes_no_burst)
{
    start_schedule("@hourly");
    step(HOUR - 10);
    advance(10);
    step(10 * HOUR + 5);
    advance(HOUR);
    CHECK_TEXT(times(), "n3600 n39605 n43200");
}

TEST(a_step_back_repeats_no_run_unless_it_is_a_correction)
{
    start_schedule("@hourly");
    advance(HOUR + 10);
    step(-20);
    advance(HOUR + 10);
    CHECK_TEXT(times(), "n3600 n7200");
    step(-DAY + 10);
    journal_reset();
    advance(HOUR);
    CHECK_TEXT(times(), "n3590");
}

TEST(a_step_of_the_date_moves_no_delay_and_no_retry)
{
    start_with(ONE_THREAD "[function plain]\nmax-retries=1");
    plain_fire(PLAN('a', .failures = 1));
    async_release(other_after(async_seconds(1), PLAN('b')));
    step(DAY);
    CHECK_TEXT(order(), "a");
}

TEST(a_time_that_comes_during_a_run_or_its_retries_is_skipped)
{
    start_with(ONE_THREAD "[function nightly]\ncron=*/10 * * * * *\nmax-retries=1\nretry-delay=3s");
    nightly_plan = PLAN('n', .sleeps = 6, .failures = 1);
    advance(46);
    CHECK_TEXT(times(), "n10 n19 n30 n39");
}

TEST(a_run_that_fails_or_times_out_is_reported_and_the_schedule_goes_on)
{
    start_with(ONE_THREAD "[function nightly]\ncron=@hourly\ntimeout=1m");
    nightly_plan = PLAN('n', .sleeps = DAY);
    advance(2 * HOUR + 60);
    CHECK_TEXT(times(), "n3600 n7200");
    CHECK_EQ(uncaught_await(1).code, ASYNC_ETIMEOUT);
    expect_uncaught(2);
}

TEST(a_reload_adds_changes_keeps_and_removes_a_schedule)
{
    start_with(ONE_THREAD);
    CHECK_EQ(reload_with(ONE_THREAD "[function nightly]\ncron=@hourly"), 0);
    advance(HOUR);
    CHECK_EQ(reload_with(ONE_THREAD "[function nightly]\ncron=0 * * * *"), 0);
    advance(HOUR + 1);
    CHECK_EQ(reload_with(ONE_THREAD "[function nightly]\ncron=1 * * * *"), 0);
    advance(HOUR);
    CHECK_EQ(reload_with(ONE_THREAD), 0);
    advance(DAY);
    CHECK_EQ(reload_with(ONE_THREAD "[function nightly]\ncron=@daily"), 0);
    advance(DAY);
    CHECK_TEXT(times(), "n3600 n7200 n7260 n172800");
}

TEST(a_reload_during_a_run_starts_no_second_one)
{
    start_with(THREADS(2) "[function nightly]\ncron=*/10 * * * * *");
    nightly_plan = PLAN('n', .sleeps = 14);
    advance(11);
    CHECK_EQ(reload_with(THREADS(2)), 0);
    CHECK_EQ(reload_with(THREADS(2) "[function nightly]\ncron=*/5 * * * * *"), 0);
    advance(20);
    CHECK_TEXT(times(), "n10 n25");
}

TEST(a_schedule_belongs_to_no_scope_and_ends_with_the_runtime)
{
    start_with(ONE_THREAD);
    async_scope *scope = async_scope_open(async_seconds(1));
    CHECK_EQ(reload_with(ONE_THREAD "[function nightly]\ncron=@hourly"), 0);
    CHECK_ENDS(async_scope_close(scope), 0);
    advance(2 * HOUR);
    CHECK_TEXT(times(), "n3600 n7200");
    start_with(ONE_THREAD);
    advance(DAY);
    CHECK_TEXT(times(), "");
}

TEST(a_schedule_on_a_loop_starts_again_when_the_loop_is_opened_again)
{
    start_with("[default]\ntype=external\n[function nightly]\ncron=@hourly");
    for (int round = 0; round < 2; round++) {
        async_executor *loop = async_loop_open("default");
        advance(HOUR);
        CHECK_EQ(async_loop_run(loop), 1);
        async_loop_close(loop);
        advance(HOUR);
    }
    CHECK_TEXT(times(), "n3600 n10800");
}

TEST(a_schedule_fires_by_the_real_clock)
{
    nightly_plan = PLAN(0, .gated = true);
    start_schedule("* * * * * *");
    async_clock_resume();
    gate_await(&gate, 1);
}
