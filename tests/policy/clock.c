/* The test clock itself. */
#include "setup.h"

#include <time.h>

static int advance_inside(void)
{
    return async_clock_advance(async_seconds(1));
}

TEST(the_clock_refuses_to_be_misused)
{
    start_with(ONE_THREAD);
    CHECK_EQ(async_clock_advance((async_duration){-1}), ASYNC_EINVAL);
    CHECK_EQ(async_clock_advance(ASYNC_FOREVER), ASYNC_EINVAL);
    CHECK_EQ(async_clock_step((async_duration){INT64_MIN}), ASYNC_EINVAL);
    CHECK_GIVES(plain_async(PLAN(0, .job = advance_inside)), ASYNC_EDEADLOCK);
    CHECK_EQ(async_clock_date().ns, async_seconds(NEW_YEAR).ns);
    async_clock_resume();
    CHECK_EQ(async_clock_advance(async_seconds(1)), ASYNC_EINVAL);
    CHECK_EQ(async_clock_step(async_seconds(1)), ASYNC_EINVAL);
}

TEST(what_falls_due_runs_at_its_own_time_and_not_a_nanosecond_sooner)
{
    start_with(ONE_THREAD);
    ASYNC_FUTURE(int) call = plain_after(async_seconds(1), PLAN('a'));
    CHECK_EQ(async_clock_advance((async_duration){async_seconds(1).ns - 1}), 0);
    CHECK_EQ(async_get_timed(call, NULL, async_millis(1)), ASYNC_ETIMEOUT);
    CHECK_EQ(async_clock_advance((async_duration){1}), 0);
    CHECK(async_is_done(call));
    CHECK_GIVES(call, 1);
}

TEST(a_delay_carries_on_from_where_it_was_when_the_clock_resumes)
{
    start_with(ONE_THREAD);
    ASYNC_FUTURE(int) call = plain_after(async_millis(HOUR * 1000 + 1), PLAN('a'));
    advance(HOUR);
    async_clock_freeze(ASYNC_TODAY);
    CHECK_EQ(async_clock_date().ns, async_seconds(NEW_YEAR + HOUR).ns);
    time_t before = time(NULL);
    async_clock_resume();
    CHECK(async_clock_date().ns >= async_seconds(before).ns);
    CHECK_GIVES(call, 1);
}

TEST(a_clock_that_is_frozen_before_the_runtime_starts_stays_frozen)
{
    async_shutdown();
    setenv("ASYNC_FUNCTION_NIGHTLY_CRON", "@daily", 1);
    async_clock_freeze(NEW_YEAR);
    journal_reset();
    advance(DAY);
    CHECK_TEXT(times(), "n86400");
    unsetenv("ASYNC_FUNCTION_NIGHTLY_CRON");
}

TEST(a_drain_ends_the_sleeps_of_a_frozen_clock)
{
    start_with(ONE_THREAD);
    plain_fire(PLAN('a', .sleeps = DAY));
    advance(0);
    ASYNC_FUTURE(int) call = plain_async(PLAN('b', .sleeps = DAY));
    CHECK_EQ(async_shutdown(), 0);
    CHECK_GIVES(call, 1);
}

TEST(an_advance_waits_for_a_thread_that_has_only_just_been_woken)
{
    start_with(THREADS(2));
    size_t missed = 0;
    for (size_t i = 1; i <= 100; i++) {
        plain_fire(PLAN('a', .sleeps = 1));
        advance(0);
        missed += journal_length() != i;
        advance(1);
        missed += stats().completed != i;
    }
    CHECK_EQ(missed, 0);
}

static int take_one_that_fails_once(void)
{
    return outcome(keyed_async(1, PLAN('b', .failures = 1)));
}

TEST(an_advance_waits_for_a_retry_that_runs_in_a_lent_place)
{
    start_with(THREADS(1) "[function keyed]\nmax-retries=1");
    ASYNC_FUTURE(int) waiter = other_async(PLAN(0, .gated = true, .job = take_one_that_fails_once));
    gate_await(&gate, 1);
    keyed_fire(1, PLAN('a', .failures = 1));
    gate_open(&gate);
    advance(60);
    CHECK_TEXT(times(), "a0 a1 b1 b2");
    async_clock_resume();
    CHECK_GIVES(waiter, 2);
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *compute_under_lock(void *unused)
{
    pthread_mutex_lock(&lock);
    gate_arrive(&gate);
    for (int64_t end = now_ns() + async_millis(20).ns; now_ns() < end;)
        continue;
    pthread_mutex_unlock(&lock);
    return unused;
}

static int pass_lock(void)
{
    pthread_mutex_lock(&lock);
    return pthread_mutex_unlock(&lock);
}

TEST(an_advance_waits_for_a_body_that_wants_the_lock_of_a_running_thread)
{
    pthread_t holder;
    start_with(ONE_THREAD);
    int64_t began = now_ns();
    CHECK_EQ(pthread_create(&holder, NULL, compute_under_lock, NULL), 0);
    gate_await(&gate, 1);
    ASYNC_FUTURE(int) call = plain_async(PLAN(0, .job = pass_lock));
    advance(0);
    CHECK(async_is_done(call) || now_ns() - began >= async_seconds(1).ns);
    CHECK_GIVES(call, 0);
    pthread_join(holder, NULL);
}

static int64_t drain_began;
static bool stopped_too_soon;

/* Sleeps as I/O would, past the drain's first look. */
static int work_through_a_drain(void)
{
    gate_arrive(&gate);
    sleep_micros(150000);
    stopped_too_soon = async_cancel_requested() && now_ns() - drain_began < async_seconds(1).ns;
    return 0;
}

TEST(a_drain_does_not_skip_to_the_timeout_of_a_body_that_is_at_work)
{
    start_with(ONE_THREAD "[function plain]\ntimeout=1h");
    drain_began = now_ns();
    ASYNC_FUTURE(int) call = plain_async(PLAN(0, .job = work_through_a_drain));
    gate_await(&gate, 1);
    CHECK_EQ(async_shutdown(), 0);
    (void)async_take(call, NULL);
    CHECK(!stopped_too_soon);
}
