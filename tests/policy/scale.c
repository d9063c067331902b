/* Many keys and long lines. Time that grew faster than their number would meet the watchdog. */
#include "memory_use.h"
#include "setup.h"

#include <unistd.h>

#ifdef TESTS_ARE_SLOW
#define MANY 20000
#else
#define MANY 1000000
#endif

static ASYNC_FUTURE(int) promise;

TEST(a_million_keys_can_be_taken_at_once)
{
    start_with("[default]\ntype=sync");
    promise = async_promise(int);
    for (int key = 0; key < MANY; key++)
        keep_key_fire(key, &promise);
    keyed_fire(0, PLAN('a'));
    keyed_fire(MANY - 1, PLAN('b'));
    keyed_fire(MANY, PLAN('c'));
    (void)async_complete(promise, 0);
    async_release(promise);
    CHECK_TEXT(order(), "cab");
}

TEST(an_idle_key_takes_no_memory)
{
    static char key[1000];
    start_with("[default]\ntype=sync");
    memset(key, 'k', sizeof key - 1);
    long before = memory_in_use();
    for (int i = 0; i < 20000; i++) {
        key[snprintf(key, sizeof key, "%d", i)] = '-';
        keyed_by_text_fire(key, PLAN(0));
    }
    CHECK(memory_in_use() - before < 2 << 20);
}

static uintptr_t lowest, highest;

static int note_depth(void)
{
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    lowest = here < lowest ? here : lowest;
    highest = here > highest ? here : highest;
    return 0;
}

static ASYNC_FUTURE(int) note_depth_and_return(void)
{
    return async_completed(int, note_depth());
}

static ASYNC_FUTURE(int) pending(void)
{
    return async_retain(promise);
}

TEST(long_lines_run_on_sync_without_recursion)
{
    enum {
        LENGTH = 10000
    };
    static const char *const policies[] = {"", "max-retries=1", "timeout=1h"};
    for (size_t i = 0; i < COUNT(policies); i++) {
        label("%s", policies[i]);
        start_with("[default]\ntype=sync\n[function keyed]\n%s\n[function keyed_later]\n%s\n"
                   "[function later]\nconcurrency-limit=1\n%s",
                   policies[i], policies[i], policies[i]);
        promise = async_promise(int);
        lowest = UINTPTR_MAX, highest = 0;
        keep_key_fire(1, &promise);
        later_fire('-', pending);
        for (int call = 0; call < LENGTH; call++) {
            keyed_fire(1, PLAN(0, .job = note_depth));
            keyed_later_fire(1, '-', note_depth_and_return);
            later_fire('-', note_depth_and_return);
        }
        (void)async_complete(promise, 0);
        async_release(promise);
        CHECK_EQ(stats().queued, 0);
        CHECK(highest - lowest < 64 << 10);
        clean_up();
    }
}

TEST(a_long_line_is_cancelled_from_either_end_or_stopped_without_recursion)
{
    enum {
        LENGTH = MANY / 10
    };
    static ASYNC_FUTURE(int) line[LENGTH];
    for (int way = 0; way < 3; way++) {
        start_with(ONE_THREAD "queue-capacity=unbounded");
        occupy_thread();
        for (int i = 0; i < LENGTH; i++)
            line[i] = keyed_ranked_async(1, i % 7, PLAN('x'));
        if (way == 2)
            CHECK_EQ(async_executor_stop(async_executor_find("default")), LENGTH);
        int cancelled = 0;
        for (int i = 0; i < LENGTH; i++) {
            ASYNC_FUTURE(int) call = line[way ? LENGTH - 1 - i : i];
            (void)async_cancel(call);
            cancelled += outcome(call) == ASYNC_ECANCELLED;
        }
        CHECK_EQ(cancelled, LENGTH);
        clean_up();
    }
}

TEST(thousands_of_retries_with_no_delay_take_no_stack)
{
    start_with("[default]\ntype=sync\n[function plain]\nmax-retries=unlimited\nretry-delay=0");
    CHECK_GIVES(plain_async(PLAN(0, .failures = 2000)), 2001);
}
