/* A function's `timeout`, and async_time_left. */
#include "setup.h"

TEST(a_timeout_is_for_each_attempt_from_its_start)
{
    start_with(ONE_THREAD "[function plain]\ntimeout=5s\nmax-retries=2");
    other_fire(PLAN(0, .sleeps = 20));
    ASYNC_FUTURE(int) call = plain_async(PLAN('a', .sleeps = HOUR));
    ASYNC_FUTURE(int) quick = plain_after(async_seconds(100), PLAN('b', .sleeps = 4));
    advance(200);
    CHECK_TEXT(times(), "a20 a26 a33 b100");
    CHECK_ENDS(call, ASYNC_ETIMEOUT);
    CHECK_CONTAINS(async_last_error(), "plain ran past its timeout of 5000 ms");
    CHECK_GIVES(quick, 1);
    CHECK_EQ(stats().timeouts, 3);
}

TEST(an_attempt_that_ignores_its_timeout_is_waited_for_so_attempts_never_overlap)
{
    start_with(THREADS(2) "[function plain]\ntimeout=1s\nmax-retries=1");
    ASYNC_FUTURE(int) call = plain_async(PLAN('a', .gated = true));
    advance(60);
    CHECK(!async_is_done(call));
    gate_open(&gate);
    advance(1);
    CHECK_GIVES(call, 2);
    CHECK_TEXT(times(), "a0 a61");
}

TEST(a_timeout_replaces_the_failure_that_it_caused)
{
    start_with(ONE_THREAD "[function plain]\ntimeout=1s\nmax-retries=1\nretry-on=ASYNC_ETIMEOUT");
    ASYNC_FUTURE(int)
    call = plain_async(PLAN('a', .sleeps = 9, .failures = ALWAYS, .code = ASYNC_ECANCELLED));
    advance(9);
    CHECK_ENDS(call, ASYNC_ETIMEOUT);
    CHECK_TEXT(times(), "a0 a2");
}

TEST(a_timeout_applies_however_the_function_is_called)
{
    start_with(THREADS(4) "timeout=1s");
    unseen(PLAN(0, .sleeps = 9));
    ASYNC_FUTURE(int) stage = plain_then_run(async_done(), PLAN(0, .sleeps = 9));
    ASYNC_FUTURE(int) delayed = plain_after(async_seconds(2), PLAN(0, .sleeps = 9));
    async_release(
        plain_every(async_fixed_delay(async_seconds(0), async_seconds(2)), PLAN('a', .sleeps = 9)));
    advance(5);
    CHECK_ENDS(stage, ASYNC_ETIMEOUT);
    CHECK_ENDS(delayed, ASYNC_ETIMEOUT);
    CHECK_TEXT(times(), "a0 a3");
    expect_uncaught(3);
}

static ASYNC_FUTURE(int) promise;

static ASYNC_FUTURE(int) sleeping_call(void)
{
    return aside_async(PLAN(0, .sleeps = HOUR));
}

static ASYNC_FUTURE(int) delayed_call(void)
{
    return aside_after(async_seconds(HOUR), PLAN('x'));
}

static ASYNC_FUTURE(int) shared_promise(void)
{
    return async_retain(promise);
}

static ASYNC_FUTURE(int) delayed_call_after_a_sleep(void)
{
    (void)async_sleep(async_seconds(HOUR));
    return delayed_call();
}

static ASYNC_FUTURE(int) value_after_a_sleep(void)
{
    (void)async_sleep(async_seconds(HOUR));
    return async_completed(int, 1);
}

static ASYNC_FUTURE(int) tail_call(void)
{
    return keyed_later_async(1, '-', delayed_call);
}

TEST(a_timeout_covers_the_future_that_the_body_returns)
{
    static future_job *const jobs[] = {sleeping_call, delayed_call, shared_promise,
                                       delayed_call_after_a_sleep, value_after_a_sleep};
    promise = async_promise(int);
    for (size_t i = 0; i < COUNT(jobs); i++) {
        label("job %zu", i);
        start_with(ONE_THREAD "[function later]\ntimeout=5s\nmax-retries=1");
        ASYNC_FUTURE(int) call = later_async('a', jobs[i]);
        advance(11);
        CHECK_TEXT(times(), "a0 a6");
        CHECK(async_is_done(call));
        CHECK_ENDS(call, ASYNC_ETIMEOUT);
        clean_up();
    }
    CHECK(!async_is_done(promise));
    async_release(promise);
}

