/* A cancelled call gives up its place in the queue at once, on a loop as on a pool. */
#include "fixture.h"

enum {
    CAPACITY = 4
};

/* Nothing may be running the default executor's calls, and its policy must be abort. */
static void check_places_come_back(async_executor *executor)
{
    for (int round = 0; round < 3; round++) {
        ASYNC_FUTURE(int) calls[CAPACITY];
        for (size_t i = 0; i < CAPACITY; i++)
            calls[i] = twice_async(1);
        CHECK_ENDS(twice_async(1), ASYNC_EREJECTED);
        for (size_t i = 0; i < CAPACITY; i++) {
            CHECK(async_cancel(calls[i]));
            CHECK_ENDS(calls[i], ASYNC_ECANCELLED);
        }
        CHECK_EQ(async_executor_stats(executor).queued, 0);
    }
}

TEST(cancelled_calls_give_up_their_places_on_every_kind)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        struct async_config config = kind_at(i).config;
        if (config.queue_capacity != CAPACITY)
            continue;
        label("%s", kind_at(i).name);
        config.rejection_policy[0] = ASYNC_POLICY_ABORT;
        async_executor *pool = use(config);
        occupy(config.max_pool_size);
        check_places_come_back(pool);
    }
}

TEST(cancelled_calls_give_up_their_places_on_a_loop)
{
    start("[outside]\nqueue-capacity=%d\nrejection-policy=abort\n", CAPACITY);
    async_executor *loop = async_loop_open("outside");
    async_set_default_executor(loop);
    note('1');
    CHECK_EQ(async_loop_run(loop), 1);
    check_places_come_back(loop);
    note('2');
    (void)async_loop_run(loop);
    CHECK_TEXT(notes(), "12");
    async_loop_close(loop);
}

TEST(a_cancel_lets_in_a_caller_that_waits_for_room_in_a_loop)
{
    start("[outside]\nqueue-capacity=1\n");
    async_executor *loop = async_loop_open("outside");
    async_set_default_executor(loop);
    ASYNC_FUTURE(int) queued = twice_async(1), caller = on_back_async(call_tick, NULL);
    CHECK_EQ(async_get_timed(caller, NULL, MOMENT), ASYNC_ETIMEOUT);
    CHECK(async_cancel(queued));
    CHECK_ENDS(queued, ASYNC_ECANCELLED);
    AWAIT(async_is_done(caller));
    CHECK_GIVES(caller, 0);
    (void)async_loop_run(loop);
    CHECK_EQ(ticks(), 1);
    async_loop_close(loop);
}
