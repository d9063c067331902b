/* Owned and shared values. The fixture checks after each test that none is left alive. */
#include "fixture.h"

typedef ASYNC_FUTURE(struct counted *) counted_future;

static void check_owned(counted_future future, int value)
{
    struct counted *taken = NULL;
    CU_ASSERT_EQUAL_FATAL(async_take(future, &taken), 0);
    async_shutdown(); /* so that every other reference has gone */
    CHECK_EQ(counted_alive(), 1);
    CHECK_EQ(counted_value(taken), value);
    counted_release(taken);
}

TEST(a_taken_result_belongs_to_the_taker)
{
    check_owned(make_async(1), 1);
}

TEST(a_result_that_is_only_read_is_lent_until_release)
{
    counted_future future = make_async(1);
    struct counted *lent = NULL;
    CU_ASSERT_EQUAL_FATAL(async_get(future, &lent), 0);
    async_shutdown();
    CHECK_EQ(counted_value(lent), 1);
    async_release(future);
    CHECK_EQ(counted_alive(), 0);
}

TEST(a_result_that_nobody_takes_is_destroyed)
{
    async_release(make_held_async(1));
    CHECK_ENDS(make_async(1), 0);
    CHECK_ENDS(tick_then_run(make_async(1)), 0);
    CHECK_ENDS(make_and_fail_async(EIO), EIO);
    gate_open(&gate);
    async_shutdown();
    CHECK_EQ(counted_alive(), 0);
}

TEST(only_one_taker_gets_an_owned_result)
{
    counted_future future = make_async(1);
    check_owned(async_retain(future), 1);
    struct counted *second = NULL;
    CHECK_EQ(async_get(future, &second), ASYNC_ETAKEN);
    CHECK_ENDS(peek_then(async_retain(future)), ASYNC_ETAKEN);
    CHECK_EQ(async_take(future, &second), ASYNC_ETAKEN);
    CHECK(second == NULL);
}

TEST(of_two_stages_that_would_own_a_result_one_gets_it)
{
    for (int round = 0; round < 500; round++) {
        counted_future future = make_async(1);
        ASYNC_FUTURE(int) first = consume_then(async_retain(future)), second = consume_then(future);
        CHECK_EQ(outcome(first) + outcome(second), 1 + ASYNC_ETAKEN);
    }
}

TEST(a_stage_moves_an_owned_value_or_holds_it_while_it_runs)
{
    CHECK_GIVES(consume_then(make_async(1)), 1);
    CHECK_GIVES(peek_then(make_async(2)), 2);
    CHECK_GIVES(share_then(make_async(3)), 3);
}

TEST(a_borrowed_result_cannot_feed_an_owning_parameter)
{
    struct counted *mine = counted_new(1);
    CHECK_ENDS(consume_then(lend_async(mine)), ASYNC_EINVAL);
    CHECK_GIVES(peek_then(lend_async(mine)), 1);
    async_shutdown();
    counted_release(mine);
}

TEST(a_value_bound_for_a_stage_that_never_runs_is_destroyed)
{
    async_executor *pool = use_one_thread();
    counted_future inputs[] = {make_async(1), make_async(2), make_async(3)};
    occupy(1);
    ASYNC_FUTURE(int) cancelled = consume_then(inputs[0]), stopped = consume_then(inputs[1]);
    CHECK_ENDS(consume_then_run(async_failed(int, EIO, "no input"), counted_new(4)), EIO);
    CHECK(async_cancel(cancelled));
    async_executor_stop(pool);
    CHECK_ENDS(cancelled, ASYNC_ECANCELLED);
    CHECK_ENDS(stopped, ASYNC_ECANCELLED);
    CHECK_ENDS(consume_then(inputs[2]), ASYNC_ESHUTDOWN);
    CHECK_EQ(ticks(), 0);
}

TEST(a_cancelled_call_gives_up_its_arguments_while_the_pool_is_still_busy)
{
    use_one_thread();
    occupy(1);
    ASYNC_FUTURE(int) call = consume_async(counted_new(1));
    CHECK(async_cancel(call));
    CHECK_ENDS(call, ASYNC_ECANCELLED);
    CHECK_EQ(counted_alive(), 0);
}

TEST(a_result_that_comes_after_a_timeout_or_a_cancel_is_destroyed)
{
    counted_future late[] = {make_held_async(1), make_held_async(2), make_held_async(3)};
    gate_await(&gate, 3);
    CHECK_ENDS(async_timeout(late[0], async_millis(1)), ASYNC_ETIMEOUT);
    struct counted *fallback = counted_new(9);
    CHECK_GIVES(peek_then(async_timeout_or(late[1], async_millis(1), fallback)), 9);
    CHECK(!async_cancel(late[2]));
    async_release(late[2]);
    gate_open(&gate);
    check_owned(async_completed(struct counted *, fallback), 9);
}

TEST(a_result_that_races_its_timeout_is_destroyed_once)
{
    for (int i = 0; i < 1000; i++) {
        counted_future call = make_after(async_micros(50), 1);
        int result = outcome(consume_then(async_timeout(call, async_micros(i % 200))));
        CHECK(result == 1 || result == ASYNC_ETIMEOUT);
    }
}

