/* Typed stages, and where and when any stage runs. */
#include "fixture.h"

TEST(any_marked_function_is_a_typed_stage)
{
    CHECK_GIVES(subtract_then(twice_async(25), 8), 42);
    CHECK_GIVES(subtract_then_both(twice_async(25), twice_async(4)), 42);
    CHECK_GIVES(subtract_then_run(where_async(), 50, 8), 42);
    CHECK_GIVES(twice_later_then(twice_later_async(5)), 20);
    CHECK_TEXT(place_of(where_mail_then_run(tick_async())).executor, "mail");
}

TEST(a_typed_stage_copies_its_other_arguments_when_attached)
{
    ASYNC_FUTURE(int) code = async_promise(int);
    char message[] = "kept";
    ASYNC_FUTURE(int) stage = fail_with_then(async_retain(code), message);
    message[0] = 'x';
    CHECK(async_complete(code, EIO));
    async_release(code);
    CHECK_EQ(async_get(stage, NULL), EIO);
    CHECK_TEXT(async_error_message(stage), "kept");
    async_release(stage);
}

TEST(one_future_can_feed_both_inputs)
{
    ASYNC_FUTURE(int) input = hold_async(5);
    ASYNC_FUTURE(int) stage = subtract_then_both(async_retain(input), input);
    gate_open(&gate);
    CHECK_GIVES(stage, 0);
}

TEST(a_stage_whose_input_failed_does_not_wait_for_its_executor)
{
    use_one_thread();
    occupy(1);
    CHECK_ENDS(twice_then(async_failed(int, EIO, "no input")), EIO);
}

static void stage_thread(int *result, const int *value, void *unused)
{
    (void)value;
    *result = thread_id(unused);
}

static int hold_then_give_thread(void *unused)
{
    return hold_direct(thread_id(unused));
}

TEST(jdk_an_inline_stage_runs_on_the_settler_or_else_on_the_caller)
{
    ASYNC_FUTURE(int) input = run_async(hold_then_give_thread, NULL);
    ASYNC_FUTURE(int) early = async_then(async_retain(input), NULL, int, stage_thread, NULL);
    gate_open(&gate);
    CHECK_GIVES(early, outcome(async_retain(input)));
    ASYNC_FUTURE(int) late = async_then(input, NULL, int, stage_thread, NULL);
    CHECK(async_is_done(late));
    CHECK_GIVES(late, gettid());
}

TEST(unlike_jdk_stages_fire_in_the_order_attached)
{
    ASYNC_FUTURE(void) promise = async_promise(void);
    ASYNC_FUTURE(void) middle = async_then(async_retain(promise), NULL, void, note_in_stage, "1");
    async_release(async_then(async_retain(promise), NULL, void, note_in_stage, "2"));
    async_release(async_then(async_retain(promise), NULL, void, note_in_stage, "3"));
    async_release(async_then(async_retain(middle), NULL, void, note_in_stage, "a"));
    async_release(async_then(middle, NULL, void, note_in_stage, "b"));
    CHECK(async_complete_void(promise));
    async_release(promise);
    const char *order = notes();
    CU_ASSERT_EQUAL_FATAL(strlen(order), 5);
    CHECK(order[0] == '1' && strchr(order, '2') < strchr(order, '3'));
    CHECK(strchr(order, 'a') < strchr(order, 'b'));
}

TEST(jdk_cancelling_a_stage_leaves_its_input_and_skips_its_callback)
{
    ASYNC_FUTURE(void) promise = async_promise(void);
    ASYNC_FUTURE(void) in_line = async_then(async_retain(promise), NULL, void, note_in_stage, "x");
    ASYNC_FUTURE(void) typed = note_then_run(async_retain(promise), 'y');
    ASYNC_FUTURE(void) further = note_then_run(async_retain(typed), 'z');
    CHECK(async_cancel(in_line) && async_cancel(typed));
    CHECK_ENDS(in_line, ASYNC_ECANCELLED);
    CHECK_ENDS(typed, ASYNC_ECANCELLED);
    CHECK_ENDS(further, ASYNC_ECANCELLED);
    CHECK(async_complete_void(promise));
    async_release(promise);
    async_shutdown();
    CHECK_TEXT(notes(), "");
}

TEST(promise1_a_stage_attached_as_its_input_settles_fires_once)
{
    use(pool_of(2, 2, 100, ASYNC_POLICY_BLOCK));
    int wrong = 0;
    for (int i = 0; i < 10000; i++) {
        ASYNC_FUTURE(int) input = twice_async(i);
        for (volatile int spin = 0; spin < i % 400; spin++)
            continue;
        ASYNC_FUTURE(void) counted = tick_then_run(async_retain(input));
        wrong += outcome(async_then(input, NULL, int, add_one, NULL)) != 2 * i + 1;
        async_release(counted);
    }
    async_shutdown();
    CHECK_EQ(wrong, 0);
    CHECK_EQ(ticks(), 10000);
}

static void wait_for_own_stage(int *result, const int *value, void *unused)
{
    ASYNC_FUTURE(int) promise = async_promise(int);
    ASYNC_FUTURE(int) stage = async_then(async_retain(promise), NULL, int, add_one, unused);
    (void)async_complete(promise, *value);
    async_release(promise);
    *result = outcome(async_then(stage, NULL, int, add_one, unused));
}

static void wait_for_sibling(int *result, const int *value, void *sibling)
{
    (void)value;
    *result = outcome(*(ASYNC_FUTURE(int) *)sibling);
}

TEST(promise6_an_inline_stage_can_wait_for_stages_that_its_own_thread_has_yet_to_fire)
{
    ASYNC_FUTURE(int) promise = async_promise(int), sibling = NULL;
    ASYNC_FUTURE(int)
    nested = async_then(async_retain(promise), NULL, int, wait_for_own_stage, NULL);
    ASYNC_FUTURE(int)
    waiter = async_then(async_retain(promise), NULL, int, wait_for_sibling, &sibling);
    sibling = twice_then(async_retain(promise));
    CHECK(async_complete(promise, 40));
    async_release(promise);
    CHECK_GIVES(nested, 42);
    CHECK_GIVES(waiter, 80);
}

static ASYNC_FUTURE(int) give_no_future(const int *value, void *unused)
{
    (void)value, (void)unused;
    return NULL;
}

static ASYNC_FUTURE(int) fail_with_no_future(const int *value, void *unused)
{
    async_fail(EIO, "nothing to return");
    return give_no_future(value, unused);
}

TEST(a_callback_that_returns_no_future_fails_its_stage)
{
    CHECK_ENDS(async_compose(twice_async(1), NULL, int, give_no_future, NULL), ASYNC_EINVAL);
    CHECK_ENDS(async_compose(twice_async(1), NULL, int, fail_with_no_future, NULL), EIO);
}
