/* Many futures into one, and timeouts. */
#include "stopping.h"

static void make_promises(ASYNC_FUTURE(int) * kept, ASYNC_FUTURE(int) * given, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        kept[i] = async_promise(int);
        given[i] = async_retain(kept[i]);
    }
}

/* A value below zero is a failure with the opposite code. */
static void settle(ASYNC_FUTURE(int) promise, int value)
{
    CHECK(value < 0 ? async_complete_error(promise, -value, "failed")
                    : async_complete(promise, value));
    async_release(promise);
}

TEST(jdk_all_of_nothing_succeeds_but_any_of_nothing_does_not_hang)
{
    ASYNC_FUTURE(int) *none = NULL;
    CHECK_ENDS(async_all(none, 0), 0);
    CHECK_ENDS(async_gather(none, 0), 0);
    CHECK_ENDS(async_any(none, 0), ASYNC_EINVAL);
    CHECK_ENDS(async_first_success(none, 0), ASYNC_EINVAL);
    async_as_completed(none, 0);
}

TEST(all_takes_futures_of_mixed_types)
{
    ASYNC_FUTURE(void)
    mixed[] = {tick_async(), async_ignore(hold_async(1)), async_ignore(make_async(1))};
    ASYNC_FUTURE(void) all = async_all(mixed, COUNT(mixed));
    memset(mixed, 0, sizeof mixed);
    CHECK(!async_is_done(all));
    gate_open(&gate);
    CHECK_ENDS(all, 0);
    CHECK_EQ(ticks(), 1);
}

TEST(gather_gives_the_values_in_the_order_of_the_array)
{
    enum {
        MANY = 10000
    };
    static ASYNC_FUTURE(int) calls[MANY];
    calls[0] = hold_async(0);
    for (int i = 1; i < MANY; i++)
        calls[i] = twice_async(i);
    ASYNC_FUTURE(int *) gathered = async_gather(calls, MANY);
    gate_open(&gate);
    int *values = NULL, wrong = 0;
    CU_ASSERT_EQUAL_FATAL(async_take(gathered, &values), 0);
    for (int i = 0; i < MANY; i++)
        wrong += values[i] != 2 * i;
    CHECK_EQ(wrong, 0);
    free(values);
}

TEST(gather_waits_for_every_input_before_it_fails)
{
    ASYNC_FUTURE(int) calls[] = {async_failed(int, EIO, "first"), hold_async(1)};
    ASYNC_FUTURE(int *) gathered = async_gather(calls, 2);
    CHECK(!async_is_done(gathered));
    gate_open(&gate);
    CHECK_ENDS(gathered, EIO);
}

TEST(as_completed_gives_the_outcomes_in_the_order_that_they_settle)
{
    ASYNC_FUTURE(int) kept[4], futures[4];
    make_promises(kept, futures, 4);
    settle(kept[2], 20);
    async_as_completed(futures, 4);
    CHECK_GIVES(futures[0], 20);
    CHECK(!async_is_done(futures[1]));
    settle(kept[3], -EIO);
    settle(kept[0], 0);
    CHECK_ENDS(futures[1], EIO);
    CHECK_GIVES(futures[2], 0);
    settle(kept[1], 10);
    CHECK_GIVES(futures[3], 10);
}

TEST(as_completed_loses_nothing_under_contention)
{
    ASYNC_FUTURE(int) calls[1000];
    for (int i = 0; i < 1000; i++)
        calls[i] = twice_then(hold_async(i));
    async_as_completed(calls, 1000);
    gate_open(&gate);
    int total = 0;
    for (int i = 0; i < 1000; i++)
        total += outcome(calls[i]);
    CHECK_EQ(total, 999 * 1000);
}

TEST(first_success_passes_over_failures)
{
    ASYNC_FUTURE(int) kept[3], given[3];
    make_promises(kept, given, 3);
    ASYNC_FUTURE(int) first = async_first_success(given, 3);
    settle(kept[0], -EIO);
    CHECK(!async_is_done(first));
    settle(kept[2], 7);
    CHECK_GIVES(first, 7);
    settle(kept[1], 8);
    CHECK_UNCAUGHT(1);
}

TEST(first_success_gives_the_last_failure_if_all_fail)
{
    ASYNC_FUTURE(int) kept[2], given[2];
    make_promises(kept, given, 2);
    ASYNC_FUTURE(int) first = async_first_success(given, 2);
    settle(kept[1], -EIO);
    settle(kept[0], -EPERM);
    CHECK_ENDS(first, EPERM);
    CHECK_UNCAUGHT(1);
}

