/* ASYNC_PRIORITY. */
#include "setup.h"

#include <limits.h>

static void finish(const char *expected)
{
    gate_open(&gate);
    advance(0);
    CHECK_TEXT(order(), expected);
}

static int submit_mixed_priorities(void)
{
    ranked_fire(-1, PLAN('h'));
    plain_fire(PLAN('e'));
    ranked_fire(1, PLAN('c'));
    ranked_fire(INT_MIN, PLAN('j'));
    /* On fork-join, a body's calls with no policy go to its worker's own deque, and come first. */
    if (async_current_executor())
        plain_fire(PLAN('f'));
    else
        ranked_fire(0, PLAN('f'));
    ranked_fire(INT_MAX, PLAN('b'));
    ranked_fire(1, PLAN('d'));
    unseen(PLAN('g'));
    ranked_fire(-1, PLAN('i'));
    ranked_unsigned_fire(UINT64_MAX, PLAN('a'));
    return 0;
}

static const char *const queues[] = {
    "type=single", "type=fixed\npool-size=1", "core-pool-size=0\nmax-pool-size=1\ngrowth=eager",
    "type=scheduled\npool-size=1", "type=fork-join\nparallelism=1\norder=fifo"};

TEST(higher_runs_first_equal_ones_run_in_order_and_unmarked_calls_count_as_zero)
{
    for (size_t i = 0; i < COUNT(queues); i++) {
        label("%s", queues[i]);
        start_with("[default]\n%s", queues[i]);
        occupy_thread();
        submit_mixed_priorities();
        CHECK_EQ(stats().queued, 10);
        finish("abcdefghij");
        clean_up();
    }
}

TEST(calls_that_a_body_makes_go_by_priority_too)
{
    for (size_t i = 0; i < COUNT(queues); i++) {
        label("%s", queues[i]);
        start_with("[default]\n%s", queues[i]);
        CHECK_GIVES(other_async(PLAN(0, .job = submit_mixed_priorities)), 0);
        finish("abcdefghij");
        clean_up();
    }
}

TEST(a_loop_runs_its_calls_by_priority)
{
    start_with("[default]\ntype=external");
    async_executor *loop = async_loop_open("default");
    submit_mixed_priorities();
    CHECK_EQ(async_loop_run(loop), 10);
    CHECK_TEXT(order(), "abcdefghij");
    async_loop_close(loop);
}

TEST(stages_delayed_calls_runs_and_retries_have_their_priority)
{
    start_with(ONE_THREAD "[function ranked]\nmax-retries=1");
    ranked_fire(2, PLAN('d', .failures = 1));
    advance(0);
    occupy_thread();
    plain_fire(PLAN('e'));
    async_release(ranked_then(async_completed(int, -1), PLAN('f')));
    async_release(ranked_then(async_completed(int, 3), PLAN('c')));
    async_release(ranked_after(async_seconds(1), 4, PLAN('b')));
    async_release(
        ranked_every(async_fixed_rate(async_seconds(1), async_seconds(DAY)), 5, PLAN('a')));
    advance(1);
    finish("dabcdef");
}

TEST(the_order_of_a_key_wins_over_priority)
{
    start_with(ONE_THREAD);
    occupy_thread();
    keyed_ranked_fire(1, -5, PLAN('c'));
    keyed_ranked_fire(1, 9, PLAN('d'));
    keyed_ranked_fire(2, 1, PLAN('a'));
    plain_fire(PLAN('b'));
    finish("abcd");
}

TEST(a_call_that_gets_its_key_goes_ahead_of_less_urgent_ones)
{
    start_with(ONE_THREAD);
    keyed_ranked_fire(1, 0, PLAN('a', .gated = true));
    gate_await(&gate, 1);
    plain_fire(PLAN('c'));
    keyed_ranked_fire(1, 1, PLAN('b'));
    finish("abc");
}

TEST(calls_wait_for_a_limit_in_order_of_priority)
{
    static const char *const limits[] = {"concurrency-limit=1", "rate-limit=1/s"};
    for (size_t i = 0; i < COUNT(limits); i++) {
        label("%s", limits[i]);
        start_with(THREADS(2) "[function ranked]\n%s", limits[i]);
        ranked_fire(0, PLAN('a', .sleeps = 1));
        ranked_fire(-1, PLAN('e', .sleeps = 1));
        ranked_fire(0, PLAN('d', .sleeps = 1));
        ranked_fire(1, PLAN('b', .sleeps = 1));
        ranked_fire(1, PLAN('c', .sleeps = 1));
        advance(10);
        CHECK_TEXT(times(), "a0 b1 c2 d3 e4");
        clean_up();
    }
}

TEST(prioritised_calls_count_against_the_capacity_and_a_cancel_frees_the_place)
{
    start_with(ONE_THREAD "queue-capacity=2\nrejection-policy=abort");
    occupy_thread();
    ASYNC_FUTURE(int) first = ranked_async(1, PLAN('x'));
    plain_fire(PLAN('b'));
    CHECK_ENDS(ranked_async(9, PLAN('x')), ASYNC_EREJECTED);
    CHECK_ENDS(plain_async(PLAN('x')), ASYNC_EREJECTED);
    CHECK(async_cancel(first));
    CHECK_ENDS(first, ASYNC_ECANCELLED);
    ranked_fire(1, PLAN('a'));
    finish("ab");
}

TEST(discard_oldest_drops_the_least_urgent_call)
{
    start_with(ONE_THREAD "queue-capacity=3\nrejection-policy=discard-oldest");
    occupy_thread();
    ranked_fire(5, PLAN('a'));
    plain_fire(PLAN('x'));
    ranked_fire(-1, PLAN('y'));
    ranked_fire(1, PLAN('b'));
    ranked_fire(1, PLAN('c'));
    finish("abc");
}
