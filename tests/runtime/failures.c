/* What a failure carries, and promise 3: no failure is silent. */
#include "capture.h"
#include "fixture.h"

static void check_origin(ASYNC_FUTURE(void) future)
{
    CHECK_EQ(async_get(future, NULL), ENOSPC);
    const struct async_error *error = async_error_of(future);
    CU_ASSERT_PTR_NOT_NULL_FATAL(error);
    CHECK_EQ(error->code, ENOSPC);
    CHECK_TEXT(error->message, "100%s full");
    CHECK_TEXT(error->function, "fail_with");
    async_release(future);
}

static ASYNC_FUTURE(int) full_disk(void)
{
    return fail_with_async(ENOSPC, "100%s full");
}

TEST(a_failure_keeps_its_code_message_and_function_through_a_chain)
{
    check_origin(async_ignore(full_disk()));
    ASYNC_FUTURE(int) chain = twice_then(async_then(full_disk(), NULL, int, add_one, NULL));
    chain = subtract_then_both(twice_async(1), async_timeout(chain, HOUR));
    chain = async_any(&chain, 1);
    chain = async_first_success(&chain, 1);
    async_as_completed(&chain, 1);
    ASYNC_FUTURE(int *) gathered = async_gather(&chain, 1);
    check_origin(tick_then_run(async_all(&gathered, 1)));
    CHECK_EQ(ticks(), 0);
}

TEST(a_failed_read_leaves_the_destination_alone)
{
    int value = 5;
    CHECK_EQ(async_take(full_disk(), &value), ENOSPC);
    CHECK_EQ(value, 5);
}

TEST(a_take_leaves_the_failures_text_as_the_last_error)
{
    CHECK_ENDS(twice_then(full_disk()), ENOSPC);
    CHECK_CONTAINS(async_last_error(), "100%s full");
    CHECK_GIVES(twice_async(1), 2);
    CHECK_CONTAINS(async_last_error(), "100%s full");
}

static int note_whether_failed(void *unused)
{
    (void)unused;
    (void)outcome(full_disk());
    note_direct(async_has_failed() ? 'y' : 'n');
    fail_unseen_direct(EIO);
    note_direct(async_has_failed() ? 'y' : 'n');
    return 0;
}

TEST(a_body_can_ask_whether_its_own_call_has_failed)
{
    use_one_thread();
    CHECK_ENDS(run_async(note_whether_failed, NULL), EIO);
    CHECK_TEXT(notes(), "ny");
    CHECK(!async_has_failed());
}

TEST(code_zero_still_fails)
{
    CHECK_ENDS(fail_with_async(0, "zero"), ASYNC_EFAILED);
}

TEST(a_long_message_is_kept_whole)
{
    char message[3000] = "";
    memset(message, 'm', sizeof message - 1);
    ASYNC_FUTURE(int) future = fail_with_async(EIO, message);
    CHECK_EQ(async_get(future, NULL), EIO);
    CHECK_EQ(strlen(async_error_message(future)), strlen(message));
    async_release(future);
}

static int fail_twice(void *errno_after)
{
    errno = EXDEV;
    async_fail(EIO, "first");
    async_fail(EPERM, "second");
    *(int *)errno_after = errno;
    return 0;
}

TEST(the_first_failure_stands_and_errno_is_preserved)
{
    int errno_after = 0;
    ASYNC_FUTURE(int) future = run_async(fail_twice, &errno_after);
    CHECK_EQ(async_get(future, NULL), EIO);
    CHECK_TEXT(async_error_message(future), "first");
    CHECK_EQ(errno_after, EXDEV);
    async_release(future);
}

static int survive_inner_failure(void *unused)
{
    (void)unused;
    return outcome(fail_with_async(EIO, "inner")) == EIO;
}

static int fail_after_inner_call(void *unused)
{
    (void)unused;
    async_fail(outcome(twice_async(2)), "outer");
    return 0;
}

static int fail_in_direct_call(void *unused)
{
    (void)unused;
    return fail_with_direct(EIO, "direct");
}

