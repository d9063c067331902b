/* Promise 9: a loan ends before its last handle does. */
#include "stopping.h"

TEST(promise9_a_timeout_settles_after_the_body_that_borrows)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        use_kind(i, 0);
        struct loan loan = {0};
        CHECK_ENDS(async_timeout(borrower(&loan), async_millis(1)), ASYNC_ETIMEOUT);
        CHECK(loan.returned);
    }
}

TEST(promise9_timeout_or_settles_after_a_borrower_at_the_head_of_a_pipeline)
{
    struct loan loan = {0};
    CHECK_GIVES(async_timeout_or(twice_then(twice_then(borrower(&loan))), async_millis(0), 7), 7);
    CHECK(loan.returned);
}

TEST(promise9_a_timeout_cancels_a_retained_borrower_and_does_not_wait)
{
    struct gate held = GATE;
    ASYNC_FUTURE(int) call = run_async(pass_gate, &held);
    gate_await(&held, 1);
    CHECK_ENDS(async_timeout(async_retain(call), async_millis(1)), ASYNC_ETIMEOUT);
    gate_open(&held);
    CHECK_GIVES(call, 0);

    struct loan loan = {0};
    call = borrower(&loan);
    CHECK_ENDS(async_timeout(async_retain(call), async_millis(1)), ASYNC_ETIMEOUT);
    CHECK_GIVES(call, ASYNC_ECANCELLED);
}

TEST(promise9_a_call_that_borrows_nothing_delays_nobody)
{
    use_many_threads();
    ASYNC_FUTURE(int) late = hold_async(1);
    ASYNC_FUTURE(int) racers[] = {hold_async(1), async_completed(int, 2)};
    gate_await(&gate, 2);
    CHECK_ENDS(async_timeout(late, async_millis(1)), ASYNC_ETIMEOUT);
    CHECK_GIVES(async_any(racers, 2), 2);
}

TEST(promise9_a_race_settles_after_the_losers_that_borrow)
{
    for (int any = 0; any < 2; any++, reset()) {
        use_many_threads();
        struct loan loans[2] = {0};
        ASYNC_FUTURE(int)
        racers[] = {borrower(&loans[0]), twice_then(borrower(&loans[1])), twice_async(21)};
        CHECK_GIVES(any ? async_any(racers, 3) : async_first_success(racers, 3), 42);
        CHECK(loans[0].returned && loans[1].returned);
    }
}

TEST(promise9_a_race_settles_after_a_borrower_that_only_its_losers_share)
{
    for (int nested = 0; nested < 2; nested++, reset()) {
        struct loan loan = {0};
        ASYNC_FUTURE(int) call = borrower(&loan);
        ASYNC_FUTURE(void)
        racers[] = {async_ignore(twice_then(async_retain(call))), async_ignore(twice_then(call)),
                    async_done()};
        if (nested)
            racers[1] = async_all(racers, 2);
        CHECK_ENDS(async_any(racers + nested, 3 - (size_t)nested), 0);
        CHECK(loan.returned);
    }
}

TEST(promise9_a_race_settles_after_the_borrowers_in_a_scope_that_lost)
{
    struct loan loan = {0};
    async_scope *scope = async_scope_open(ASYNC_FOREVER);
    async_release(borrower(&loan));
    ASYNC_FUTURE(void) racers[] = {async_scope_close(scope), async_done()};
    CHECK_ENDS(async_any(racers, 2), 0);
    CHECK(loan.returned);
}

TEST(promise9_a_race_leaves_a_retained_borrower_running)
{
    struct loan loan = {0};
    ASYNC_FUTURE(int) call = borrower(&loan);
    ASYNC_FUTURE(int) racers[] = {async_retain(call), async_completed(int, 1)};
    CHECK_GIVES(async_any(racers, 2), 1);
    CHECK_EQ(async_get_timed(call, NULL, MOMENT), ASYNC_ETIMEOUT);
    CHECK_EQ(ticks(), 0);
    CHECK_EQ(cancel_and_take(async_ignore(call)), 0);
}

static void lose_or_win(int *result, void *loan)
{
    if (!loan)
        gate_await(&gate, 1);
    *result = loan ? use_loan(loan) : 42;
}

TEST(promise9_invoke_any_returns_after_every_callback_has_left_its_context)
{
    struct loan loan = {0};
    void *contexts[] = {&loan, NULL};
    int result = 0;
    CHECK_EQ(async_invoke_any(use_many_threads(), int, lose_or_win, contexts, 2, &result), 0);
    CHECK_EQ(result, 42);
    CHECK(loan.returned);
}

TEST(promise9_the_last_place_of_as_completed_times_out_after_the_borrower)
{
    struct loan loan = {0};
    ASYNC_FUTURE(int) futures[] = {borrower(&loan), async_completed(int, 1)};
    async_as_completed(futures, 2);
    CHECK_GIVES(futures[0], 1);
    CHECK_ENDS(async_timeout(futures[1], async_millis(1)), ASYNC_ETIMEOUT);
    CHECK(loan.returned);
}

