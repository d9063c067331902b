/* Retuning policies while calls are in flight, and run-time layers that are wrong. */
#include "capture.h"
#include "scratch.h"
#include "setup.h"

static void call_each(const char *names, unsigned sleeps)
{
    for (; *names; names++)
        plain_fire(PLAN(*names, .sleeps = sleeps));
}

TEST(a_new_limit_applies_to_the_calls_that_are_waiting_for_it)
{
    static const struct {
        const char *before, *after, *times;
    } cases[] = {{"concurrency-limit=1", "concurrency-limit=2", "a0 b5 c10 d15"},
                 {"concurrency-limit=2", "concurrency-limit=1", "a0 b0 c10 d20"},
                 {"concurrency-limit=1", "", "a0 b5 c5 d5"},
                 {"rate-limit=1/h", "rate-limit=1/10s", "a0 b10 c20 d30"},
                 {"rate-limit=1/4s", "rate-limit=1/m", "a0 b4 c64 d124"},
                 {"rate-limit=1/m", "rate-limit=1/m", "a0 b60 c120 d180"},
                 {"rate-limit=1/m", "rate-limit=1/m\nrate-burst=2", "a0 b5 c60 d120"},
                 {"rate-limit=1/h", "rate-limit=none", "a0 b5 c5 d5"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        char settings[256];
        start_with(THREADS(4) "[function plain]\n%s", cases[i].before);
        call_each("abcd", 10);
        advance(5);
        (void)snprintf(settings, sizeof settings, THREADS(4) "[function plain]\n%s",
                       cases[i].after);
        CHECK_EQ(reload_with(settings), 0);
        advance(HOUR);
        CHECK_TEXT(times(), cases[i].times);
        clean_up();
    }
}

TEST(the_rate_of_an_executor_can_be_added_changed_and_removed)
{
    start_with(ONE_THREAD);
    CHECK_GIVES(plain_async(PLAN('a')), 1);
    CHECK_EQ(reload_with(ONE_THREAD "rate-limit=1/h"), 0);
    call_each("bcde", 0);
    advance(1);
    CHECK_EQ(reload_with(ONE_THREAD "rate-limit=1/5s"), 0);
    advance(6);
    CHECK_EQ(reload_with(ONE_THREAD), 0);
    advance(0);
    CHECK_TEXT(times(), "a0 b0 c5 d7 e7");
}

TEST(new_retry_settings_apply_from_the_next_failure)
{
    start_with(ONE_THREAD "[function plain]\nmax-retries=1");
    ASYNC_FUTURE(int) call = plain_async(PLAN('a', .failures = ALWAYS));
    advance(0);
    CHECK_EQ(reload_with(ONE_THREAD "[function plain]\nmax-retries=9\nretry-delay=10s"), 0);
    advance(30);
    CHECK_EQ(reload_with(ONE_THREAD), 0);
    advance(HOUR);
    CHECK_TEXT(times(), "a0 a1 a21 a61");
    CHECK_ENDS(call, EIO);
}

TEST(a_new_policy_applies_to_later_calls_and_later_runs)
{
    start_with(THREADS(2));
    async_release(plain_every(async_fixed_delay(async_seconds(1), async_seconds(10)),
                              PLAN('a', .sleeps = 3)));
    ASYNC_FUTURE(int) before = other_async(PLAN(0, .sleeps = 5));
    advance(2);
    CHECK_EQ(reload_with(THREADS(2) "timeout=1s"), 0);
    advance(3);
    CHECK_GIVES(before, 1);
    ASYNC_FUTURE(int) after = other_async(PLAN(0, .sleeps = 5));
    advance(11);
    CHECK_ENDS(after, ASYNC_ETIMEOUT);
    CHECK_TEXT(times(), "a1 a14");
    expect_uncaught(1);
}

TEST(a_run_that_is_already_scheduled_has_the_policies_of_when_it_falls_due)
{
    start_with(THREADS(2) "[function nightly]\ncron=@hourly\n[function plain]\ntimeout=1s");
    nightly_plan = PLAN('n', .failures = 1);
    ASYNC_FUTURE(void)
    runs = plain_every(async_fixed_rate(async_seconds(HOUR), async_seconds(HOUR)),
                       PLAN('a', .sleeps = 5));
    advance(1);
    CHECK_EQ(reload_with(THREADS(2) "[function nightly]\ncron=@hourly\nmax-retries=1\n"
                                    "[function plain]\ntimeout=1m"),
             0);
    advance(2 * HOUR + 10);
    CHECK_TEXT(times(), "a3600 n3600 n3601 a7200 n7200 n7201");
    CHECK_EQ(stats().cancelled, 0);
    CHECK_EQ(stats().delayed, 2);
    (void)async_cancel(runs);
    CHECK_ENDS(runs, ASYNC_ECANCELLED);
}

TEST(a_key_keeps_its_order_while_retries_come_and_go)
{
    start_with(THREADS(2));
    keyed_fire(1, PLAN('a', .sleeps = 1));
    CHECK_EQ(reload_with(THREADS(2) "[function keyed]\nmax-retries=1"), 0);
    keyed_fire(1, PLAN('b', .failures = 1));
    advance(1);
    CHECK_EQ(reload_with(THREADS(2)), 0);
    keyed_fire(1, PLAN('c'));
    advance(1);
    CHECK_TEXT(times(), "a0 b1 b2 c2");
}

TEST(a_bad_layer_is_refused_with_its_line_and_changes_nothing)
{
    static const struct {
        const char *settings, *says;
    } cases[] = {{"[function with_owned]\nmax-retries=1", "with_owned"},
                 {"[default]\nmax-retries=1", "with_owned"},
                 {"[function plain]\ncron=@daily", "parameters"},
                 {"[function nightly]\ncron=61 * * * *", "61"},
                 {"[function plain]\nrate-limit=50", "50"},
                 {"[function plain]\nretry-on=ENOSUCH", "ENOSUCH"},
                 {"[function plain]\ntimeout=5", "5"},
                 {"[function plain]\nmax-retires=5", "max-retries"}};
    start_with("[function plain]\nmax-retries=1\nretry-delay=0");
    for (size_t i = 0; i < COUNT(cases); i++) {
        label("%s", cases[i].settings);
        CHECK_EQ(reload_with(cases[i].settings), ASYNC_ESETTINGS);
        CHECK_CONTAINS(async_last_error(), ":2: ");
        CHECK_CONTAINS(async_last_error(), cases[i].says);
        CHECK_GIVES(plain_async(PLAN(0, .failures = 1)), 2);
    }
    for (size_t i = 0; i < COUNT(cases); i++)
        CHECK_EQ(restart_with(cases[i].settings), ASYNC_ESETTINGS);
}

TEST(a_bad_variable_is_refused_by_its_name)
{
    setenv("ASYNC_FUNCTION_WITH_OWNED_MAX_RETRIES", "2", 1);
    CHECK_EQ(restart_with(""), ASYNC_ESETTINGS);
    CHECK_CONTAINS(async_last_error(), "ASYNC_FUNCTION_WITH_OWNED_MAX_RETRIES");
    unsetenv("ASYNC_FUNCTION_WITH_OWNED_MAX_RETRIES");
}

TEST(a_section_for_no_function_is_reported_with_the_nearest_name)
{
    capture_stderr();
    start_with("[function nihgtly]\ncron=@daily");
    char *warning = captured_stderr();
    CHECK_CONTAINS(warning, "'nightly'");
    free(warning);
}
