/* Keys, and calls that are `unique`. */
#include "fixture.h"

#include <signal.h>

TEST(a_key_orders_calls_across_functions_and_processes)
{
    start("");
    pid_t worker = launch_worker("");
    for (int i = 1; i <= 9; i++)
        if (i % 2)
            keyed_fire("it's \xff", i, i == 3 ? FAIL_TWICE : RETURN);
        else
            also_keyed_fire(i, RETURN, "it's \xff");
    await_idle();
    CHECK_TEXT(board_text(), "1 2 3 3 3 4 5 6 7 8 9");
    CHECK_EQ(board->most_running, 1);
    stop_worker(worker);
}

TEST(other_keys_go_on)
{
    start("");
    numbered_fire(INT64_MIN, 1, HOLD);
    AWAIT(board->logged);
    numbered_fire(INT64_MIN, 5, RETURN);
    CHECK_GIVES(numbered_async(0, 2, RETURN), 2);
    CHECK_GIVES(keyed_async("", 3, RETURN), 3);
    CHECK_GIVES(keyed_async(NULL, 4, RETURN), 4);
    board->is_open = true;
    await_idle();
    CHECK_TEXT(board_text(), "1 2 3 4 5");
}

TEST(a_key_is_held_through_the_death_of_a_worker)
{
    start_producer();
    keyed_fire("k", 1, CRASH_ONCE);
    keyed_fire("k", 2, RETURN);
    CHECK_EQ(await_exit(launch("peer", "serve", "")), -SIGKILL);
    end_leases();
    start("");
    await_idle();
    CHECK_TEXT(board_text(), "1 1 2");
}

TEST(dead_and_cancelled_calls_give_up_their_key)
{
    start("[jobs]\nmax-retries = 0\n");
    ASYNC_FUTURE(int)
    calls[] = {keyed_async("k", 1, HOLD), keyed_async("k", 2, RETURN), keyed_async("k", 3, FAIL),
               keyed_after(HOUR, "k", 4, RETURN), keyed_async("k", 5, RETURN)};
    AWAIT(board->logged);
    CHECK(async_cancel(calls[1]));
    CHECK(!async_cancel(calls[0]));
    CHECK_GIVES(calls[4], 5);
    CHECK_TEXT(board_text(), "1 3 5");
    CHECK(async_cancel(calls[3]));
    for (size_t i = 0; i < 4; i++)
        CHECK_ENDS(calls[i], i == 2 ? EIO : ASYNC_ECANCELLED);
}

TEST(equal_unique_calls_share_an_id_and_an_outcome)
{
    start("");
    ASYNC_FUTURE(int) first = once_async(1, HOLD);
    struct id id = ID_OF(first);
    AWAIT(board->logged);
    ASYNC_FUTURE(int) second = once_async(1, HOLD);
    CHECK_TEXT(async_id_of(second), id.text);
    pid_t peer = launch("peer", "join-once", WORKERS(0));
    AWAIT(board->ready);
    CHECK_GIVES(once_async(2, RETURN), 2);
    board->is_open = true;
    CHECK_GIVES(first, 1);
    CHECK_GIVES(second, 1);
    CHECK_EQ(await_exit(peer), 0);
    CHECK_TEXT(board_text(), "1 2");

    /* One that has ended is not joined. */
    ASYNC_FUTURE(int) third = once_async(1, HOLD);
    CHECK(strcmp(async_id_of(third), id.text) != 0);
    CHECK_GIVES(third, 1);
}

TEST(unique_calls_join_a_delayed_one_and_each_other_in_a_batch)
{
    start_producer();
    struct id delayed = RELEASED(once_after(HOUR, 1, RETURN));
    async_batch *batch = async_batch_open();
    ASYNC_FUTURE(int)
    calls[] = {once_async(1, RETURN), once_async(2, RETURN), once_async(2, RETURN)};
    CHECK_EQ(async_batch_close(batch), 0);
    CHECK_TEXT(RELEASED(calls[0]).text, delayed.text);
    CHECK_TEXT(RELEASED(calls[1]).text, RELEASED(calls[2]).text);
    CHECK_EQ(rows(), 2);
}

TEST(a_joined_call_goes_on_until_its_last_caller_cancels)
{
    start_producer();
    ASYNC_FUTURE(int) first = once_async(1, RETURN), second = once_async(1, RETURN);
    struct id id = ID_OF(first);
    CHECK(!async_cancel(first));
    CHECK(!async_cancel(first));
    CHECK_ENDS(first, ASYNC_ECANCELLED);
    CHECK_EQ(state_of(id), ASYNC_CALL_PENDING);
    CHECK(!async_is_done(second) && async_cancel(second));
    CHECK_ENDS(second, ASYNC_ECANCELLED);
    CHECK_EQ(state_of(id), ASYNC_CALL_CANCELLED);
}

TEST(a_found_future_cancels_for_every_caller)
{
    start_producer();
    ASYNC_FUTURE(int) first = once_async(1, RETURN), second = once_async(1, RETURN);
    ASYNC_FUTURE(int) found = async_find_call(once, async_id_of(first));
    CHECK(async_cancel(found));
    CHECK_ENDS(found, ASYNC_ECANCELLED);
    CHECK_ENDS(first, ASYNC_ECANCELLED);
    CHECK_ENDS(second, ASYNC_ECANCELLED);
}