static int take_in_vain(void *loan)
{
    ASYNC_FUTURE(int) inputs[] = {on_back_async(use_loan, loan), run_async(call_tick, loan)};
    gate_await(&gate, 1);
    int code = async_take(async_all(inputs, 2), NULL);
    return ((struct loan *)loan)->returned ? code : 0;
}

TEST(promise9_a_take_that_could_never_end_stops_the_calls_that_borrow)
{
    use(async_config_of(ASYNC_TYPE_SINGLE));
    struct loan loan = {0};
    CHECK_GIVES(run_async(take_in_vain, &loan), ASYNC_EDEADLOCK);
    CHECK_UNCAUGHT(0);
    CHECK_EQ(ticks(), 1);
}

static ASYNC_FUTURE(int) fail_and_return_a_borrower(void *loan)
{
    ASYNC_FUTURE(int) future = borrower(loan);
    async_fail(EIO, "too late");
    return future;
}

TEST(promise9_a_failed_body_settles_after_the_borrower_that_it_returned)
{
    use_many_threads();
    struct loan loan = {0};
    CHECK_ENDS(run_later_async(fail_and_return_a_borrower, &loan), EIO);
    CHECK(loan.returned);
}

static void read_slowly(int *result, struct counted *const *value, void *unused)
{
    (void)unused;
    gate_arrive(&gate);
    watch_a_moment();
    *result = counted_value(*value);
    tick_direct();
}

TEST(promise9_a_take_waits_for_a_stage_that_is_reading_the_owned_result)
{
    async_executor *pool = use_many_threads();
    ASYNC_FUTURE(struct counted *) made = make_async(5);
    ASYNC_FUTURE(int) reader = async_then(async_retain(made), pool, int, read_slowly, NULL);
    gate_await(&gate, 1);
    struct counted *counted = NULL;
    CHECK_EQ(async_take(made, &counted), 0);
    CHECK_EQ(ticks(), 1);
    counted_release(counted);
    CHECK_GIVES(reader, 5);
}

TEST(promise9_a_call_that_never_starts_ends_the_loan_of_a_future_among_its_arguments)
{
    struct loan cancelled = {0}, refused = {0};
    CHECK_CANCELS(take_argument_after(HOUR, borrower(&cancelled)));
    CHECK(cancelled.returned);

    use_many_threads();
    ASYNC_FUTURE(int) argument = borrower(&refused);
    async_executor *closed = create("closed", pool_of(1, 1, 1, ASYNC_POLICY_ABORT));
    async_executor_shutdown(closed);
    async_set_default_executor(closed);
    CHECK_ENDS(take_argument_async(argument), ASYNC_ESHUTDOWN);
    CHECK(refused.returned);
}

TEST(promise9_a_timeout_settles_after_a_call_that_was_given_a_future)
{
    use_many_threads();
    ASYNC_FUTURE(int) promise = async_promise(int);
    ASYNC_FUTURE(int) call = take_argument_async(async_retain(promise));
    gate_await(&gate, 1);
    ASYNC_FUTURE(int) timed = async_timeout(call, async_millis(1));
    CHECK_EQ(async_get_timed(timed, NULL, MOMENT), ASYNC_ETIMEOUT);
    CHECK(!async_is_done(timed));
    CHECK(async_complete(promise, 0));
    async_release(promise);
    (void)async_take(timed, NULL);
}

static struct loan loan_of_stage;

static void read_borrowed_result(int *result, struct counted *const *value, void *unused)
{
    (void)value;
    (void)unused;
    *result = use_loan(&loan_of_stage);
}

TEST(promise9_a_timeout_settles_after_a_stage_that_reads_a_borrowed_result)
{
    for (int on_pool = 0; on_pool < 2; on_pool++, reset()) {
        async_executor *pool = use_one_thread();
        struct gate held = GATE;
        ASYNC_FUTURE(int) first = run_async(pass_gate, &held);
        loan_of_stage.returned = false;
        ASYNC_FUTURE(int)
        stage =
            async_then(lend_async(NULL), on_pool ? pool : NULL, int, read_borrowed_result, NULL);
        gate_open(&held);
        gate_await(&gate, 1);
        CHECK_ENDS(async_timeout(stage, async_millis(1)), ASYNC_ETIMEOUT);
        CHECK(loan_of_stage.returned);
        CHECK_GIVES(first, 0);
    }
}

static int fail_when_stopped(void *loan)
{
    (void)use_loan(loan);
    async_fail(EINTR, "interrupted");
    return 0;
}

TEST(the_failure_of_a_call_that_timed_out_does_not_cancel_its_scope)
{
    struct loan loan = {0};
    async_scope *scope = async_scope_open(ASYNC_FOREVER);
    ASYNC_FUTURE(int) call = run_async(fail_when_stopped, &loan);
    gate_await(&gate, 1);
    CHECK_ENDS(async_timeout(call, async_millis(1)), ASYNC_ETIMEOUT);
    CHECK_GIVES(twice_async(1), 2);
    CHECK_ENDS(async_scope_close(scope), 0);
    CHECK_UNCAUGHT(1);
}
