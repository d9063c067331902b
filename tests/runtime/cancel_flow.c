/* A cancel flows to all the work that only it wanted. */
#include "stopping.h"

static void add(int *result, const int *a, const int *b, void *unused)
{
    (void)unused;
    *result = *a + *b;
}

static ASYNC_FUTURE(int) give_future(void *future)
{
    tick_direct();
    return future;
}

static ASYNC_FUTURE(int) compose_future(const void *nothing, void *future)
{
    (void)nothing;
    return future;
}

enum {
    CONSUMERS = 11
};

/* Consumes `input` in one of the ways that a cancel flows through. */
static ASYNC_FUTURE(void) consumer_of(ASYNC_FUTURE(int) input, size_t way)
{
    label("consumer %zu", way);
    switch (way) {
    case 0:
        return async_ignore(twice_then(twice_then(input)));
    case 1:
        return async_ignore(async_then(input, NULL, int, add_one, NULL));
    case 2:
        return async_ignore(async_both(async_completed(int, 1), input, NULL, int, add, NULL));
    case 3:
        return async_all(&input, 1);
    case 4:
        return async_ignore(async_gather(&input, 1));
    case 5:
        return async_all_or_fail(&input, 1);
    case 6:
        return async_ignore(async_any(&input, 1));
    case 7:
        return async_ignore(async_first_success(&input, 1));
    case 8:
        return async_ignore(async_timeout(input, HOUR));
    case 9:
        async_as_completed(&input, 1);
        return async_ignore(input);
    default:
        return async_ignore(async_compose(async_done(), NULL, int, compose_future, input));
    }
}

TEST(a_cancel_flows_to_an_input_that_has_not_started)
{
    for (size_t way = 0; way < CONSUMERS; way++, reset()) {
        CHECK_CANCELS(consumer_of(consume_after(HOUR, counted_new(1)), way));
        CHECK_EQ(counted_alive(), 0);
    }
}

TEST(a_cancel_flows_to_a_running_input_and_awaits_its_loan)
{
    for (size_t way = 0; way < CONSUMERS; way++, reset()) {
        struct loan loan = {0};
        (void)cancel_and_take(consumer_of(borrower(&loan), way));
        CHECK(loan.returned);
        async_shutdown();
    }
}

TEST(a_cancel_does_not_flow_into_a_retained_input)
{
    for (size_t way = 0; way < CONSUMERS; way++, reset()) {
        ASYNC_FUTURE(int) input = async_promise(int);
        ASYNC_FUTURE(void) consumer = consumer_of(async_retain(input), way);
        (void)async_cancel(consumer);
        CHECK(async_complete(input, 1));
        CHECK_GIVES(input, 1);
        (void)async_take(consumer, NULL);
    }
}

TEST(a_cancel_does_not_wait_for_an_input_that_borrows_nothing)
{
    ASYNC_FUTURE(int) input = hold_async(1);
    gate_await(&gate, 1);
    CHECK_CANCELS(twice_then(input));
}

TEST(a_second_cancel_of_a_timeout_answers_as_the_first)
{
    ASYNC_FUTURE(int) running = async_timeout(async_timeout(hold_async(1), HOUR), HOUR);
    ASYNC_FUTURE(int) delayed = async_timeout(consume_after(HOUR, counted_new(1)), HOUR);
    gate_await(&gate, 1);
    for (int round = 0; round < 2; round++) {
        CHECK(!async_cancel(running));
        CHECK(async_cancel(delayed));
    }
    CHECK_ENDS(running, ASYNC_ECANCELLED);
    CHECK_ENDS(delayed, ASYNC_ECANCELLED);
}

TEST(a_cancel_of_a_timeout_promises_nothing_for_a_shared_input)
{
    ASYNC_FUTURE(int) input = consume_after(HOUR, counted_new(1));
    ASYNC_FUTURE(int) timeout = async_timeout(async_retain(input), HOUR);
    CHECK(!async_cancel(timeout));
    CHECK_ENDS(timeout, ASYNC_ECANCELLED);
    CHECK_CANCELS(input);
}

static void cancel_timeout(bool *answer, const int *value, void *timeout)
{
    (void)value;
    *answer = async_cancel(*(ASYNC_FUTURE(int) *)timeout);
}

/* The stage comes first among the input's links, so it finds the timeout still pending. */
TEST(a_cancel_of_a_timeout_sees_that_its_input_has_just_ended)
{
    ASYNC_FUTURE(int) input = async_promise(int), timeout;
    ASYNC_FUTURE(bool)
    stage = async_then(async_retain(input), NULL, bool, cancel_timeout, &timeout);
    timeout = async_timeout(async_retain(input), HOUR);
    CHECK(async_complete(input, 1));
    async_release(input);
    bool answer = true;
    CHECK(async_take(stage, &answer) == 0 && !answer);
    (void)async_take(timeout, NULL);
}

TEST(a_shared_input_is_cancelled_with_its_last_consumer)
{
    ASYNC_FUTURE(int) input = sleeper();
    ASYNC_FUTURE(int) first = twice_then(async_retain(input));
    ASYNC_FUTURE(int) second = twice_then(input);
    CHECK_CANCELS(first);
    watch_a_moment();
    CHECK_EQ(ticks(), 0);
    CHECK_CANCELS(second);
    AWAIT(ticks() == 1);
}

TEST(a_cancel_flows_into_a_returned_future)
{
    ASYNC_FUTURE(int) outer = run_later_async(give_future, consume_after(HOUR, counted_new(1)));
    AWAIT(ticks() == 1);
    CHECK_CANCELS(outer);
    AWAIT(counted_alive() == 0);
}

TEST(the_inputs_of_as_completed_are_cancelled_with_its_last_place)
{
    use_many_threads();
    ASYNC_FUTURE(int) futures[] = {sleeper(), sleeper()};
    async_as_completed(futures, 2);
    CHECK_CANCELS(futures[0]);
    watch_a_moment();
    CHECK_EQ(ticks(), 0);
    CHECK_CANCELS(futures[1]);
    AWAIT(ticks() == 2);
}

TEST(the_first_failure_of_all_or_fail_cancels_the_inputs_that_nobody_else_holds)
{
    for (int gathers = 0; gathers < 2; gathers++, reset()) {
        use_many_threads();
        struct loan loan = {0};
        ASYNC_FUTURE(int) kept = async_promise(int);
        ASYNC_FUTURE(int)
        inputs[] = {sleeper(), borrower(&loan), async_retain(kept), fail_with_async(EIO, "first")};
        CHECK_ENDS(gathers ? async_ignore(async_gather_or_fail(inputs, 4))
                           : async_all_or_fail(inputs, 4),
                   EIO);
        CHECK(loan.returned);
        AWAIT(ticks() == 2);
        CHECK(async_complete(kept, 1));
        async_release(kept);
    }
}

TEST(gather_or_fail_gives_the_values_in_order_or_destroys_them)
{
    ASYNC_FUTURE(int) inputs[] = {twice_after(MOMENT, 1), twice_async(2)};
    int *values = NULL;
    CHECK_EQ(async_take(async_gather_or_fail(inputs, 2), &values), 0);
    CHECK(values && values[0] == 2 && values[1] == 4);
    free(values);
    CHECK_ENDS(async_all_or_fail(inputs, 0), 0);

    ASYNC_FUTURE(struct counted *) owned[] = {make_async(1), NULL};
    CHECK_EQ(async_get(owned[0], NULL), 0);
    owned[1] = make_and_fail_async(EIO);
    CHECK_ENDS(async_gather_or_fail(owned, 2), EIO);
}
