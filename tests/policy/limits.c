/* concurrency-limit and rate-limit. */
#include "setup.h"

static void call_each(const char *names, unsigned sleeps)
{
    for (; *names; names++)
        plain_fire(PLAN(*names, .sleeps = sleeps));
}

TEST(a_concurrency_limit_holds_calls_back_in_order_and_without_threads)
{
    start_with(THREADS(3) "[function plain]\nconcurrency-limit=2");
    call_each("abcde", 10);
    CHECK_GIVES(other_async(PLAN('z')), 1);
    advance(0);
    CHECK_EQ(stats().active, 2);
    CHECK_EQ(stats().held, 3);
    advance(30);
    CHECK_TEXT(times(), "a0 b0 z0 c10 d10 e20");
}

static ASYNC_FUTURE(int) in_five_seconds(void)
{
    return aside_after(async_seconds(5), PLAN(0));
}

TEST(a_permit_is_kept_for_a_returned_future_but_not_between_attempts)
{
    start_with(THREADS(2) "[function later]\nconcurrency-limit=1\n"
                          "[function plain]\nconcurrency-limit=1\nmax-retries=1");
    later_fire('a', in_five_seconds);
    later_fire('b', in_five_seconds);
    plain_fire(PLAN('c', .failures = 1));
    plain_fire(PLAN('d', .sleeps = 3));
    advance(10);
    CHECK_TEXT(times(), "a0 c0 d0 c3 b5");
}

TEST(a_call_that_waits_for_its_key_takes_no_permit)
{
    start_with(THREADS(2) "[function keyed]\nconcurrency-limit=1\nrate-limit=1/s");
    take_key(1);
    keyed_fire(1, PLAN('a'));
    CHECK_GIVES(keyed_async(2, PLAN('b')), 1);
}

TEST(a_rate_spaces_starts_out_in_order)
{
    static const struct {
        const char *settings, *times;
    } cases[] = {{"rate-limit=4/s", "a0 b0.25 c0.5 d0.75 e100 f100.25 g100.5"},
                 {"rate-limit=6/m", "a0 b10 c20 d30 e100 f110 g120"},
                 {"rate-limit=1/s\nrate-burst=2", "a0 b0 c1 d2 e100 f100 g101"},
                 {"rate-limit=1/m\nrate-burst=3", "a0 b0 c0 d60 e120 f180 g240"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        start_with(THREADS(2) "[function plain]\n%s", cases[i].settings);
        call_each("abcd", 0);
        advance(100);
        call_each("efg", 0);
        advance(HOUR);
        CHECK_TEXT(times(), cases[i].times);
        clean_up();
    }
}

TEST(starts_stay_spaced_out_after_a_wait_for_a_thread)
{
    start_with(ONE_THREAD "[function plain]\nrate-limit=1/s");
    other_fire(PLAN(0, .sleeps = 10));
    call_each("abc", 0);
    advance(20);
    CHECK_TEXT(times(), "a10 b11 c12");
}

TEST(the_rate_of_an_executor_is_shared_and_adds_to_that_of_a_function)
{
    start_with(ONE_THREAD "rate-limit=1/s\n[function other]\nrate-limit=1/10s");
    other_fire(PLAN('a'));
    other_fire(PLAN('d'));
    plain_fire(PLAN('b'));
    keyed_fire(1, PLAN('c'));
    aside_fire(PLAN('z'));
    advance(20);
    CHECK_TEXT(times(), "a0 z0 b1 c2 d10");
}

TEST(stages_delayed_calls_runs_and_retries_all_keep_to_a_rate)
{
    start_with(THREADS(2) "[function plain]\nrate-limit=1/10s\nmax-retries=1\nretry-delay=3s");
    plain_fire(PLAN('a', .failures = 1));
    async_release(plain_then_run(async_done(), PLAN('b')));
    async_release(plain_after(async_seconds(1), PLAN('c')));
    async_release(plain_every(async_fixed_delay(async_seconds(2), async_seconds(1)), PLAN('d')));
    advance(50);
    CHECK_TEXT(times(), "a0 b10 c20 d30 a40 d50");
}

TEST(a_cancelled_call_uses_up_none_of_a_limit)
{
    static const char *const limits[] = {"concurrency-limit=1", "rate-limit=1/10s"};
    for (size_t i = 0; i < COUNT(limits); i++) {
        label("%s", limits[i]);
        start_with(ONE_THREAD "[function plain]\n%s", limits[i]);
        occupy_thread();
        ASYNC_FUTURE(int) queued = plain_async(PLAN('x'));
        call_each("a", 10);
        ASYNC_FUTURE(int) held = plain_async(PLAN('y'));
        call_each("b", 10);
        CHECK(async_cancel(held) && async_cancel(queued));
        CHECK_ENDS(held, ASYNC_ECANCELLED);
        CHECK_ENDS(queued, ASYNC_ECANCELLED);
        gate_open(&gate);
        advance(30);
        CHECK_TEXT(times(), "a0 b10");
        clean_up();
    }
}

TEST(direct_calls_and_forks_are_under_no_limit)
{
    start_with(ONE_THREAD "[function plain]\nrate-limit=1/h\n"
                          "[function forker]\nconcurrency-limit=1\nrate-limit=1/h");
    plain_direct(PLAN('a'));
    plain_direct(PLAN('b'));
    CHECK_GIVES(forker_async(3, PLAN('c')), 1);
    CHECK_TEXT(times(), "a0 b0 c0");
}

TEST(a_rate_starts_afresh_with_the_runtime)
{
    for (int round = 0; round < 2; round++) {
        start_with(ONE_THREAD "rate-limit=1/h\n[function plain]\nrate-limit=1/h");
        call_each("a", 0);
        advance(0);
        CHECK_TEXT(times(), "a0");
    }
}

TEST(a_rate_is_kept_by_the_real_clock)
{
    start_with(THREADS(2) "[function plain]\nrate-limit=200/s");
    async_clock_resume();
    int64_t start = now_ns();
    call_each("abcd", 0);
    CHECK_GIVES(plain_async(PLAN('e')), 1);
    CHECK(now_ns() - start >= async_millis(19).ns);
}

TEST(a_call_passes_its_concurrency_limit_and_both_rates)
{
    start_with(THREADS(2) "rate-limit=1/s\n[function plain]\nconcurrency-limit=1\nrate-limit=1/2s");
    for (const char *n = "abc"; *n; n++)
        plain_fire(PLAN(*n, .sleeps = 3));
    for (const char *n = "xyz"; *n; n++)
        other_fire(PLAN(*n));
    advance(60);
    CHECK_TEXT(times(), "a0 x1 y2 z3 b4 c7");
}
