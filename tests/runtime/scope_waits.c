/* Waiting for a scope, and waiting inside one. */
#include "stopping.h"

static int tick_in_a_scope(void *unused)
{
    async_scope *scope = async_scope_open(ASYNC_FOREVER);
    tick();
    run_void(call_tick, unused);
    return async_take(async_scope_close(scope), NULL);
}

TEST(promise6_the_members_of_an_awaited_scope_get_run_beside_a_held_worker)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        if (!use_kind(i, BUT_SINGLE))
            continue;
        occupy(1);
        CHECK_GIVES(run_async(tick_in_a_scope, NULL), 0);
        CHECK_EQ(ticks(), 2);
    }
}

TEST(waiting_for_a_scope_on_its_own_single_executor_is_a_deadlock)
{
    use(async_config_of(ASYNC_TYPE_SINGLE));
    CHECK_GIVES(run_async(tick_in_a_scope, NULL), ASYNC_EDEADLOCK);
}

TEST(a_deadline_frees_a_submitter_that_is_blocked_for_room)
{
    use(pool_of(1, 1, 1, ASYNC_POLICY_BLOCK));
    occupy(1);
    note('a');
    async_scope *scope = async_scope_open(MOMENT);
    CHECK_ENDS(consume_async(counted_new(1)), ASYNC_ECANCELLED);
    tick();
    CHECK_ENDS(async_scope_close(scope), ASYNC_ETIMEOUT);
    gate_open(&gate);
    CHECK_UNCAUGHT(0);
    CHECK_EQ(ticks(), 0);
}

static int submit_to_the_full_pool(void *unused)
{
    (void)unused;
    gate_arrive(&gate);
    return outcome(twice_async(1));
}

TEST(cancelling_a_scope_frees_a_member_that_is_blocked_for_room)
{
    use(pool_of(1, 1, 1, ASYNC_POLICY_BLOCK));
    occupy(1);
    note('a');
    async_scope *scope = async_scope_open(ASYNC_FOREVER);
    ASYNC_FUTURE(int) member = on_front_async(submit_to_the_full_pool, NULL);
    ASYNC_FUTURE(void) closed = async_scope_close(scope);
    gate_await(&gate, 2);
    watch_a_moment();
    CHECK_CANCELS(closed);
    async_release(member);
}

static int wait_for_a_sleeper_in_a_scope(void *unused)
{
    async_scope *scope = async_scope_open(ASYNC_FOREVER);
    run_void(sleep_until_stopped, unused);
    return async_take(async_scope_close(scope), NULL);
}

TEST(cancelling_a_call_cancels_the_scope_that_it_waits_for)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        if (!use_kind(i, BUT_SINGLE))
            continue;
        ASYNC_FUTURE(int) call = run_async(wait_for_a_sleeper_in_a_scope, NULL);
        gate_await(&gate, 1);
        CHECK(!async_cancel(call));
        CHECK_GIVES(call, ASYNC_ECANCELLED);
        CHECK_EQ(ticks(), 1);
    }
}
