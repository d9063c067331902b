/* Calls and their futures: arguments, waiting, cancelling, promises and countdowns. */
#include "fixture.h"

TEST(a_call_runs_on_a_worker_and_gives_its_value)
{
    CHECK_GIVES(subtract_async(50, 8), 42);
    struct place place = place_of(where_async());
    CHECK_TEXT(place.executor, "default");
    CHECK(place.thread_id != gettid());
    CHECK_TEXT(place_of(where_mail_async()).thread, "mail-1");
    CHECK_EQ(where_direct().thread_id, gettid());
    CHECK(async_current_executor() == NULL);
}

TEST(a_void_proxy_returns_before_its_body_runs)
{
    use_one_thread();
    occupy(1);
    tick();
    CHECK_EQ(ticks(), 0);
    gate_open(&gate);
    CHECK_EQ(async_shutdown(), 0);
    CHECK_EQ(ticks(), 1);
}

TEST(strings_and_arrays_are_copied_at_the_call)
{
    use_one_thread();
    occupy(1);
    char text[] = "kept";
    static int values[100000];
    for (size_t i = 0; i < COUNT(values); i++)
        values[i] = 2;
    note_text(text);
    note_text(NULL);
    ASYNC_FUTURE(int) few = sum_async(values, 3);
    ASYNC_FUTURE(int) many = sum_async(values, (int)COUNT(values));
    memset(text, 'x', strlen(text));
    memset(values, 0, sizeof values);
    gate_open(&gate);
    CHECK_GIVES(few, 6);
    CHECK_GIVES(many, 200000);
    CHECK_TEXT(notes(), "kept(null)");
    CHECK_GIVES(sum_async(NULL, 0), 0);
    CHECK_ENDS(sum_async(values, -1), ASYNC_EINVAL);
}

TEST(a_body_that_returns_a_future_is_flattened)
{
    CHECK_GIVES(twice_later_async(21), 42);
    CHECK_GIVES(twice_later(21), 42);
    CHECK_ENDS(fail_later_async(EIO), EIO);
}

TEST(get_can_be_repeated_and_needs_no_destination)
{
    ASYNC_FUTURE(int) future = twice_async(4);
    int value = 0;
    CHECK_EQ(async_get(future, NULL), 0);
    CHECK_EQ(async_get(future, &value), 0);
    CHECK_EQ(value, 8);
    CHECK(async_is_done(future));
    CHECK(async_error_of(future) == NULL);
    CHECK_TEXT(async_error_message(future), "");
    CHECK_GIVES(async_retain(future), 8);
    CHECK_GIVES(future, 8);
    async_release((ASYNC_FUTURE(int))NULL);
}

TEST(a_timed_get_leaves_the_future_as_it_is)
{
    ASYNC_FUTURE(int) future = hold_async(7);
    int value = -1;
    CHECK_EQ(async_get_timed(future, &value, async_millis(0)), ASYNC_ETIMEOUT);
    int64_t began = now_ns();
    CHECK_EQ(async_get_timed(future, &value, MOMENT), ASYNC_ETIMEOUT);
    CHECK(now_ns() - began >= MOMENT.ns);
    CHECK_EQ(value, -1);
    CHECK(!async_is_done(future));
    CHECK(async_error_of(future) == NULL);
    CHECK_TEXT(async_error_message(future), "");
    gate_open(&gate);
    CHECK_EQ(async_get_timed(future, &value, (async_duration){INT64_MAX - 1}), 0);
    CHECK_EQ(async_get_timed(future, &value, async_millis(0)), 0);
    CHECK_GIVES(future, 7);
}

TEST(every_waiter_of_one_future_wakes)
{
    use(pool_of(8, 8, 8, ASYNC_POLICY_BLOCK));
    ASYNC_FUTURE(int) promise = async_promise(int);
    ASYNC_FUTURE(int) waiters[8];
    for (size_t i = 0; i < COUNT(waiters); i++)
        waiters[i] = run_async(take_future, async_retain(promise));
    gate_await(&gate, COUNT(waiters));
    CHECK_EQ(async_get_timed(waiters[0], NULL, MOMENT), ASYNC_ETIMEOUT);
    CHECK(async_complete(promise, 5));
    async_release(promise);
    for (size_t i = 0; i < COUNT(waiters); i++)
        CHECK_GIVES(waiters[i], 5);
}

