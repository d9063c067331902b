/* A timeout settles however many inline stages are blocked, and whichever they are. */
#include "fixture.h"

/* A stage whose input has already settled runs on the main thread, which must not be held. */
static void block_in_stage(int *result, const int *value, const struct async_error *error,
                           void *unused)
{
    (void)value, (void)error, (void)unused;
    if (gettid() != getpid())
        gate_pass(&gate);
    *result = 0;
}

static ASYNC_FUTURE(int) add_blocking_stage(ASYNC_FUTURE(int) input)
{
    return async_handle(input, NULL, int, block_in_stage, NULL);
}

static ASYNC_FUTURE(int) soon_timed_out(void)
{
    return async_timeout(async_promise(int), async_millis(2));
}

static void check_timeouts_and_their_combinators(void)
{
    CHECK_ENDS(soon_timed_out(), ASYNC_ETIMEOUT);
    CHECK_GIVES(async_timeout_or(async_promise(int), async_millis(2), 7), 7);
    CHECK_ENDS(async_timeout(soon_timed_out(), HOUR), ASYNC_ETIMEOUT);
    ASYNC_FUTURE(int) pair[] = {soon_timed_out(), async_completed(int, 1)};
    CHECK_ENDS(async_all(pair, 2), ASYNC_ETIMEOUT);
    pair[0] = soon_timed_out(), pair[1] = async_completed(int, 1);
    CHECK_ENDS(async_gather(pair, 2), ASYNC_ETIMEOUT);
    pair[0] = soon_timed_out();
    CHECK_ENDS(async_any(pair, 1), ASYNC_ETIMEOUT);
    pair[0] = soon_timed_out();
    CHECK_ENDS(async_first_success(pair, 1), ASYNC_ETIMEOUT);
    pair[0] = soon_timed_out();
    async_as_completed(pair, 1);
    CHECK_ENDS(pair[0], ASYNC_ETIMEOUT);
    CHECK_GIVES(twice_after(async_millis(1), 21), 42);
}

TEST(promise6_timeouts_settle_while_hundreds_of_stages_of_other_timeouts_are_blocked)
{
    ASYNC_FUTURE(int) timeouts[300];
    for (size_t i = 0; i < COUNT(timeouts); i++) {
        timeouts[i] = async_timeout(async_promise(int), MOMENT);
        async_release(add_blocking_stage(async_retain(timeouts[i])));
    }
    for (size_t i = 0; i < COUNT(timeouts); i++) {
        AWAIT(async_is_done(timeouts[i]));
        CHECK_ENDS(timeouts[i], ASYNC_ETIMEOUT);
    }
    check_timeouts_and_their_combinators();
}

TEST(promise6_timeouts_settle_while_the_stages_that_their_cancels_set_off_are_blocked)
{
    ASYNC_FUTURE(int) timeouts[300];
    for (size_t i = 0; i < COUNT(timeouts); i++) {
        /* A timeout cancels a shared input only if that borrows. */
        ASYNC_FUTURE(int)
        input = i % 2 ? async_submit_after(NULL, HOUR, int, give_answer, &gate)
                      : run_after(HOUR, answer, &gate);
        async_release(add_blocking_stage(async_retain(input)));
        timeouts[i] = async_timeout(input, async_millis(2));
    }
    for (size_t i = 0; i < COUNT(timeouts); i++)
        CHECK_ENDS(timeouts[i], ASYNC_ETIMEOUT);
    gate_await(&gate, 1);
    check_timeouts_and_their_combinators();
}

static int complete_with_42(void *context)
{
    ASYNC_FUTURE(int) promise = context;
    (void)async_complete(promise, 42);
    async_release(promise);
    return 0;
}

TEST(promise6_a_timeout_settles_while_the_inline_stage_that_is_its_input_is_blocked)
{
    ASYNC_FUTURE(int) promise = async_promise(int);
    ASYNC_FUTURE(int) stage = add_blocking_stage(async_retain(promise));
    run_void(complete_with_42, promise);
    gate_await(&gate, 1);
    CHECK_ENDS(async_timeout(async_retain(stage), async_millis(2)), ASYNC_ETIMEOUT);
    gate_open(&gate);
    CHECK_GIVES(stage, 0);
}

TEST(promise6_a_timeout_settles_while_an_earlier_stage_of_its_settled_input_is_blocked)
{
    ASYNC_FUTURE(int) promise = async_promise(int);
    async_release(add_blocking_stage(async_retain(promise)));
    ASYNC_FUTURE(int) limited = async_timeout(async_retain(promise), MOMENT);
    run_void(complete_with_42, promise);
    gate_await(&gate, 1);
    AWAIT(async_is_done(limited));
    int result = outcome(limited);
    CHECK(result == 42 || result == ASYNC_ETIMEOUT);
}
