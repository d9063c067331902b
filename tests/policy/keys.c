/* ASYNC_KEY. */
#include "setup.h"

TEST(equal_keys_run_in_order_whichever_function_they_call_and_however_they_are_called)
{
    start_with(THREADS(2));
    take_key(-1);
    keyed_unseen(-1, PLAN('a'));
    keyed_fire(-1, PLAN('b'));
    async_release(keyed_wide_async(-1, PLAN('c')));
    async_release(keyed_narrow_async(-1, PLAN('d')));
    async_release(keyed_then_run(async_done(), -1, PLAN('e')));
    ASYNC_FUTURE(int) last = keyed_after(async_seconds(1), -1, PLAN('f'));
    advance(1);
    CHECK_TEXT(order(), "");
    CHECK_EQ(stats().held, 6);
    free_key();
    CHECK_GIVES(last, 1);
    CHECK_TEXT(order(), "abcdef");
}

TEST(a_stuck_key_holds_up_no_other_key_and_no_other_executor)
{
    start_with(THREADS(2));
    keyed_fire(1, PLAN(0, .gated = true));
    for (int i = 0; i < 10; i++)
        keyed_fire(1, PLAN('a'));
    CHECK_GIVES(keyed_async(2, PLAN('b')), 1);
    CHECK_GIVES(keyed_wide_async(INT64_C(1) << 32 | 1, PLAN('c')), 1);
    CHECK_GIVES(keyed_aside_async(1, PLAN('d')), 1);
    CHECK_GIVES(keyed_by_text_async("1", PLAN('e')), 1);
    CHECK_GIVES(plain_async(PLAN('f')), 1);
    CHECK_TEXT(order(), "bcdef");
}

TEST(strings_are_compared_by_text_and_other_pointers_by_address)
{
    static const int twins[2];
    char text[] = "a key of more than sixteen bytes";
    start_with(THREADS(8));
    keyed_by_text_fire(text, PLAN('a', .sleeps = 1));
    keyed_by_text_fire("a key of more than sixteen bytes", PLAN('b'));
    text[sizeof text - 2] = 'z';
    keyed_by_text_fire(text, PLAN('c'));
    keyed_by_text_fire(NULL, PLAN('d', .sleeps = 1));
    keyed_by_text_fire(NULL, PLAN('e'));
    keyed_by_text_fire("", PLAN('f'));
    keyed_by_address_fire(&twins[0], PLAN('g', .sleeps = 1));
    keyed_by_address_fire(&twins[0], PLAN('h'));
    keyed_by_address_fire(&twins[1], PLAN('i'));
    advance(1);
    CHECK_TEXT(times(), "a0 c0 d0 f0 g0 i0 b1 e1 h1");
}

static ASYNC_FUTURE(int) in_five_seconds(void)
{
    return aside_after(async_seconds(5), PLAN(0));
}

TEST(a_key_is_kept_until_the_returned_future_settles)
{
    start_with(ONE_THREAD);
    keyed_later_fire(1, 'a', in_five_seconds);
    keyed_later_fire(1, 'b', in_five_seconds);
    keyed_fire(1, PLAN('c'));
    advance(10);
    CHECK_TEXT(times(), "a0 b5 c10");
}

TEST(a_key_is_kept_through_retries_and_is_freed_by_a_failure)
{
    start_with(THREADS(2) "[function keyed]\nmax-retries=2");
    ASYNC_FUTURE(int) first = keyed_async(1, PLAN('a', .failures = ALWAYS));
    keyed_wide_fire(1, PLAN('b'));
    advance(10);
    CHECK_TEXT(times(), "a0 a1 a3 b3");
    CHECK_ENDS(first, EIO);
}

TEST(a_stage_takes_its_place_when_it_fires_under_the_key_that_it_is_fed)
{
    for (int retries = 0; retries <= 1; retries++) {
        start_with(THREADS(2) "max-retries=%d\n[function with_owned]\nmax-retries=0", retries);
        take_key(1);
        ASYNC_FUTURE(int) one = async_promise(int);
        keyed_fire(2, PLAN('a'));
        async_release(keyed_then(async_retain(one), PLAN('d')));
        keyed_fire(1, PLAN('c'));
        (void)async_complete(one, 1);
        async_release(one);
        CHECK_GIVES(keyed_then(async_completed(int, 2), PLAN('b')), 1);
        ASYNC_FUTURE(int) last = keyed_async(1, PLAN('e'));
        free_key();
        CHECK_GIVES(last, 1);
        CHECK_TEXT(order(), "abcde");
        clean_up();
    }
}