TEST(releasing_does_not_cancel)
{
    use_one_thread();
    occupy(1);
    async_release(tick_async());
    gate_open(&gate);
    async_shutdown();
    CHECK_EQ(ticks(), 1);
}

TEST(a_cancelled_queued_call_never_starts)
{
    async_executor *pool = use_one_thread();
    occupy(1);
    ASYNC_FUTURE(void) future = tick_async();
    CHECK(async_cancel(future));
    CHECK(async_is_done(future));
    CHECK(async_cancel(future));
    CHECK_ENDS(future, ASYNC_ECANCELLED);
    gate_open(&gate);
    CHECK_EQ(async_executor_await_idle(pool, ASYNC_FOREVER), 0);
    CHECK_EQ(ticks(), 0);
    CHECK_EQ(async_executor_stats(pool).cancelled, 1);
}

static int sees_cancel(void *unused)
{
    (void)unused;
    return async_cancel_requested();
}

TEST(a_running_body_sees_the_cancel_request_and_keeps_its_outcome)
{
    use_one_thread();
    ASYNC_FUTURE(int) future = await_cancel_async(3);
    gate_await(&gate, 1);
    CHECK(!async_cancel(future));
    CHECK_GIVES(future, 3);
    CHECK_GIVES(run_async(sees_cancel, NULL), false);
    CHECK(!async_cancel_requested());
}

TEST(cancelling_a_finished_call_changes_nothing)
{
    ASYNC_FUTURE(int) future = twice_async(1);
    CHECK_EQ(async_get(future, NULL), 0);
    CHECK(!async_cancel(future));
    CHECK_GIVES(future, 2);
}

TEST(cancelling_a_flattened_call_reaches_the_inner_one)
{
    use_one_thread();
    ASYNC_FUTURE(int) future = await_cancel_later_async(3);
    gate_await(&gate, 1);
    CHECK(!async_cancel(future));
    CHECK_GIVES(future, 3);
}

TEST(promise1_a_cancel_that_races_the_start_has_one_winner)
{
    use(pool_of(2, 2, 100, ASYNC_POLICY_BLOCK));
    long ran = 0, wrong = 0;
    for (int i = 0; i < 20000; i++) {
        ASYNC_FUTURE(int) future = consume_async(counted_new(1));
        for (volatile int spin = 0; spin < i % 400; spin++)
            continue;
        bool cancelled = async_cancel(future);
        wrong += outcome(future) != (cancelled ? ASYNC_ECANCELLED : 1);
        ran += !cancelled;
    }
    async_shutdown();
    CHECK_EQ(wrong, 0);
    CHECK_EQ(ticks(), ran);
}

TEST(settled_futures_can_be_made_directly)
{
    CHECK_GIVES(async_completed(int, 9), 9);
    CHECK_ENDS(async_done(), 0);
    ASYNC_FUTURE(int) failed = async_failed(int, ENOENT, "no %s", "file");
    CHECK(async_is_done(failed));
    CHECK_TEXT(async_error_message(failed), "no file");
    CHECK_ENDS(failed, ENOENT);
    CHECK_ENDS(async_failed(void, 0, "zero"), ASYNC_EFAILED);
}

struct wide {
    _Alignas(256) unsigned char bytes[5000];
};

static void fill_wide(struct wide *result, const struct wide *value, void *misaligned)
{
    *(bool *)misaligned = ((uintptr_t)result | (uintptr_t)value) % _Alignof(struct wide) != 0;
    result->bytes[4999] = (unsigned char)(value->bytes[4999] + 1);
}

TEST(large_and_over_aligned_values_pass_through)
{
    struct wide value = {.bytes[0] = 9, .bytes[4999] = 7};
    bool misaligned = true;
    ASYNC_FUTURE(struct wide) input = async_completed(struct wide, value);
    CHECK_EQ(async_take(async_then(input, NULL, struct wide, fill_wide, &misaligned), &value), 0);
    CHECK_EQ(value.bytes[4999], 8);
    CHECK_EQ(value.bytes[0], 0);
    CHECK(!misaligned);
}

