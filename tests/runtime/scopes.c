/* What belongs to a scope, and how a scope ends. */
#include "stopping.h"

#include <stdio.h>

TEST(an_empty_scope_succeeds)
{
    CHECK_ENDS(async_scope_close(async_scope_open(ASYNC_FOREVER)), 0);
    CHECK_ENDS(async_scope_close(async_scope_open(HOUR)), 0);
}

TEST(a_scope_waits_for_void_proxies_and_stages)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        async_executor *pool = use_kind(i, 0);
        async_scope *scope = async_scope_open(HOUR);
        run_void(pass_gate, &gate);
        tick();
        async_release(async_then(async_done(), NULL, void, note_in_stage, "a"));
        ASYNC_FUTURE(int) promise = async_promise(int);
        ASYNC_FUTURE(int) stage = async_then(async_retain(promise), pool, int, add_one, NULL);
        ASYNC_FUTURE(void) closed = async_scope_close(scope);
        CHECK(!async_is_done(closed));
        gate_open(&gate);
        CHECK_EQ(async_get_timed(closed, NULL, MOMENT), ASYNC_ETIMEOUT);
        CHECK(async_complete(promise, 1));
        async_release(promise);
        CHECK_ENDS(closed, 0);
        CHECK(async_is_done(stage));
        CHECK_GIVES(stage, 2);
        CHECK_EQ(ticks(), 1);
    }
}

TEST(cancelling_a_scope_drops_every_sort_of_member_that_has_not_started)
{
    async_executor *pool = use_one_thread();
    occupy(1);
    ASYNC_FUTURE(int) promise = async_promise(int);
    async_scope *scope = async_scope_open(ASYNC_FOREVER);
    tick();
    async_execute(pool, tick_once, NULL);
    ASYNC_FUTURE(void)
    members[] = {
        async_ignore(consume_async(counted_new(1))),
        async_ignore(twice_then(async_retain(promise))),
        async_ignore(async_then(async_retain(promise), NULL, int, add_one, NULL)),
        tick_after(HOUR),
        tick_every(async_fixed_rate(HOUR, HOUR)),
    };
    CHECK_CANCELS(async_scope_close(scope));
    for (size_t i = 0; i < COUNT(members); i++) {
        CHECK(async_is_done(members[i]));
        CHECK_ENDS(members[i], ASYNC_ECANCELLED);
    }
    CHECK(async_complete(promise, 1));
    async_release(promise);
    gate_open(&gate);
    CHECK_UNCAUGHT(0);
    CHECK_EQ(ticks(), 0);
}

TEST(cancelling_a_scope_ends_a_repeated_call_that_has_run)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        async_executor *pool = use_kind(i, 0);
        async_scope *scope = async_scope_open(ASYNC_FOREVER);
        async_schedule often = async_fixed_delay(async_millis(0), async_millis(1));
        async_release(async_repeat(pool, often, tick_once, NULL));
        ASYNC_FUTURE(void) closed = async_scope_close(scope);
        AWAIT(ticks() >= 3);
        CHECK_CANCELS(closed);
        long runs = ticks();
        watch_a_moment();
        CHECK_EQ(ticks(), runs);
    }
}

static int leave_a_grandchild(void *loan)
{
    run_void(use_loan, loan);
    return 0;
}

TEST(a_scope_cancels_and_awaits_a_grandchild_whose_parent_has_ended)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        use_kind(i, 0);
        struct loan loan = {0};
        async_scope *scope = async_scope_open(ASYNC_FOREVER);
        run_void(leave_a_grandchild, &loan);
        ASYNC_FUTURE(void) closed = async_scope_close(scope);
        gate_await(&gate, 1);
        CHECK_CANCELS(closed);
        CHECK(loan.returned);
    }
}

static void *cancel_when_running(void *future)
{
    gate_await(&gate, 1);
    (void)async_cancel((ASYNC_FUTURE(void))future);
    return NULL;
}

TEST(any_thread_can_cancel_a_scope)
{
    async_scope *scope = async_scope_open(ASYNC_FOREVER);
    run_void(sleep_until_stopped, NULL);
    ASYNC_FUTURE(void) closed = async_scope_close(scope);
    pthread_t thread = spawn(cancel_when_running, closed);
    CHECK_EQ(async_get(closed, NULL), ASYNC_ECANCELLED);
    pthread_join(thread, NULL);
    async_release(closed);
    CHECK_EQ(ticks(), 1);
}

