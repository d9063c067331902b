/* Held calls take up room, so whatever holds them back must never wait for that room for ever. */
#include "setup.h"

#define SYNC "[default]\ntype=sync\n"
#define TIGHT THREADS(1) "queue-capacity=1\n"

static int result_of(ASYNC_FUTURE(int) call)
{
    int result = -1;
    return async_take(call, &result) == 0 ? result : -1;
}

static int overfill_key(void)
{
    for (int i = 0; i < 3; i++)
        async_release(keyed_async(1, PLAN('k')));
    return 1;
}

static ASYNC_FUTURE(int) overfill_key_from_aside(void)
{
    return aside_async(PLAN(0, .job = overfill_key));
}

TEST(a_returned_future_may_overfill_the_line_for_its_own_key)
{
    start_with(TIGHT);
    CHECK_GIVES(keyed_later_async(1, 'a', overfill_key_from_aside), 1);
    advance(0);
    CHECK_TEXT(order(), "akkk");
}

TEST(a_held_call_keeps_no_delayed_call_out_of_a_queue_with_no_capacity)
{
    start_with(SYNC);
    take_key(1);
    async_release(keyed_async(1, PLAN('k')));
    async_release(plain_after(async_seconds(1), PLAN('d')));
    advance(1);
    CHECK_TEXT(order(), "d");
}

static int count_queued(void)
{
    return (int)stats().queued;
}

TEST(a_released_call_that_runs_in_place_takes_up_no_room)
{
    start_with(SYNC);
    take_key(1);
    ASYNC_FUTURE(int) call = keyed_async(1, PLAN(0, .job = count_queued));
    free_key();
    CHECK_GIVES(call, 0);
}

static int call_limited_function(void)
{
    return result_of(keyed_async(1, PLAN('b')));
}

static int wait_for_same_key(void)
{
    return result_of(keyed_wide_async(1, PLAN('c')));
}

/* Call `b` has the key, but no room to wait for the limit, whose permit the queued call `a` has. */
TEST(a_waiter_sees_through_a_new_call_that_has_its_key_but_no_room)
{
    start_with(TIGHT "[function keyed]\nconcurrency-limit=1\n");
    ASYNC_FUTURE(int) waiter = plain_async(PLAN(0, .gated = true, .job = wait_for_same_key));
    gate_await(&gate, 1);
    async_release(keyed_async(2, PLAN('a')));
    ASYNC_FUTURE(int) submitter = aside_async(PLAN(0, .job = call_limited_function));
    advance(0);
    gate_open(&gate);
    CHECK_GIVES(waiter, 1);
    CHECK_GIVES(submitter, 1);
}