TEST(the_losers_of_a_race_are_destroyed)
{
    counted_future any[] = {make_held_async(1), make_async(2), make_held_async(3)};
    counted_future winner = async_any(any, 3);
    CHECK_EQ(async_get(winner, NULL), 0);
    gate_open(&gate);
    check_owned(winner, 2);
    for (int round = 0; round < 500; round++) {
        counted_future close_race[] = {make_async(1), make_async(1), make_async(1)};
        CHECK_GIVES(
            consume_then(round % 2 ? async_any(close_race, 3) : async_first_success(close_race, 3)),
            1);
    }
}

static void watch(struct counted *const *value, const struct async_error *error, void *unused)
{
    (void)error, (void)unused;
    note_direct((char)('0' + counted_value(*value)));
}

static void fail_to_watch(struct counted *const *value, const struct async_error *error,
                          void *unused)
{
    watch(value, error, unused);
    async_fail(EIO, "observer");
}

static void replace(struct counted **result, const struct async_error *error, void *unused)
{
    (void)error, (void)unused;
    *result = counted_new(7);
    async_own_result(counted_destroy);
}

static counted_future make_next(struct counted *const *value, void *unused)
{
    (void)unused;
    return make_async(counted_value(*value) + 1);
}

static counted_future pass_through_everything(void)
{
    counted_future future = async_compose(make_async(1), NULL, struct counted *, make_next, NULL);
    future = async_observe(future, async_executor_find("back"), watch, NULL);
    future = async_timeout(async_recover(future, NULL, replace, NULL), HOUR);
    async_as_completed(&future, 1);
    return async_any(&future, 1);
}

TEST(ownership_passes_through_stages_that_pass_the_value_on)
{
    check_owned(pass_through_everything(), 2);
    CHECK_GIVES(consume_then(pass_through_everything()), 2);
    CHECK_ENDS(pass_through_everything(), 0);
    CHECK_ENDS(async_observe(make_async(3), NULL, fail_to_watch, NULL), EIO);
    CHECK_TEXT(notes(), "2223");
}

static void make_in_callback(struct counted **result, void *fails)
{
    replace(result, NULL, NULL);
    if (fails)
        async_fail(EIO, "after making it");
}

TEST(a_callback_can_own_its_result)
{
    check_owned(async_recover(make_and_fail_async(EIO), NULL, replace, NULL), 7);
    check_owned(async_submit(NULL, struct counted *, make_in_callback, NULL), 7);
    CHECK_ENDS(async_submit(NULL, struct counted *, make_in_callback, NULL), 0);
    CHECK_ENDS(async_submit(NULL, struct counted *, make_in_callback, "fail"), EIO);
}

TEST(invoke_hands_over_the_results_that_it_returns_and_destroys_the_rest)
{
    void *contexts[] = {NULL, NULL, "fail"};
    struct counted *results[3] = {NULL};
    CHECK_EQ(async_invoke_all(NULL, struct counted *, make_in_callback, contexts, 3, results), EIO);
    CU_ASSERT_EQUAL_FATAL(
        async_invoke_all(NULL, struct counted *, make_in_callback, contexts, 2, results), 0);
    CU_ASSERT_EQUAL_FATAL(
        async_invoke_any(NULL, struct counted *, make_in_callback, contexts, 2, &results[2]), 0);
    async_shutdown();
    CHECK_EQ(counted_alive(), 3);
    for (size_t i = 0; i < COUNT(results); i++)
        counted_release(results[i]);
}

TEST(a_promise_owns_its_value_even_if_it_comes_too_late)
{
    counted_future promise = async_promise(struct counted *);
    CHECK(async_complete_owned(promise, counted_new(1), counted_destroy));
    CHECK(!async_complete_owned(promise, counted_new(2), counted_destroy));
    check_owned(promise, 1);
}

TEST(gathered_values_go_to_the_taker_or_are_destroyed)
{
    counted_future taken[] = {make_async(1), make_async(2)};
    struct counted **values = NULL;
    CU_ASSERT_EQUAL_FATAL(async_take(async_gather(taken, 2), &values), 0);
    counted_future unread[] = {make_async(1), make_async(2)};
    async_release(async_gather(unread, 2));
    counted_future failing[] = {make_async(1), make_and_fail_async(EIO), make_async(3)};
    CHECK_ENDS(async_gather(failing, 3), EIO);
    counted_future repeated[] = {make_async(1), NULL};
    repeated[1] = async_retain(repeated[0]);
    CHECK_ENDS(async_gather(repeated, 2), ASYNC_ETAKEN);
    async_shutdown();
    CHECK_EQ(counted_alive(), 2);
    for (int i = 0; i < 2; i++) {
        CHECK_EQ(counted_value(values[i]), i + 1);
        counted_release(values[i]);
    }
    free(values);
}

TEST(a_shared_argument_is_held_for_the_length_of_the_call)
{
    use(pool_of(1, 1, 1, ASYNC_POLICY_ABORT));
    occupy(1);
    struct counted *shared = counted_new(4);
    ASYNC_FUTURE(int) queued = share_async(shared);
    CHECK_ENDS(share_async(shared), ASYNC_EREJECTED);
    counted_release(shared);
    CHECK_EQ(counted_alive(), 1);
    gate_open(&gate);
    CHECK_EQ(async_get(queued, NULL), 0);
    CHECK_EQ(counted_alive(), 0);
    CHECK_GIVES(queued, 4);
}

TEST(each_taker_of_a_shared_result_gets_a_reference)
{
    counted_future future = make_shared_async(5);
    check_owned(async_retain(future), 5);
    CHECK_GIVES(consume_then(async_retain(future)), 5);
    CHECK_GIVES(share_then(async_retain(future)), 5);
    check_owned(future, 5);
}
