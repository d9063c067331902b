/* Promise 6: when bodies wait for each other in a true cycle, one of the waits fails. */
#include "fixture.h"

enum {
    LARGEST_RING = 3
};

/* A member of a ring waits for the next one, and gives the code of that wait as its value. */
struct member {
    ASYNC_FUTURE(int) next;
    struct latch *linked;
};

static void wait_for_next(int *result, void *context)
{
    struct member *member = context;
    latch_wait(member->linked);
    *result = async_get(member->next, NULL);
}

static ASYNC_FUTURE(int) as_it_is(ASYNC_FUTURE(int) future)
{
    return future;
}

static ASYNC_FUTURE(int) behind_an_inline_stage(ASYNC_FUTURE(int) future)
{
    return async_then(future, NULL, int, add_one, NULL);
}

static ASYNC_FUTURE(int) behind_all_and_a_stage(ASYNC_FUTURE(int) future)
{
    ASYNC_FUTURE(int) inputs[] = {async_completed(int, 0), future};
    return on_back_then_run(async_all(inputs, 2), answer, NULL);
}

static void check_ring(async_executor *const *executors, size_t count,
                       ASYNC_FUTURE(int) (*wrap)(ASYNC_FUTURE(int)))
{
    struct latch linked = LATCH(1);
    struct member members[LARGEST_RING];
    ASYNC_FUTURE(int) calls[LARGEST_RING];
    for (size_t i = 0; i < count; i++) {
        members[i].linked = &linked;
        calls[i] = async_submit(executors[i], int, wait_for_next, &members[i]);
    }
    for (size_t i = 0; i < count; i++)
        members[i].next = wrap(async_retain(calls[(i + 1) % count]));
    latch_count_down(&linked);
    size_t deadlocks = 0, successes = 0;
    for (size_t i = 0; i < count; i++) {
        int code = outcome(calls[i]);
        deadlocks += code == ASYNC_EDEADLOCK;
        successes += code == 0;
    }
    CHECK_EQ(deadlocks, 1);
    CHECK_EQ(successes, count - 1);
    for (size_t i = 0; i < count; i++)
        CHECK_ENDS(members[i].next, 0);
}

TEST(promise6_of_two_bodies_that_wait_for_each_other_one_gets_edeadlock)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        async_executor *pool = use_kind(i, 0);
        check_ring((async_executor *[]){pool, pool}, 2, as_it_is);
    }
}

TEST(promise6_a_cycle_through_stages_and_three_busy_pools_fails_one_wait)
{
    ASYNC_FUTURE(int)
    (*wraps[])(ASYNC_FUTURE(int)) = {as_it_is, behind_an_inline_stage, behind_all_and_a_stage};
    for (size_t i = 0; i < COUNT(wraps); i++, reset()) {
        label("wrap %zu", i);
        struct async_config config = pool_of(2, 2, 4, ASYNC_POLICY_BLOCK);
        async_executor *pools[] = {create("a", config), create("b", config), create("c", config)};
        for (size_t n = 0; n < COUNT(pools); n++)
            async_execute(pools[n], hold_worker, NULL);
        check_ring(pools, COUNT(pools), wraps[i]);
    }
}

TEST(promise6_a_cycle_of_borrowers_or_of_one_body_fails_one_wait)
{
    async_executor *pool = use_one_thread();
    async_executor *pools[] = {pool, pool, pool};
    check_ring(pools, 3, as_it_is);
    check_ring(pools, 1, as_it_is);
}

TEST(promise6_a_cycle_that_a_promise_can_break_fails_no_wait)
{
    async_executor *pool = use(pool_of(2, 2, 4, ASYNC_POLICY_BLOCK));
    struct latch linked = LATCH(1);
    struct member racer = {NULL, &linked}, follower = {NULL, &linked};
    ASYNC_FUTURE(int) way_out = async_promise(int);
    follower.next = async_submit(pool, int, wait_for_next, &racer);
    ASYNC_FUTURE(int) last = async_submit(pool, int, wait_for_next, &follower);
    ASYNC_FUTURE(int) inputs[] = {async_retain(last), async_retain(way_out)};
    racer.next = async_any(inputs, 2);
    latch_count_down(&linked);
    CHECK_EQ(async_get_timed(last, NULL, MOMENT), ASYNC_ETIMEOUT);
    CHECK(async_complete(way_out, 0));
    CHECK_GIVES(last, 0);
    CHECK_GIVES(follower.next, 0);
    async_release(racer.next);
    async_release(way_out);
}