TEST(a_cancel_reaches_an_inner_scope_but_not_an_outer_one)
{
    use_many_threads();
    async_scope *outer = async_scope_open(ASYNC_FOREVER);
    ASYNC_FUTURE(int) sibling = sleeper();
    async_scope *inner = async_scope_open(ASYNC_FOREVER);
    async_release(sleeper());
    CHECK_CANCELS(async_scope_close(inner));
    CHECK(!async_cancel_requested());
    CHECK_EQ(async_get_timed(sibling, NULL, MOMENT), ASYNC_ETIMEOUT);
    inner = async_scope_open(ASYNC_FOREVER);
    async_release(sleeper());
    ASYNC_FUTURE(void) second = async_scope_close(inner);
    CHECK_CANCELS(async_scope_close(outer));
    CHECK_EQ(ticks(), 3);
    CHECK_ENDS(second, ASYNC_ECANCELLED);
    async_release(sibling);
}

TEST(the_deadline_of_a_scope_stops_its_members)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        use_kind(i, 0);
        async_scope *scope = async_scope_open(MOMENT);
        run_void(sleep_until_stopped, NULL);
        async_release(tick_after(HOUR));
        CHECK_ENDS(async_scope_close(scope), ASYNC_ETIMEOUT);
        CHECK_EQ(ticks(), gate_arrivals(&gate));
    }
}

TEST(the_earlier_deadline_of_two_scopes_wins)
{
    for (int outer_first = 0; outer_first < 2; outer_first++) {
        async_scope *outer = async_scope_open(outer_first ? MOMENT : HOUR);
        async_scope *inner = async_scope_open(outer_first ? HOUR : MOMENT);
        CHECK(async_time_left().ns <= MOMENT.ns);
        async_release(tick_after(HOUR));
        CHECK_ENDS(async_scope_close(inner), ASYNC_ETIMEOUT);
        CHECK_ENDS(async_scope_close(outer), outer_first ? ASYNC_ETIMEOUT : 0);
    }
}

TEST(a_call_made_in_a_scope_that_is_out_of_time_never_starts)
{
    async_scope *scope = async_scope_open(async_millis(0));
    CHECK(async_cancel_requested());
    tick();
    CHECK_ENDS(consume_async(counted_new(1)), ASYNC_ECANCELLED);
    CHECK_ENDS(async_scope_close(scope), ASYNC_ETIMEOUT);
    CHECK(!async_cancel_requested());
    CHECK_UNCAUGHT(0);
    CHECK_EQ(ticks(), 0);
}

TEST(an_unread_failure_cancels_the_scope_and_is_its_cause)
{
    for (int with_future = 0; with_future < 2; with_future++, reset()) {
        use_many_threads();
        async_scope *scope = async_scope_open(ASYNC_FOREVER);
        async_release(sleeper());
        if (with_future)
            async_release(twice_then(fail_with_async(EIO, "nobody is looking")));
        else
            fail_unseen(EIO);
        CHECK_ENDS(async_scope_close(scope), EIO);
        CHECK_CONTAINS(async_last_error(), "nobody is looking");
        CHECK_EQ(ticks(), 1);
        CHECK_UNCAUGHT(0);
    }
}

TEST(a_failure_that_is_read_leaves_the_scope_alone)
{
    async_scope *scope = async_scope_open(ASYNC_FOREVER);
    CHECK_ENDS(fail_with_async(EIO, "seen"), EIO);
    CHECK_GIVES(twice_async(1), 2);
    CHECK_ENDS(async_scope_close(scope), 0);
}

TEST(a_failure_that_first_success_passes_over_leaves_the_scope_alone)
{
    async_scope *scope = async_scope_open(ASYNC_FOREVER);
    ASYNC_FUTURE(int) mirrors[] = {fail_with_async(EIO, "down"), NULL};
    AWAIT(async_is_done(mirrors[0]));
    mirrors[1] = twice_async(1);
    CHECK_GIVES(async_first_success(mirrors, 2), 2);
    CHECK_ENDS(async_scope_close(scope), 0);
    (void)drain_uncaught();
}

