/* The lifetimes of arguments and results, through retries and timeouts. */
#include "setup.h"

TEST(copies_clones_and_shared_values_last_through_every_attempt)
{
    start_with(ONE_THREAD "max-retries=2\n[function with_owned]\nmax-retries=0");
    char bytes[] = {1, 7};
    struct counted *value = counted_new(7);
    ASYNC_FUTURE(int)
    calls[] = {with_copy_async(bytes, sizeof bytes, PLAN(0, .failures = 2)),
               with_clone_async(value, PLAN(0, .failures = 2)),
               with_shared_async(value, PLAN(0, .failures = 2))};
    bytes[1] = 0;
    counted_release(value);
    advance(1);
    CHECK_EQ(counted_alive(), 2);
    advance(2);
    CHECK_EQ(counted_alive(), 0);
    for (size_t i = 0; i < COUNT(calls); i++)
        CHECK_GIVES(calls[i], 3);
}

static int seven(void)
{
    return 7;
}

TEST(an_owned_input_lasts_through_every_attempt_of_its_stage)
{
    start_with(ONE_THREAD
               "[function with_shared]\nmax-retries=2\n[function with_clone]\nmax-retries=2");
    const struct plan twice = PLAN(0, .failures = 2);
    ASYNC_FUTURE(int)
    calls[] = {with_shared_then(make_counted_async(PLAN(0, .job = seven)), twice),
               with_clone_then(make_counted_async(PLAN(0, .job = seven)), twice),
               with_clone_then(make_counted_async(PLAN(0, .job = seven)), twice)};
    advance(1);
    (void)async_cancel(calls[2]);
    advance(2);
    CHECK_EQ(counted_alive(), 0);
    CHECK_GIVES(calls[0], 3);
    CHECK_GIVES(calls[1], 3);
    CHECK_ENDS(calls[2], ASYNC_ECANCELLED);
}

TEST(an_owned_argument_is_destroyed_once_whether_its_call_runs_times_out_or_is_cancelled)
{
    start_with(ONE_THREAD "[function with_owned]\nrate-limit=1/m\ntimeout=1s");
    ASYNC_FUTURE(int) slow = with_owned_async(counted_new(7), PLAN(0, .sleeps = 9));
    ASYNC_FUTURE(int) fed = with_owned_then(make_counted_async(PLAN(0, .job = seven)), PLAN(0));
    ASYNC_FUTURE(int)
    dropped[] = {with_owned_async(counted_new(7), PLAN(0)),
                 with_owned_then(make_counted_async(PLAN(0, .job = seven)), PLAN(0))};
    advance(2);
    for (size_t i = 0; i < COUNT(dropped); i++) {
        CHECK(async_cancel(dropped[i]));
        CHECK_ENDS(dropped[i], ASYNC_ECANCELLED);
    }
    CHECK_EQ(counted_alive(), 1);
    advance(60);
    CHECK_ENDS(slow, ASYNC_ETIMEOUT);
    CHECK_GIVES(fed, 1);
}

TEST(the_results_of_attempts_that_failed_or_timed_out_are_destroyed)
{
    start_with(ONE_THREAD "[function make_counted]\nmax-retries=2\ntimeout=1s");
    ASYNC_FUTURE(struct counted *) good = make_counted_async(PLAN(0, .failures = 2));
    ASYNC_FUTURE(struct counted *) late = make_counted_async(PLAN(0, .sleeps = 9));
    make_counted_fire(PLAN(0, .failures = 1));
    advance(60);
    CHECK_EQ(counted_alive(), 1);
    struct counted *result = NULL;
    CHECK_EQ(async_take(good, &result), 0);
    CHECK_EQ(counted_value(result), 3);
    counted_release(result);
    CHECK_ENDS(late, ASYNC_ETIMEOUT);
}

TEST(a_timeout_on_a_retried_call_that_borrows_waits_for_the_attempt_but_not_for_a_back_off)
{
    static const int lent = 7;
    start_with(ONE_THREAD "[function with_loan]\nmax-retries=2\nretry-delay=1h");
    ASYNC_FUTURE(int)
    resting = async_timeout(with_loan_async(&lent, PLAN('a', .failures = 1)), async_seconds(1));
    ASYNC_FUTURE(int)
    running = async_timeout(
        with_loan_async(&lent, PLAN('b', .gated = true, .failures = 1, .code = ASYNC_ECANCELLED)),
        async_seconds(1));
    advance(5);
    CHECK_ENDS(resting, ASYNC_ETIMEOUT);
    CHECK(!async_is_done(running));
    gate_open(&gate);
    CHECK_ENDS(running, ASYNC_ETIMEOUT);
    advance(DAY);
    CHECK_TEXT(order(), "ab");
}
