/*
 * Loops in which each turn returns the next turn's future. The runtime drops the turns in the
 * middle, which programs/memory.c checks, but outcomes and cancels must still pass through.
 */
#include "fixture.h"

enum {
    TURNS = 100
};

struct turns {
    bool by_compose, keep_a_turn;
    future_job *last;
    int taken;
    ASYNC_FUTURE(int) kept;
    struct latch last_made;
};

static ASYNC_FUTURE(int) take_turn(void *context);

static ASYNC_FUTURE(int) take_turn_in_stage(const int *value, void *turns)
{
    (void)value;
    return take_turn(turns);
}

static ASYNC_FUTURE(int) start_turn(struct turns *turns)
{
    if (turns->by_compose)
        return async_compose(twice_async(1), NULL, int, take_turn_in_stage, turns);
    return run_later_async(take_turn, turns);
}

static ASYNC_FUTURE(int) take_turn(void *context)
{
    struct turns *turns = context;
    int turn = turns->taken++;
    if (turn == TURNS) {
        ASYNC_FUTURE(int) last = turns->last(NULL);
        latch_count_down(&turns->last_made);
        return last;
    }
    ASYNC_FUTURE(int) next = start_turn(turns);
    if (turns->keep_a_turn && turn == TURNS / 2)
        turns->kept = async_retain(next);
    return next;
}

/* Runs the loop in each style. If `interfere` is not NULL, it is called after the last turn. */
static void check_turns(future_job *last,
                        void (*interfere)(ASYNC_FUTURE(int) first, ASYNC_FUTURE(int) kept),
                        int expected)
{
    for (int style = 0; style < 4; style++, reset()) {
        struct turns turns = {style / 2, style % 2, last, 0, NULL, LATCH(1)};
        label("%s%s", turns.by_compose ? "compose" : "calls",
              turns.keep_a_turn ? ", with a turn retained" : "");
        use_one_thread();
        ASYNC_FUTURE(int) first = run_later_async(take_turn, &turns);
        latch_wait(&turns.last_made);
        if (interfere)
            interfere(first, turns.kept);
        CHECK_EQ(outcome(first), expected);
        if (turns.keep_a_turn)
            CHECK_EQ(outcome(turns.kept), expected);
    }
}

static ASYNC_FUTURE(int) succeed(void *unused)
{
    return run_async(answer, unused);
}

TEST(the_last_turns_value_reaches_the_first_turn_and_a_retained_one)
{
    check_turns(succeed, NULL, 42);
}

static ASYNC_FUTURE(int) fail(void *unused)
{
    (void)unused;
    return fail_with_async(EIO, "in the last turn");
}

static void check_the_failure(ASYNC_FUTURE(int) first, ASYNC_FUTURE(int) kept)
{
    (void)kept;
    CHECK_EQ(async_get(first, NULL), EIO);
    const struct async_error *error = async_error_of(first);
    CHECK_TEXT(async_error_message(first), "in the last turn");
    CHECK_TEXT(error ? error->function : "", "fail_with");
}

TEST(the_last_turns_failure_reaches_the_first_turn_and_a_retained_one)
{
    check_turns(fail, check_the_failure, EIO);
}

TEST(promise3_the_unread_failure_of_a_last_turn_is_reported_once)
{
    struct turns turns = {false, false, fail, 0, NULL, LATCH(1)};
    async_release(start_turn(&turns));
    CHECK_UNCAUGHT(1);
}

static ASYNC_FUTURE(int) wait_an_hour(void *unused)
{
    return run_after(HOUR, answer, unused);
}

static void cancel_the_first(ASYNC_FUTURE(int) first, ASYNC_FUTURE(int) kept)
{
    CHECK_EQ(async_executor_await_idle(async_executor_find("pool"), ASYNC_FOREVER), 0);
    (void)async_cancel(first);
    if (kept) {
        CHECK(!async_is_done(kept)); /* its other holder shields it */
        (void)async_cancel(kept);
    }
}

static void cancel_the_kept_turn(ASYNC_FUTURE(int) first, ASYNC_FUTURE(int) kept)
{
    cancel_the_first(kept ? kept : first, NULL);
}

TEST(a_cancel_of_the_first_turn_or_a_retained_one_reaches_the_last)
{
    check_turns(wait_an_hour, cancel_the_first, ASYNC_ECANCELLED);
    check_turns(wait_an_hour, cancel_the_kept_turn, ASYNC_ECANCELLED);
}

static ASYNC_FUTURE(int) run_until_cancelled(void *unused)
{
    (void)unused;
    return await_cancel_async(7);
}

static void cancel_once_running(ASYNC_FUTURE(int) first, ASYNC_FUTURE(int) kept)
{
    gate_await(&gate, 1);
    CHECK(!async_cancel(kept ? kept : first));
}

TEST(a_cancel_of_the_first_turn_or_a_retained_one_asks_a_running_last_turn_to_stop)
{
    check_turns(run_until_cancelled, cancel_once_running, 7);
}