TEST(a_string_key_can_be_fed_from_an_owned_result)
{
    start_with(THREADS(2) "[function keyed_by_text]\nmax-retries=1");
    keyed_by_text_fire("key", PLAN('a', .sleeps = 5));
    ASYNC_FUTURE(int) fed = keyed_by_text_then(make_text_async("key"), PLAN('b', .failures = 1));
    advance(10);
    CHECK_GIVES(fed, 2);
    CHECK_TEXT(times(), "a0 b5 b6");
}

TEST(a_stage_whose_input_fails_takes_no_key)
{
    start_with(ONE_THREAD);
    take_key(0);
    CHECK_ENDS(keyed_then(async_failed(int, EIO, "no key"), PLAN('a')), EIO);
    CHECK_EQ(stats().held, 0);
}

TEST(each_run_of_a_repeated_call_takes_its_turn)
{
    start_with(THREADS(2));
    keyed_fire(1, PLAN('a', .sleeps = 5));
    ASYNC_FUTURE(void)
    runs = keyed_every(async_fixed_delay(async_seconds(1), async_seconds(2)), 1, PLAN('b'));
    advance(6);
    keyed_fire(1, PLAN('c', .sleeps = 10));
    advance(2);
    CHECK_EQ(stats().held, 1);
    (void)async_cancel(runs);
    CHECK_ENDS(runs, ASYNC_ECANCELLED);
    advance(20);
    CHECK_TEXT(times(), "a0 b5 c6");
}

TEST(cancelling_any_call_of_a_line_never_lets_its_neighbours_overlap)
{
    static const char *const expected[] = {"a0 b0 c5 d10", "a0 c5 d10", "a0 b5 d10", "a0 b5 c10"};
    for (size_t victim = 0; victim < COUNT(expected); victim++) {
        ASYNC_FUTURE(int) line[COUNT(expected)];
        start_with(THREADS(2));
        for (size_t i = 0; i < COUNT(line); i++)
            line[i] = keyed_async(1, PLAN((char)('a' + i), .sleeps = 5));
        advance(0);
        CHECK_EQ(async_cancel(line[victim]), victim > 0);
        advance(20);
        CHECK_TEXT(times(), expected[victim]);
        for (size_t i = 0; i < COUNT(line); i++)
            CHECK_ENDS(line[i], i && i == victim ? ASYNC_ECANCELLED : 0);
        clean_up();
    }
}

TEST(a_cancelled_body_keeps_its_key_until_it_returns)
{
    start_with(THREADS(2));
    ASYNC_FUTURE(int) first = keyed_async(1, PLAN('a', .gated = true));
    gate_await(&gate, 1);
    keyed_fire(1, PLAN('b'));
    first = async_timeout(first, async_seconds(1));
    advance(2);
    CHECK_ENDS(first, ASYNC_ETIMEOUT);
    CHECK_TEXT(order(), "a");
}

TEST(cancelling_the_holder_while_it_is_queued_hands_the_key_on)
{
    start_with(ONE_THREAD);
    occupy_thread();
    ASYNC_FUTURE(int) first = keyed_async(1, PLAN('a'));
    ASYNC_FUTURE(int) second = keyed_async(1, PLAN('b'));
    CHECK(async_cancel(first));
    CHECK_ENDS(first, ASYNC_ECANCELLED);
    CHECK_EQ(stats().queued, 1);
    gate_open(&gate);
    CHECK_GIVES(second, 1);
    CHECK_TEXT(order(), "b");
}

static void call_with_same_key(int *result, const int *value, void *unused)
{
    (void)value, (void)unused;
    *result = outcome(keyed_async(1, PLAN('c')));
}

TEST(a_key_is_free_for_the_stages_of_the_call_that_had_it)
{
    start_with(THREADS(2));
    ASYNC_FUTURE(int) first = keyed_async(1, PLAN('a', .gated = true));
    keyed_fire(1, PLAN('b'));
    first = async_then(first, NULL, int, call_with_same_key, NULL);
    gate_open(&gate);
    CHECK_GIVES(first, 1);
    CHECK_TEXT(order(), "abc");
}
