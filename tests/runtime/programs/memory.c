/* Loops that must not accumulate memory. A leak of 32 bytes a round would show. */
#include "fixture.h"
#include "memory_use.h"

#include <stdio.h>

enum {
    WARM_UP = 20000,
    ROUNDS = 100000,
    ALLOWED_GROWTH = 2 << 20
};

/* Each round must return 2. */
static void check_flat(int (*round)(void))
{
    long before = 0, wrong = 0;
    for (int i = -WARM_UP; i < ROUNDS; i++) {
        if (i == 0)
            before = memory_in_use();
        wrong += round() != 2;
    }
    long growth = memory_in_use() - before;
    CHECK_EQ(wrong, 0);
    check(growth < ALLOWED_GROWTH, __FILE__, __LINE__, "grew by %ld bytes", growth);
}

static ASYNC_FUTURE(int) never;

/* Gives the combinator an input that is pending at first and succeeds at once. */
static int settle_through(ASYNC_FUTURE(int) (*combine)(ASYNC_FUTURE(int)))
{
    ASYNC_FUTURE(int) quick = async_promise(int);
    ASYNC_FUTURE(int) result = combine(async_retain(quick));
    (void)async_complete(quick, 2);
    async_release(quick);
    return outcome(result);
}

static ASYNC_FUTURE(int) against_never(ASYNC_FUTURE(int) quick)
{
    ASYNC_FUTURE(int) race[] = {async_retain(never), quick};
    return async_any(race, 2);
}

static int race_never(void)
{
    return settle_through(against_never);
}

static int cancel_a_stage_of_never(void)
{
    ASYNC_FUTURE(int) stage = twice_then(async_retain(never));
    return async_cancel(stage) + (outcome(stage) == ASYNC_ECANCELLED);
}

TEST(racing_a_future_that_never_settles_leaves_memory_flat)
{
    never = async_promise(int);
    check_flat(race_never);
    async_release(never);
}

TEST(cancelled_stages_of_a_future_that_never_settles_leave_memory_flat)
{
    never = async_promise(int);
    check_flat(cancel_a_stage_of_never);
    async_release(never);
}

static ASYNC_FUTURE(int) within_an_hour(ASYNC_FUTURE(int) quick)
{
    return async_timeout(quick, HOUR);
}

static int beat_a_timeout(void)
{
    return settle_through(within_an_hour);
}

TEST(settled_futures_with_distant_timeouts_leave_memory_flat)
{
    check_flat(beat_a_timeout);
}

static int cancel_a_timer(void)
{
    ASYNC_FUTURE(int) timer = twice_after(HOUR, 1);
    return async_cancel(timer) + (outcome(timer) == ASYNC_ECANCELLED);
}

TEST(cancelled_timers_leave_memory_flat)
{
    check_flat(cancel_a_timer);
}

static int cancel_a_queued_call(void)
{
    ASYNC_FUTURE(int) call = twice_async(1);
    return async_cancel(call) + (outcome(call) == ASYNC_ECANCELLED);
}

TEST(calls_cancelled_in_the_queue_of_a_stuck_pool_leave_memory_flat)
{
    start("[default]\ntype=single\nqueue-capacity=100\n");
    occupy(1);
    check_flat(cancel_a_queued_call);
}

static int fire_a_call(void)
{
    tick();
    return 2;
}

TEST(promise2_a_producer_faster_than_its_pool_leaves_memory_flat)
{
    use(pool_of(2, 2, 1000, ASYNC_POLICY_BLOCK));
    check_flat(fire_a_call);
    async_shutdown();
    CHECK_EQ(ticks(), WARM_UP + ROUNDS);
}

/* A loop in which each turn returns the future of the next one. */
struct turns {
    future_job *start_next;
    bool keep_a_turn;
    ASYNC_FUTURE(int) kept;
    int taken;
    long before, growth;
};

static ASYNC_FUTURE(int) take_turn(void *context)
{
    struct turns *turns = context;
    int turn = turns->taken++;
    if (turn == WARM_UP)
        turns->before = memory_in_use();
    if (turn == WARM_UP + ROUNDS) {
        turns->growth = memory_in_use() - turns->before;
        return async_completed(int, 2);
    }
    ASYNC_FUTURE(int) next = turns->start_next(turns);
    if (turns->keep_a_turn && turn == WARM_UP)
        turns->kept = async_retain(next);
    return next;
}

static ASYNC_FUTURE(int) as_a_call(void *turns)
{
    return run_later_async(take_turn, turns);
}

static ASYNC_FUTURE(int) take_turn_in_stage(const int *value, void *turns)
{
    (void)value;
    return take_turn(turns);
}

static ASYNC_FUTURE(int) as_an_inline_stage(void *turns)
{
    return async_compose(twice_async(1), NULL, int, take_turn_in_stage, turns);
}

static ASYNC_FUTURE(int) as_a_stage_on_the_pool(void *turns)
{
    return async_compose(async_completed(int, 1), async_executor_find("pool"), int,
                         take_turn_in_stage, turns);
}

TEST(promise2_turns_that_each_return_the_next_ones_future_leave_memory_flat)
{
    future_job *ways[] = {as_a_call, as_an_inline_stage, as_a_stage_on_the_pool};
    for (size_t i = 0; i < 4 * COUNT(ways); i++, reset()) {
        struct turns turns = {.start_next = ways[i / 4], .keep_a_turn = i % 2};
        bool fork_join = i % 4 >= 2;
        label("way %zu%s%s", i / 4, turns.keep_a_turn ? ", with a turn retained" : "",
              fork_join ? ", on fork-join" : "");
        if (fork_join)
            use(async_config_of(ASYNC_TYPE_FORK_JOIN));
        else
            use_one_thread();
        CHECK_GIVES(as_a_call(&turns), 2);
        if (turns.keep_a_turn)
            CHECK_GIVES(turns.kept, 2);
        check(turns.growth < ALLOWED_GROWTH, __FILE__, __LINE__, "grew by %ld bytes", turns.growth);
    }
}