TEST(async_fail_fails_the_innermost_submitted_call)
{
    struct async_config configs[] = {async_config_of(ASYNC_TYPE_SYNC),
                                     pool_of(1, 1, 4, ASYNC_POLICY_BLOCK),
                                     pool_of(1, 1, 0, ASYNC_POLICY_CALLER_RUNS)};
    for (size_t i = 0; i < COUNT(configs); i++, reset()) {
        use(configs[i]);
        CHECK_GIVES(run_async(survive_inner_failure, NULL), true);
        CHECK_ENDS(run_async(fail_after_inner_call, NULL), 4);
        CHECK_ENDS(run_async(fail_in_direct_call, NULL), EIO);
    }
}

TEST(unlike_jdk_a_failure_does_not_cost_the_worker)
{
    use_one_thread();
    int worker = outcome(run_async(thread_id, NULL));
    fail_unseen(EIO);
    CHECK_GIVES(run_async(thread_id, NULL), worker);
    CHECK_UNCAUGHT(1);
}

TEST(promise3_a_void_proxy_reports_its_failure_once)
{
    fail_unseen(EIO);
    CHECK_UNCAUGHT(1);
    struct uncaught failure = uncaught_await(0);
    CHECK_EQ(failure.code, EIO);
    CHECK_TEXT(failure.message, "nobody is looking");
    CHECK_TEXT(failure.function, "fail_unseen");
}

TEST(promise3_a_future_released_unread_reports_before_or_after_it_fails)
{
    async_executor *pool = use_one_thread();
    occupy(1);
    async_release(full_disk());
    ASYNC_FUTURE(int) kept = full_disk();
    gate_open(&gate);
    CHECK_EQ(async_executor_await_idle(pool, ASYNC_FOREVER), 0);
    CHECK(async_is_done(kept));
    CHECK_UNCAUGHT(1);
    async_release(kept);
    CHECK_UNCAUGHT(2);
    CHECK_TEXT(uncaught_await(1).function, "fail_with");
}

TEST(promise3_a_get_that_timed_out_has_not_read_the_failure)
{
    use_one_thread();
    occupy(1);
    ASYNC_FUTURE(int) future = full_disk();
    CHECK_EQ(async_get_timed(future, NULL, async_millis(1)), ASYNC_ETIMEOUT);
    CHECK(async_error_of(future) == NULL);
    async_release(future);
    gate_open(&gate);
    CHECK_UNCAUGHT(1);
}

TEST(promise3_a_failure_shared_by_many_stages_is_reported_once)
{
    ASYNC_FUTURE(int) source = full_disk();
    for (int i = 0; i < 10; i++)
        async_release(twice_then(twice_then(async_retain(source))));
    async_release(source);
    CHECK_UNCAUGHT(1);
    CHECK_TEXT(uncaught_await(0).function, "fail_with");
}

static void recover_with_zero(int *result, const struct async_error *error, void *unused)
{
    (void)error, (void)unused;
    *result = 0;
}

TEST(promise3_a_failure_that_was_read_is_not_reported)
{
    CHECK_ENDS(twice_then(full_disk()), ENOSPC);
    async_release(async_recover(full_disk(), NULL, recover_with_zero, NULL));
    ASYNC_FUTURE(int) by_message = async_failed(int, EIO, "read");
    CHECK_TEXT(async_error_message(by_message), "read");
    async_release(by_message);
    ASYNC_FUTURE(int) by_error = async_failed(int, EIO, "read");
    CHECK(async_error_of(by_error) != NULL);
    async_release(by_error);
    CHECK_UNCAUGHT(0);
}

TEST(promise3_failures_that_lose_to_another_outcome_are_reported)
{
    ASYNC_FUTURE(int) both[] = {async_failed(int, EIO, "a"), async_failed(int, EPERM, "b")};
    CHECK_ENDS(async_all(both, 2), EIO);
    CHECK_UNCAUGHT(1);
    CHECK_EQ(uncaught_await(0).code, EPERM);

    ASYNC_FUTURE(int) race[] = {async_completed(int, 1), full_disk()};
    CHECK_GIVES(async_any(race, 2), 1);
    CHECK_UNCAUGHT(2);
}