TEST(a_timeout_follows_a_chain_of_returned_futures)
{
    start_with(ONE_THREAD "[function later]\ntimeout=5s");
    ASYNC_FUTURE(int) call = later_async('a', tail_call);
    advance(1);
    keyed_fire(1, PLAN('b'));
    advance(9);
    CHECK_ENDS(call, ASYNC_ETIMEOUT);
    CHECK_TEXT(times(), "-0 a0 b5");
}

static ASYNC_FUTURE(int) gated_borrower(void)
{
    static const int seven = 7;
    return with_loan_async(&seven, PLAN(0, .gated = true));
}

TEST(a_timeout_waits_for_a_returned_call_that_borrows)
{
    start_with(THREADS(2) "[function later]\ntimeout=1s\nmax-retries=1");
    ASYNC_FUTURE(int) call = later_async('a', gated_borrower);
    advance(60);
    CHECK_TEXT(order(), "a");
    gate_open(&gate);
    advance(1);
    CHECK_GIVES(call, 1);
}

TEST(a_timeout_reaches_forks_and_does_not_start_again_for_them)
{
    start_with("[function forker]\ntimeout=5s");
    ASYNC_FUTURE(int) call = forker_async(4, PLAN('a', .sleeps = HOUR));
    advance(5);
    CHECK_ENDS(call, ASYNC_ETIMEOUT);
}

TEST(a_call_that_was_cancelled_first_does_not_time_out)
{
    start_with(ONE_THREAD "[function plain]\ntimeout=1s\nmax-retries=3");
    ASYNC_FUTURE(int) call = plain_async(PLAN('a', .gated = true, .failures = ALWAYS));
    gate_await(&gate, 1);
    CHECK(!async_cancel(call));
    advance(5);
    gate_open(&gate);
    CHECK_ENDS(call, EIO);
    CHECK_EQ(stats().timeouts, 0);
}

static int seconds_left(void)
{
    int64_t left = async_time_left().ns;
    return left == INT64_MAX ? -1 : (int)(left / async_seconds(1).ns);
}

static int time_left_in(ASYNC_FUTURE(int) call)
{
    advance(3);
    return outcome(call);
}

TEST(the_time_left_is_until_the_nearest_deadline)
{
    const struct plan ask = PLAN(0, .sleeps = 1, .job = seconds_left, .failures = 1);
    const struct plan ask_once = PLAN(0, .sleeps = 1, .job = seconds_left);
    start_with(ONE_THREAD "[function plain]\ntimeout=10s\nmax-retries=1\n"
                          "[function keyed]\nmax-retries=1\n[function forker]\ntimeout=20s");
    CHECK_EQ(time_left_in(plain_async(ask)), 9);
    CHECK_EQ(time_left_in(keyed_async(1, ask)), -1);
    CHECK_EQ(time_left_in(forker_async(2, ask_once)), 19);
    CHECK_EQ(time_left_in(async_timeout(plain_async(ask), async_seconds(8))), 5);
    CHECK_EQ(time_left_in(async_timeout(keyed_async(1, ask), async_seconds(8))), 5);
    async_scope *scope = async_scope_open(async_seconds(7));
    ASYNC_FUTURE(int) member = plain_async(ask);
    ASYNC_FUTURE(void) closed = async_scope_close(scope);
    CHECK_EQ(time_left_in(member), 4);
    CHECK_ENDS(closed, 0);
}

static ASYNC_FUTURE(int) ask_aside(void)
{
    return aside_async(PLAN(0, .sleeps = 1, .job = seconds_left));
}

TEST(a_returned_call_sees_the_timeout_that_would_cancel_it)
{
    start_with(ONE_THREAD "[function later]\ntimeout=10s");
    CHECK_EQ(time_left_in(later_async('a', ask_aside)), 9);
}

TEST(a_timeout_reaches_a_body_on_its_caller)
{
    start_with("[default]\ntype=sync\n[function plain]\ntimeout=1ms\nmax-retries=1\nretry-delay=0");
    async_clock_resume();
    CHECK_ENDS(plain_async(PLAN('a', .sleeps = HOUR)), ASYNC_ETIMEOUT);
    CHECK_TEXT(order(), "aa");
}
