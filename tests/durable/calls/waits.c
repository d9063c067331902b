/* Bodies that wait for durable calls, or return them, when there is no thread to spare. */
#include "fixture.h"

#include <poll.h>

#define NO_RETRIES "max-retries = 0\n"

static int count_down(int depth)
{
    return depth ? 1 + outcome(step_async(depth - 1)) : 0;
}

static ASYNC_FUTURE(int) leap_down(int depth)
{
    return depth ? leap_async(depth - 1) : step_async(3);
}

TEST(one_thread_runs_a_chain_of_waits_and_returned_futures)
{
    start(WORKERS(1));
    async_replace(step, count_down);
    async_replace(leap, leap_down);
    CHECK_GIVES(step_async(10), 10);
    CHECK_GIVES(leap_async(10), 3);
}

static int fan_out(int count)
{
    ASYNC_FUTURE(int) calls[40];
    for (int i = 0; i < count; i++)
        calls[i] = act_async(i, RETURN);
    return async_take(async_all(calls, (size_t)count), NULL);
}

TEST(one_thread_waits_for_many_calls)
{
    start(WORKERS(1));
    async_replace(step, fan_out);
    CHECK_GIVES(step_async(40), 0);
    CHECK_EQ(board->logged, 40);
}

static int race_the_last(int count)
{
    ASYNC_FUTURE(int) calls[40];
    for (int i = 0; i < count; i++)
        calls[i] = act_after(i == count - 1 ? async_millis(0) : HOUR, i, RETURN);
    return outcome(async_any(calls, (size_t)count));
}

TEST(one_thread_finds_the_only_call_of_a_race_that_can_run)
{
    start(WORKERS(1));
    async_replace(step, race_the_last);
    CHECK_GIVES(step_async(20), 19);
}

static int wait_for_retries(int depth)
{
    return outcome(act_after(async_millis(5), depth, FAIL_TWICE));
}

TEST(one_thread_waits_for_a_call_that_is_delayed_and_retried)
{
    start(WORKERS(1));
    async_replace(step, wait_for_retries);
    CHECK_GIVES(step_async(4), 4);
}

static int wait_behind_key(int depth)
{
    keyed_fire("k", 1, RETURN);
    keyed_fire("k", 2, RETURN);
    return outcome(keyed_async("k", depth, RETURN));
}

TEST(one_thread_runs_the_calls_that_are_ahead_with_the_same_key)
{
    start(WORKERS(1));
    async_replace(step, wait_behind_key);
    CHECK_GIVES(step_async(3), 3);
    CHECK_TEXT(board_text(), "1 2 3");
}

static int wait_for_own_key(int key, int depth)
{
    return depth ? outcome(keyed_step_async(key, 0)) : 0;
}

static int wait_for_own_limit(int depth)
{
    return depth ? outcome(step_async(0)) : 0;
}

TEST(a_wait_for_the_bodys_own_key_or_limit_is_a_deadlock)
{
    start("[function step]\nconcurrency-limit = 1\n");
    async_replace(keyed_step, wait_for_own_key);
    async_replace(step, wait_for_own_limit);
    CHECK_GIVES(keyed_step_async(1, 1), ASYNC_EDEADLOCK);
    CHECK_GIVES(step_async(1), ASYNC_EDEADLOCK);
    await_idle();
}

static ASYNC_FUTURE(int) return_own_key(int key, int depth)
{
    return depth == 0   ? async_completed(int, 0)
           : depth == 1 ? keyed_leap_async(key, 0)
                        : leap_async(key);
}

static ASYNC_FUTURE(int) return_key(int key)
{
    return keyed_leap_async(key, 0);
}

TEST(returning_a_call_with_the_bodys_own_key_is_a_deadlock)
{
    start(WORKERS(1) NO_RETRIES);
    async_replace(keyed_leap, return_own_key);
    async_replace(leap, return_key);
    CHECK_ENDS(keyed_leap_async(1, 1), ASYNC_EDEADLOCK);
    CHECK_ENDS(keyed_leap_async(1, 2), ASYNC_EDEADLOCK);
    CHECK_GIVES(leap_async(1), 0);
}