TEST(jdk_any_of_settled_inputs_takes_the_first_in_the_array)
{
    ASYNC_FUTURE(int) kept[2], given[2];
    make_promises(kept, given, 2);
    settle(kept[1], 2);
    settle(kept[0], 1);
    CHECK_GIVES(async_any(given, 2), 1);
    ASYNC_FUTURE(int) failed_first[] = {async_failed(int, EIO, "first"), async_completed(int, 1)};
    CHECK_ENDS(async_any(failed_first, 2), EIO);
}

TEST(any_does_not_cancel_the_losers)
{
    use_one_thread();
    occupy(1);
    ASYNC_FUTURE(void) race[] = {tick_async(), async_done()};
    CHECK_ENDS(async_any(race, 2), 0);
    gate_open(&gate);
    async_shutdown();
    CHECK_EQ(ticks(), 1);
}

TEST(any_ignores_an_abandoned_promise_unless_all_are)
{
    ASYNC_FUTURE(int) kept[4], given[4];
    make_promises(kept, given, 4);
    ASYNC_FUTURE(int) winner = async_any(&given[0], 2), nobody = async_any(&given[2], 2);
    async_release(kept[0]);
    settle(kept[1], 4);
    CHECK_GIVES(winner, 4);
    async_release(kept[2]);
    CHECK(!async_is_done(nobody));
    async_release(kept[3]);
    CHECK_ENDS(nobody, ASYNC_EABANDONED);
}

TEST(a_combinator_can_be_cancelled_and_leaves_its_inputs_alone)
{
    ASYNC_FUTURE(int) kept[3], given[3];
    make_promises(kept, given, 3);
    ASYNC_FUTURE(void)
    combined[] = {async_all(&given[0], 1), async_ignore(async_any(&given[1], 1)),
                  async_ignore(async_gather(&given[2], 1))};
    for (size_t i = 0; i < COUNT(combined); i++) {
        CHECK(async_cancel(combined[i]));
        CHECK_ENDS(combined[i], ASYNC_ECANCELLED);
        settle(kept[i], 1);
    }
}

TEST(a_timeout_passes_on_an_outcome_that_comes_in_time)
{
    CHECK_GIVES(async_timeout(twice_async(2), HOUR), 4);
    CHECK_GIVES(async_timeout(twice_async(2), ASYNC_FOREVER), 4);
    CHECK_GIVES(async_timeout(async_completed(int, 4), async_millis(0)), 4);
    CHECK_GIVES(async_timeout_or(twice_async(2), HOUR, -1), 4);
    CHECK_ENDS(async_timeout_or(fail_with_async(EIO, "in time"), HOUR, -1), EIO);
}

TEST(a_timeout_cancels_a_queued_input_unless_it_is_retained)
{
    use_one_thread();
    occupy(1);
    ASYNC_FUTURE(int) queued = consume_async(counted_new(1)), kept = twice_async(1);
    int64_t began = now_ns();
    CHECK_ENDS(async_timeout(queued, async_millis(5)), ASYNC_ETIMEOUT);
    CHECK(now_ns() - began >= async_millis(5).ns);
    CHECK_EQ(counted_alive(), 0);
    CHECK_GIVES(async_timeout_or(async_retain(kept), async_millis(0), 99), 99);
    gate_open(&gate);
    CHECK_GIVES(kept, 2);
    CHECK_EQ(ticks(), 0);
}

TEST(a_timeout_or_its_cancellation_asks_a_running_input_to_stop)
{
    CHECK_GIVES(async_timeout_or(sleeper(), async_millis(1), 99), 99);
    AWAIT(ticks() == 1);
    CHECK_CANCELS(async_timeout(sleeper(), HOUR));
    AWAIT(ticks() == 2);
}

static void hold_on_failure(int *result, const struct async_error *error, void *unused)
{
    (void)unused;
    *result = hold_direct(error->code);
}

static void *open_after_another_timeout(void *code)
{
    gate_await(&gate, 1);
    *(int *)code = outcome(async_timeout(twice_after(HOUR, 1), async_millis(1)));
    gate_open(&gate);
    return NULL;
}

TEST(a_slow_stage_of_one_timeout_does_not_hold_up_another)
{
    int code = 0;
    pthread_t other = spawn(open_after_another_timeout, &code);
    ASYNC_FUTURE(int) limited = async_timeout(twice_after(HOUR, 1), async_millis(5));
    CHECK_GIVES(async_recover(limited, NULL, hold_on_failure, NULL), ASYNC_ETIMEOUT);
    pthread_join(other, NULL);
    CHECK_EQ(code, ASYNC_ETIMEOUT);
}