static int hold_then_fail(void *unused)
{
    (void)unused;
    return fail_with_direct(hold_direct(EIO), "too late");
}

TEST(promise3_a_body_that_fails_after_its_timeout_is_reported)
{
    ASYNC_FUTURE(int) slow = run_async(hold_then_fail, NULL);
    gate_await(&gate, 1);
    CHECK_ENDS(async_timeout(slow, async_millis(1)), ASYNC_ETIMEOUT);
    gate_open(&gate);
    CHECK_UNCAUGHT(1);
    CHECK_EQ(uncaught_await(0).code, EIO);
}

TEST(promise3_a_failure_whose_only_stage_was_cancelled_is_reported)
{
    ASYNC_FUTURE(int) stage = twice_then(run_async(hold_then_fail, NULL));
    gate_await(&gate, 1);
    CHECK(async_cancel(stage));
    CHECK_ENDS(stage, ASYNC_ECANCELLED);
    gate_open(&gate);
    CHECK_UNCAUGHT(1);
}

TEST(promise3_unread_refusals_timeouts_and_abandonments_are_reported)
{
    async_executor *pool = use(pool_of(1, 1, 0, ASYNC_POLICY_ABORT));
    occupy(1);
    tick();
    CHECK_EQ(uncaught_await(0).code, ASYNC_EREJECTED);
    CHECK_TEXT(uncaught_await(0).function, "tick");
    async_executor_shutdown(pool);
    tick();
    CHECK_EQ(uncaught_await(1).code, ASYNC_ESHUTDOWN);
    ASYNC_FUTURE(int) forgotten = async_promise(int);
    async_release(async_then(async_retain(forgotten), NULL, int, add_one, NULL));
    async_release(forgotten);
    CHECK_EQ(uncaught_await(2).code, ASYNC_EABANDONED);
    ASYNC_FUTURE(int) never = async_promise(int);
    async_release(async_timeout(async_retain(never), async_millis(1)));
    CHECK_EQ(uncaught_await(3).code, ASYNC_ETIMEOUT);
    async_release(never);
    gate_open(&gate);
    CHECK_UNCAUGHT(4);
}

TEST(promise3_cancels_discards_and_stops_are_only_counted)
{
    async_executor *pool = use(pool_of(1, 1, 2, ASYNC_POLICY_DISCARD));
    occupy(1);
    tick();
    ASYNC_FUTURE(void) cancelled = tick_async();
    tick();
    CHECK(async_cancel(cancelled));
    async_release(cancelled);
    CHECK_EQ(async_executor_stop(pool), 1);
    gate_open(&gate);
    CHECK_UNCAUGHT(0);
    CHECK_EQ(async_executor_stats(pool).rejected, 1);
    CHECK_EQ(async_executor_stats(pool).cancelled, 2);
}

TEST(promise3_a_failure_outside_any_call_is_reported)
{
    fail_unseen_direct(EIO);
    CHECK_EQ(uncaught_count(), 1);
    CHECK_UNCAUGHT(1);
    CHECK_EQ(uncaught_await(0).code, EIO);
}

TEST(promise3_every_failure_is_reported_under_load)
{
    for (int i = 0; i < 5000; i++) {
        fail_unseen(EIO);
        async_release(twice_then(full_disk()));
    }
    CHECK_UNCAUGHT(10000);
}

TEST(promise3_the_default_handler_writes_to_stderr)
{
    async_set_uncaught_handler(NULL, NULL);
    capture_stderr();
    fail_unseen(EIO);
    async_shutdown();
    char *text = captured_stderr();
    CHECK_CONTAINS(text, "asyncgen: uncaught error in fail_unseen: nobody is looking (");
    free(text);
}

static void record_place(const struct async_error *error, void *place)
{
    (void)error;
    *(struct place *)place = where_direct();
}

TEST(spring_the_handler_gets_its_context_on_the_worker_that_failed)
{
    use_one_thread();
    occupy(1);
    struct place place = {0};
    async_set_uncaught_handler(record_place, &place);
    fail_unseen(EIO);
    gate_open(&gate);
    async_shutdown();
    CHECK_TEXT(place.thread, "pool-1");
}