static ASYNC_FUTURE(int) return_itself(int depth)
{
    return step_once_async(depth);
}

TEST(returning_a_call_that_needs_the_bodys_limit_or_joins_it_is_a_deadlock)
{
    start(WORKERS(1) NO_RETRIES "[function leap]\nconcurrency-limit = 1\n");
    async_replace(leap, leap_down);
    async_replace(step_once, return_itself);
    CHECK_ENDS(leap_async(1), ASYNC_EDEADLOCK);
    CHECK_ENDS(step_once_async(1), ASYNC_EDEADLOCK);
}

static int wait_for_step(int depth)
{
    return outcome(step_async(depth));
}

static int wait_for_plain(int depth)
{
    return depth ? 1 + outcome(plain_step_async(depth - 1)) : 0;
}

static int wait_for_steal(int depth)
{
    return depth ? 1 + outcome(steal_step_async(depth - 1)) : 0;
}

static int wait_for_post(int depth)
{
    return depth ? 1 + outcome(post_async(depth - 1)) : 0;
}

TEST(waits_go_to_and_fro_with_other_executors)
{
    start(WORKERS(1) "[mail]\npool-size = 1\n");
    async_replace(plain_step, wait_for_step);
    async_replace(steal_step, wait_for_step);
    async_replace(post, wait_for_step);
    int (*bodies[])(int) = {wait_for_plain, wait_for_steal, wait_for_post};
    for (size_t i = 0; i < COUNT(bodies); i++) {
        label("executor %zu", i);
        async_replace(step, bodies[i]);
        CHECK_GIVES(step_async(3), 3);
    }
}

/* Each of the two holds its executor's only thread before it calls into the other's. */
static void meet(void)
{
    board->running++;
    AWAIT(board->running >= 2);
}

static int meet_then_post(int depth)
{
    meet();
    return wait_for_post(depth);
}

static int meet_then_plain(int depth)
{
    meet();
    return wait_for_plain(depth);
}

static int meet_then_step(int depth)
{
    meet();
    return depth ? 1 + outcome(step_async(0)) : 0;
}

TEST(two_durable_executors_wait_for_each_other)
{
    start(WORKERS(1) "[mail]\npool-size = 1\n");
    async_replace(step, meet_then_post);
    async_replace(post, meet_then_step);
    ASYNC_FUTURE(int) first = step_async(1), second = post_async(1);
    CHECK_GIVES(first, 1);
    CHECK_GIVES(second, 1);
}

TEST(a_durable_executor_and_a_pool_wait_for_each_other)
{
    start(WORKERS(1));
    async_replace(step, meet_then_plain);
    async_replace(plain_step, meet_then_step);
    ASYNC_FUTURE(int) first = step_async(1), second = plain_step_async(1);
    CHECK_GIVES(first, 1);
    CHECK_GIVES(second, 1);
}

static void give_seven(int *result, void *unused)
{
    (void)unused;
    *result = 7;
}

static int wait_for_loop(int depth)
{
    (void)depth;
    return outcome(async_submit(async_executor_find("loop"), int, give_seven, NULL));
}

static void add_one(int *result, const int *value, void *unused)
{
    (void)unused;
    *result = *value + 1;
}

TEST(an_event_loop_serves_a_body_and_must_not_wait_for_it)
{
    start("");
    async_executor *loop = async_loop_open("loop");
    async_loop_run(loop);
    async_replace(step, wait_for_loop);
    ASYNC_FUTURE(int) call = step_async(0);
    CHECK_EQ(async_get(call, NULL), ASYNC_EDEADLOCK);
    call = async_then(call, loop, int, add_one, NULL);
    while (!async_is_done(call) && poll(&(struct pollfd){async_loop_fd(loop), POLLIN, 0}, 1, -1))
        async_loop_run(loop);
    CHECK_GIVES(call, 8);
    async_loop_close(loop);
    CHECK_EQ(async_executor_destroy(loop), 0);
}
