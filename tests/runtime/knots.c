/* A deadlock in which each input of a race is stuck behind a different waiting thread. */
#include "check.h"
#include "harness.h"
#include "latch.h"

#include <asyncgen/async.h>

#include <stdatomic.h>

struct knot {
    async_executor *first, *second, *racer;
    struct gate first_is_busy, second_is_busy;
    atomic_int deadlocks;
};

static void give_one(int *result, void *unused)
{
    (void)unused;
    *result = 1;
}

static void wait_for(struct knot *knot, ASYNC_FUTURE(int) future, int *result)
{
    *result = 1;
    knot->deadlocks += async_get(future, NULL) == ASYNC_EDEADLOCK;
    async_release(future);
}

static void race_both(int *result, void *context)
{
    struct knot *knot = context;
    ASYNC_FUTURE(int) inputs[2];
    inputs[0] = async_submit(knot->first, int, give_one, NULL);
    inputs[1] = async_submit(knot->second, int, give_one, NULL);
    wait_for(knot, async_any(inputs, 2), result);
}

static void await_racer(int *result, void *context)
{
    struct knot *knot = context;
    gate_arrive(&knot->first_is_busy);
    gate_await(&knot->second_is_busy, 1);
    wait_for(knot, async_submit(knot->racer, int, race_both, knot), result);
}

static void await_first(int *result, void *context)
{
    struct knot *knot = context;
    gate_await(&knot->first_is_busy, 1);
    gate_arrive(&knot->second_is_busy);
    wait_for(knot, async_submit(knot->first, int, give_one, NULL), result);
}

/* Which thread's wait is the later one varies from round to round. */
TEST(a_race_that_is_stuck_on_two_threads_is_a_deadlock)
{
    struct async_config config = async_config_of(ASYNC_TYPE_SINGLE);
    async_executor *first = async_executor_create("knot-first", &config),
                   *second = async_executor_create("knot-second", &config);
    config = async_config_of(ASYNC_TYPE_CACHED);
    async_executor *racer = async_executor_create("knot-racer", &config);
    for (int round = 0; round < 10; round++) {
        struct knot knot = {first, second, racer, GATE, GATE, 0};
        ASYNC_FUTURE(int) one = async_submit(first, int, await_racer, &knot);
        CHECK_GIVES(async_submit(second, int, await_first, &knot), 1);
        CHECK_GIVES(one, 1);
        CHECK_EQ(async_executor_await_idle(racer, ASYNC_FOREVER), 0);
        CHECK(knot.deadlocks > 0);
    }
    CHECK_EQ(async_executor_destroy(racer), 0);
    CHECK_EQ(async_executor_destroy(first), 0);
    CHECK_EQ(async_executor_destroy(second), 0);
}