TEST(a_promise_settles_once)
{
    ASYNC_FUTURE(int) promise = async_promise(int);
    CHECK(!async_is_done(promise));
    CHECK(async_complete(promise, 1));
    CHECK(!async_complete(promise, 2));
    CHECK(!async_complete_error(promise, EIO, "late"));
    CHECK(!async_cancel(promise));
    CHECK_GIVES(promise, 1);

    ASYNC_FUTURE(void) failing = async_promise(void);
    CHECK(async_complete_error(failing, EIO, "disk %d", 2));
    CHECK(!async_complete_void(failing));
    CHECK_TEXT(async_error_message(failing), "disk 2");
    CHECK_ENDS(failing, EIO);

    ASYNC_FUTURE(void) cancelled = async_promise(void);
    CHECK(async_cancel(cancelled));
    CHECK(!async_complete_void(cancelled));
    CHECK_ENDS(cancelled, ASYNC_ECANCELLED);
}

TEST(only_a_promise_can_be_settled_by_hand)
{
    use_one_thread();
    occupy(1);
    ASYNC_FUTURE(int) call = twice_async(2);
    CHECK(!async_complete(call, 99));
    CHECK(!async_complete_error(call, EIO, "no"));
    gate_open(&gate);
    CHECK_GIVES(call, 4);
}

static int try_to_complete(void *future)
{
    ASYNC_FUTURE(int) promise = future;
    return async_complete(promise, gettid()) ? gettid() : 0;
}

TEST(of_racing_completions_exactly_one_wins)
{
    use(pool_of(2, 2, 8, ASYNC_POLICY_BLOCK));
    for (int round = 0; round < 2000; round++) {
        ASYNC_FUTURE(int) promise = async_promise(int);
        ASYNC_FUTURE(int) first = run_async(try_to_complete, promise);
        ASYNC_FUTURE(int) second = run_async(try_to_complete, promise);
        int winner = try_to_complete(promise);
        winner += outcome(first) + outcome(second);
        CHECK_GIVES(promise, winner);
    }
}

TEST(promise1_an_abandoned_promise_fails_its_stages)
{
    ASYNC_FUTURE(int) promise = async_promise(int);
    ASYNC_FUTURE(int) stage = twice_then(async_retain(promise));
    async_release(promise);
    CHECK_ENDS(stage, ASYNC_EABANDONED);
}

TEST(a_promise_handed_to_a_stage_can_still_be_settled)
{
    ASYNC_FUTURE(int) promise = async_promise(int);
    ASYNC_FUTURE(int) stage = twice_then(promise);
    CHECK(async_complete(promise, 4));
    CHECK_GIVES(stage, 8);
    CHECK_ENDS(async_timeout(async_promise(int), async_millis(1)), ASYNC_ETIMEOUT);
}

TEST(a_countdown_succeeds_at_zero_or_fails_early)
{
    CHECK_ENDS(async_countdown(0), 0);
    ASYNC_FUTURE(void) countdown = async_countdown(2);
    async_count_down(countdown);
    async_count_up(countdown, 1);
    async_count_down(countdown);
    CHECK(!async_is_done(countdown));
    async_count_down(countdown);
    CHECK(async_is_done(countdown));
    CHECK_ENDS(countdown, 0);

    countdown = async_countdown(1);
    CHECK(async_complete_error(countdown, EIO, "early"));
    async_count_down(countdown);
    CHECK_ENDS(countdown, EIO);
}

TEST(every_code_has_its_own_description)
{
    for (int code = ASYNC_EFAILED; code >= ASYNC_ESETTINGS; code--)
        for (int other = code - 1; other >= ASYNC_ESETTINGS - 1; other--)
            CHECK(strcmp(async_strerror(code), async_strerror(other)) != 0);
    CHECK_TEXT(async_strerror(ENOENT), "No such file or directory");
}

TEST(durations_saturate)
{
    CHECK_EQ(async_micros(3).ns, 3000);
    CHECK_EQ(async_millis(-1).ns, 0);
    CHECK_EQ(async_seconds(INT64_MAX / 2).ns, ASYNC_FOREVER.ns);
}
