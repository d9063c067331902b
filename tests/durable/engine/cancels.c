/* Joins and cancels whose commits are in doubt: each caller of a unique call counts just once. */
#include "fixture.h"

static atomic_int doubts;
static atomic_bool is_away;

static enum store_status doubt_next_request(const struct use *use)
{
    bool is_request = use->step == STEP_COMMITTED && (use->turn->calls || use->turn->cancellations);
    return is_request && atomic_exchange(&doubts, 0) ? STORE_IN_DOUBT : STORE_OK;
}

static void check_only_first_has_left(ASYNC_FUTURE(int) first, ASYNC_FUTURE(int) second)
{
    CHECK_EQ(calls_in_state("ready"), 1);
    CHECK(async_cancel(second));
    CHECK_EQ(calls_in_state("cancelled"), 1);
    CHECK_ENDS(first, ASYNC_ECANCELLED);
    CHECK_ENDS(second, ASYNC_ECANCELLED);
}

TEST(a_join_or_a_cancel_in_doubt_is_repeated_and_counts_once)
{
    start("pool-size = 0\nblock-timeout = 1d", "pool-size = 0");
    faulty_hook(doubt_next_request);
    ASYNC_FUTURE(int) first = single_async(1);
    doubts = 1;
    ASYNC_FUTURE(int) second = single_async(1);
    CHECK_EQ(doubts, 0);
    doubts = 1;
    CHECK(!async_cancel(first));
    CHECK_EQ(doubts, 0);
    check_only_first_has_left(first, second);
}

TEST(a_cancel_in_doubt_that_has_ended_the_call_ends_its_future)
{
    start("pool-size = 0\nblock-timeout = 1d", "pool-size = 0");
    faulty_hook(doubt_next_request);
    ASYNC_FUTURE(int) call = plain_async(1);
    doubts = 1;
    async_cancel(call);
    CHECK_EQ(doubts, 0);
    CHECK_ENDS(call, ASYNC_ECANCELLED);
    CHECK_EQ(async_shutdown(), 0);
    CHECK_EQ(uncaught_count(), 0);
}

/* STORE_UNUSABLE makes the request give up at once, as the end of `block-timeout` would. */
static enum store_status doubt_and_break(const struct use *use)
{
    if (use->step == STEP_BEGIN && is_away)
        return STORE_UNUSABLE;
    enum store_status status = doubt_next_request(use);
    if (status)
        is_away = true;
    return status;
}

TEST(cancelling_again_after_a_cancel_that_stayed_in_doubt_spares_the_other_caller)
{
    start("pool-size = 0\nblock-timeout = 1d", "pool-size = 0");
    faulty_hook(doubt_and_break);
    ASYNC_FUTURE(int) first = single_async(1);
    ASYNC_FUTURE(int) second = single_async(1);
    doubts = 1;
    CHECK(!async_cancel(first));
    CHECK_EQ(uncaught_await(0).code, ASYNC_EINDOUBT);
    CHECK(!async_cancel(first));
    CHECK_EQ(uncaught_await(1).code, ASYNC_ESTORE);
    /* A turn that had begun to fail could take the next cancel with it, so wait for a good one. */
    unsigned commits = faulty_count(STEP_COMMITTED);
    is_away = false;
    AWAIT(faulty_count(STEP_COMMITTED) > commits);
    CHECK(!async_cancel(first));
    check_only_first_has_left(first, second);
}