TEST(a_call_made_while_a_scope_is_suspended_is_no_member)
{
    use_many_threads();
    async_scope *scope = async_scope_open(ASYNC_FOREVER);
    async_scope *suspended = async_scope_suspend();
    ASYNC_FUTURE(int) outsider = sleeper();
    async_scope_resume(suspended);
    async_release(sleeper());
    CHECK_CANCELS(async_scope_close(scope));
    CHECK_EQ(async_get_timed(outsider, NULL, MOMENT), ASYNC_ETIMEOUT);
    CHECK_EQ(ticks(), 1);
    CHECK_EQ(cancel_and_take(async_ignore(outsider)), 0);
}

static int clean_up_after_a_cancel(void *unused)
{
    (void)sleep_until_stopped(unused);
    async_scope *suspended = async_scope_suspend();
    async_scope *scope = async_scope_open(HOUR);
    note('a');
    int code = async_take(async_scope_close(scope), NULL);
    async_scope_resume(suspended);
    return code;
}

TEST(a_cancelled_body_can_clean_up_in_a_scope_of_its_own)
{
    async_scope *scope = async_scope_open(ASYNC_FOREVER);
    ASYNC_FUTURE(int) call = run_async(clean_up_after_a_cancel, NULL);
    gate_await(&gate, 1);
    CHECK_CANCELS(async_scope_close(scope));
    CHECK_GIVES(call, 0);
    CHECK_TEXT(notes(), "a");
}

static int leave_a_scope_open(void *unused)
{
    (void)unused;
    async_scope *scope = async_scope_open(HOUR);
    tick();
    return scope != NULL;
}

static int has_no_deadline(void *unused)
{
    (void)unused;
    return async_time_left().ns == ASYNC_FOREVER.ns;
}

TEST(a_scope_that_a_body_leaves_open_is_closed_when_it_returns)
{
    use_one_thread();
    async_scope *scope = async_scope_open(ASYNC_FOREVER);
    CHECK_GIVES(run_async(leave_a_scope_open, NULL), true);
    CHECK_ENDS(async_scope_close(scope), 0);
    CHECK_EQ(ticks(), 1);
    CHECK_GIVES(run_async(has_no_deadline, NULL), true);
}

static int close_scope(void *scope)
{
    return async_take(async_scope_close(scope), NULL);
}

TEST(closing_any_scope_but_the_innermost_closes_nothing)
{
    CHECK_EQ(close_scope(NULL), ASYNC_EINVAL);
    async_scope *outer = async_scope_open(ASYNC_FOREVER);
    async_scope *inner = async_scope_open(ASYNC_FOREVER);
    CHECK_EQ(close_scope(outer), ASYNC_EINVAL);
    CHECK_GIVES(run_async(close_scope, inner), ASYNC_EINVAL);
    CHECK_EQ(close_scope(inner), 0);
    CHECK_EQ(close_scope(outer), 0);
}

static void check_dump(const char *part, bool expected)
{
    char text[8192] = "";
    FILE *stream = fmemopen(text, sizeof text - 1, "w");
    CU_ASSERT_PTR_NOT_NULL_FATAL(stream);
    CHECK_EQ(async_dump(stream), 0);
    (void)fclose(stream);
    check(!!strstr(text, part) == expected, __FILE__, __LINE__, "\"%s\" in %s", part, text);
}

TEST(the_dump_shows_a_scope_until_it_has_ended)
{
    async_scope *scope = async_scope_open(HOUR);
    async_release(tick_after(HOUR));
    async_release(tick_after(HOUR));
    check_dump("scope opened by a thread", true);
    check_dump("open, 2 pending", true);
    check_dump("ms left", true);
    ASYNC_FUTURE(void) closed = async_scope_close(scope);
    check_dump("closed, 2 pending", true);
    CHECK_CANCELS(closed);
    check_dump("scope opened", false);
}

TEST(a_scope_holds_very_many_members)
{
    enum {
        MEMBERS = SCALED(50000)
    };
    async_scope *scope = async_scope_open(HOUR);
    for (size_t i = 0; i < MEMBERS; i++)
        tick();
    CHECK_EQ(close_scope(scope), 0);
    CHECK_EQ(ticks(), MEMBERS);

    use(pool_of(1, 1, MEMBERS, ASYNC_POLICY_BLOCK));
    occupy(1);
    scope = async_scope_open(HOUR);
    for (size_t i = 0; i < MEMBERS; i++)
        async_release(consume_async(counted_new(1)));
    CHECK_CANCELS(async_scope_close(scope));
    CHECK_EQ(counted_alive(), 0);
    CHECK_EQ(ticks(), MEMBERS);
}
