/* max-retries and the keys that go with it. */
#include "setup.h"

#include <stdio.h>

TEST(the_waits_between_attempts_follow_the_settings)
{
    static const struct {
        const char *settings, *times;
    } cases[] = {
        {"max-retries=0", "a0"},
        {"max-retries=4", "a0 a1 a3 a7 a15"},
        {"max-retries=2\nretry-delay=0", "a0 a0 a0"},
        {"max-retries=3\nretry-delay=2s\nretry-multiplier=1.5", "a0 a2 a5 a9.5"},
        {"max-retries=3\nretry-multiplier=1", "a0 a1 a2 a3"},
        {"max-retries=4\nretry-multiplier=10", "a0 a1 a11 a111 a411"},
        {"max-retries=3\nretry-max-delay=3s", "a0 a1 a3 a6"},
        {"max-retries=2\nretry-delay=1h", "a0 a3600 a7200"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        start_with(ONE_THREAD "[function plain]\n%s", cases[i].settings);
        ASYNC_FUTURE(int) call = plain_async(PLAN('a', .failures = ALWAYS));
        advance(DAY);
        CHECK_TEXT(times(), cases[i].times);
        CHECK_ENDS(call, EIO);
        clean_up();
    }
}

TEST(jitter_spreads_retries_within_its_bounds)
{
    static const struct {
        const char *settings;
        int earliest, middle, latest;
    } cases[] = {{"retry-jitter=auto", 80, 100, 120},
                 {"retry-jitter=50s", 50, 100, 150},
                 {"retry-jitter=auto\nretry-max-delay=100s", 80, 90, 100}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        label("%s", cases[i].settings);
        start_with(ONE_THREAD "[function plain]\nmax-retries=1\nretry-delay=100s\n%s",
                   cases[i].settings);
        for (int call = 0; call < 50; call++)
            plain_fire(PLAN(0, .failures = 1));
        advance(cases[i].earliest - 1);
        CHECK_EQ(stats().completed, 0);
        advance(cases[i].middle - cases[i].earliest + 1);
        CHECK(stats().completed > 0 && stats().completed < 50);
        advance(cases[i].latest - cases[i].middle);
        CHECK_EQ(stats().completed, 50);
        clean_up();
    }
}

TEST(the_future_has_the_last_outcome_and_only_that_can_go_uncaught)
{
    start_with(ONE_THREAD "[function plain]\nmax-retries=2\nretry-delay=0\n"
                          "[function unseen]\nmax-retries=2\nretry-delay=0");
    CHECK_GIVES(plain_async(PLAN(0, .failures = 2)), 3);
    CHECK_ENDS(plain_async(PLAN(0, .failures = ALWAYS)), EIO);
    CHECK_TEXT(async_last_error(), "attempt 3 failed");
    unseen(PLAN(0, .failures = 2));
    unseen(PLAN(0, .failures = ALWAYS));
    struct uncaught failure = uncaught_await(0);
    CHECK_TEXT(failure.message, "attempt 3 failed");
    CHECK_TEXT(failure.function, "unseen");
    expect_uncaught(1);
}

TEST(only_the_chosen_codes_are_retried_and_never_a_cancel_or_a_shutdown)
{
    static const struct {
        const char *settings;
        int code;
        bool retried;
    } cases[] = {{"", 503, true},
                 {"", ASYNC_ECANCELLED, false},
                 {"", ASYNC_ESHUTDOWN, false},
                 {"retry-on=EIO, 503", 503, true},
                 {"retry-on=EIO, 503", -EIO, false},
                 {"retry-on=ASYNC_ETIMEOUT", ASYNC_ETIMEOUT, true},
                 {"no-retry-on=EINVAL", EINVAL, false},
                 {"no-retry-on=EINVAL", EIO, true},
                 {"retry-on=EIO EPIPE\nno-retry-on=EIO", EIO, false}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        label("%s with %d", cases[i].settings, cases[i].code);
        start_with(ONE_THREAD "[function plain]\nmax-retries=1\nretry-delay=0\n%s",
                   cases[i].settings);
        CHECK_ENDS(plain_async(PLAN(0, .failures = 1, .code = cases[i].code)),
                   cases[i].retried ? 0 : cases[i].code);
        clean_up();
    }
}

TEST(waiting_to_be_retried_holds_no_thread)
{
    start_with(ONE_THREAD "[function plain]\nmax-retries=1");
    plain_fire(PLAN('a', .failures = 1));
    CHECK_GIVES(other_async(PLAN('b')), 1);
    advance(0);
    CHECK_EQ(stats().active, 0);
    CHECK_EQ(async_executor_await_idle(async_executor_find("default"), async_millis(0)),
             ASYNC_ETIMEOUT);
}

TEST(an_executor_gives_defaults_that_a_function_or_a_variable_overrides_key_by_key)
{
    setenv("ASYNC_FUNCTION_UNSEEN_RETRY_DELAY", "7s", 1);
    start_with(ONE_THREAD "max-retries=1\nretry-delay=3s\n[function with_owned]\nmax-retries=0\n"
                          "[function other]\nretry-delay=5s\n[function keyed]\nmax-retries=off");
    plain_fire(PLAN('a', .failures = 1));
    other_fire(PLAN('b', .failures = 1));
    unseen(PLAN('c', .failures = 1));
    CHECK_ENDS(keyed_async(1, PLAN('d', .failures = 1)), EIO);
    CHECK_ENDS(aside_async(PLAN('e', .failures = 1)), EIO);
    advance(10);
    CHECK_TEXT(times(), "a0 b0 c0 d0 e0 a3 b5 c7");
    unsetenv("ASYNC_FUNCTION_UNSEEN_RETRY_DELAY");
}

static ASYNC_FUTURE(int) fail_twice_later(void)
{
    return aside_after(async_seconds(10), PLAN(0, .failures = async_attempt() < 3));
}

TEST(the_failure_of_a_returned_future_is_retried)
{
    start_with(ONE_THREAD "[function later]\nmax-retries=5");
    ASYNC_FUTURE(int) call = later_async('a', fail_twice_later);
    advance(HOUR);
    CHECK_GIVES(call, 1);
    CHECK_TEXT(times(), "a0 a11 a23");
}

static int check_seven(int key, struct plan plan)
{
    return follow(plan) * 100 + key;
}

TEST(each_attempt_of_a_stage_is_fed_and_a_failed_input_is_not_retried)
{
    start_with(ONE_THREAD "[function keyed]\nmax-retries=2\nretry-delay=0");
    (void)async_replace(keyed, check_seven);
    CHECK_GIVES(keyed_then(async_completed(int, 7), PLAN(0, .failures = 2)), 307);
    CHECK_GIVES(keyed_then_both(async_completed(int, 7),
                                async_completed(struct plan, PLAN(0, .failures = 1))),
                207);
    CHECK_GIVES(keyed_then_run(async_done(), 7, PLAN(0, .failures = 1)), 207);
    CHECK_ENDS(keyed_then(async_failed(int, EIO, "no input"), PLAN('x')), EIO);
    CHECK_EQ(stats().retries, 4);
    (void)async_replace(keyed, NULL);
}

TEST(a_run_is_retried_before_the_next_is_scheduled_and_each_counts_its_own_attempts)
{
    start_with(ONE_THREAD "[function plain]\nmax-retries=2");
    async_release(plain_every(async_fixed_delay(async_seconds(10), async_seconds(10)),
                              PLAN('a', .failures = 2)));
    async_release(plain_after(async_seconds(30), PLAN('b', .failures = 1)));
    advance(32);
    CHECK_TEXT(times(), "a10 a11 a13 a23 a24 a26 b30 b31");
}

TEST(a_run_that_uses_up_its_retries_is_reported_and_the_next_still_happens)
{
    start_with(ONE_THREAD "[function plain]\nmax-retries=1\nretry-delay=3s");
    async_release(plain_every(async_fixed_rate(async_seconds(0), async_seconds(2)),
                              PLAN('a', .failures = ALWAYS)));
    advance(7);
    CHECK_TEXT(times(), "a0 a3 a4 a7");
    expect_uncaught(2);
}

static int call_others(void)
{
    return outcome(aside_async(PLAN(0))) * 10 + other_direct(PLAN(0));
}

TEST(the_attempt_is_that_of_the_innermost_submitted_call)
{
    start_with(ONE_THREAD "[function plain]\nmax-retries=1\nretry-delay=0\n"
                          "[function forker]\nmax-retries=2\nretry-delay=0");
    CHECK_EQ(async_attempt(), 0);
    CHECK_GIVES(plain_async(PLAN(0, .job = call_others, .failures = 1)), 12);
    CHECK_GIVES(forker_async(3, PLAN('a', .failures = 2)), 3);
    CHECK_TEXT(order(), "aaa");
}

static int succeed_as_double(struct plan plan)
{
    (void)plan;
    return -(int)async_attempt();
}

TEST(a_double_takes_over_from_the_next_attempt)
{
    start_with(ONE_THREAD "[function plain]\nmax-retries=5");
    ASYNC_FUTURE(int) call = plain_async(PLAN('a', .failures = ALWAYS));
    advance(1);
    (void)async_replace(plain, succeed_as_double);
    advance(2);
    CHECK_GIVES(call, -3);
    (void)async_replace(plain, NULL);
}

static _Thread_local const char *request;
static atomic_int captures, entries, releases;

static void *capture_request(void)
{
    captures++;
    return (void *)request;
}

static void *enter_request(void *captured)
{
    const char *displaced = request;
    entries++;
    request = captured;
    return (void *)displaced;
}

static void leave_request(void *displaced)
{
    request = displaced;
}

static void release_request(void *captured)
{
    (void)captured;
    releases++;
}

static int note_request(void)
{
    journal_note(*(request ? request : "?"));
    return 0;
}

TEST(a_decorator_captures_once_and_is_entered_for_each_attempt)
{
    static const struct async_decorator decorator = {capture_request, enter_request, leave_request,
                                                     release_request};
    start_with(ONE_THREAD "[function keyed]\nmax-retries=2\nrate-limit=1/s");
    async_set_decorator(&decorator);
    request = "a";
    keyed_fire(1, PLAN(0, .job = note_request, .failures = 2));
    request = "b";
    async_release(keyed_then_run(async_done(), 1, PLAN(0, .job = note_request, .failures = 1)));
    request = "c";
    async_release(keyed_every(async_fixed_delay(async_seconds(1), async_seconds(DAY)), 1,
                              PLAN(0, .job = note_request, .failures = 1)));
    request = NULL;
    async_set_decorator(NULL);
    advance(HOUR);
    CHECK_TEXT(order(), "aaabbcc");
    clean_up();
    CHECK_EQ(captures, 3);
    CHECK_EQ(entries, 7);
    CHECK_EQ(releases, 3);
}
