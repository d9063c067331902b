/*
 * Promise 6: a body that waits for a promise or a countdown lends its place to the calls that it
 * started, directly or not, because one of them may be what settles it.
 */
#include "routes.h"

/* Each of these jobs is given a reference to the future, and releases it or passes it on. */

static int count_down(void *context)
{
    ASYNC_FUTURE(void) countdown = context;
    async_count_down(countdown);
    async_release(countdown);
    return 0;
}

static int complete(void *context)
{
    ASYNC_FUTURE(void) promise = context;
    (void)async_complete_void(promise);
    async_release(promise);
    return 0;
}

static int leave_a_child(void *countdown)
{
    run_void(count_down, countdown);
    return 0;
}

static int leave_a_grandchild(void *countdown)
{
    run_void(leave_a_child, countdown);
    return 0;
}

static int leave_a_child_elsewhere(void *countdown)
{
    async_release(on_back_async(leave_a_child, countdown));
    return 0;
}

static int leave_a_delayed_child_elsewhere(void *countdown)
{
    async_release(on_back_after(async_millis(1), leave_a_child, countdown));
    return 0;
}

static void count_down_in_callback(void *countdown)
{
    (void)count_down(countdown);
}

static int leave_a_callback(void *countdown)
{
    async_execute(NULL, count_down_in_callback, countdown);
    return 0;
}

static void count_down_in_stage(int *result, const int *value, void *countdown)
{
    (void)value;
    *result = count_down(countdown);
}

static int leave_an_inline_stage(void *countdown)
{
    async_release(async_then(twice_async(1), NULL, int, count_down_in_stage, countdown));
    return 0;
}

static int wait_for_three_descendants(void *way)
{
    job *leave = *(job **)way;
    ASYNC_FUTURE(void) countdown = async_countdown(3);
    for (int i = 0; i < 3; i++)
        (void)leave(async_retain(countdown));
    return async_take(countdown, NULL);
}

TEST(promise6_descendants_that_nobody_awaits_get_run_for_a_countdown)
{
    job *ways[] = {leave_a_child,    leave_a_grandchild,    leave_a_child_elsewhere,
                   leave_a_callback, leave_an_inline_stage, leave_a_delayed_child_elsewhere};
    for (size_t i = 0; i < KINDS * COUNT(ways); i++, reset()) {
        if (!use_kind(i / COUNT(ways), BUT_SINGLE))
            continue;
        label("%s, way %zu", kind_at(i / COUNT(ways)).name, i % COUNT(ways));
        occupy(1);
        CHECK_GIVES(run_async(wait_for_three_descendants, &ways[i % COUNT(ways)]), 0);
    }
}

struct parents {
    struct route route;
    struct latch all_running;
};

static int wait_for_a_childs_promise(void *context)
{
    struct parents *parents = context;
    latch_meet(&parents->all_running);
    ASYNC_FUTURE(void) promise = async_promise(void);
    async_release(parents->route.make(complete, async_retain(promise)));
    return async_take(promise, NULL);
}

TEST(promise6_children_get_run_by_every_route_when_every_worker_waits_for_a_promise)
{
    for (size_t i = 0; i < (size_t)KINDS * ROUTES; i++, reset()) {
        if (!use_kind_and_route(i, BUT_SINGLE))
            continue;
        struct parents parents = {route_at(i % ROUTES), LATCH(2)};
        ASYNC_FUTURE(int) first = run_async(wait_for_a_childs_promise, &parents);
        CHECK_GIVES(run_async(wait_for_a_childs_promise, &parents), 0);
        CHECK_GIVES(first, 0);
    }
}

static ASYNC_FUTURE(void) settled_by_a_child(void)
{
    ASYNC_FUTURE(void) promise = async_promise(void);
    run_void(complete, async_retain(promise));
    return promise;
}

static int wait_with_a_limit(void *unused)
{
    (void)unused;
    ASYNC_FUTURE(void) promise = settled_by_a_child();
    int error = async_get_timed(promise, NULL, HOUR);
    async_release(promise);
    return error;
}

static int wait_through_a_timeout(void *unused)
{
    (void)unused;
    return async_take(async_timeout(settled_by_a_child(), HOUR), NULL);
}

static int wait_through_a_stage(void *unused)
{
    (void)unused;
    return async_take(tick_then_run(settled_by_a_child()), NULL);
}

static int wait_through_all(void *unused)
{
    (void)unused;
    ASYNC_FUTURE(void) inputs[] = {settled_by_a_child(), tick_async(), settled_by_a_child()};
    return async_take(async_all(inputs, 3), NULL);
}

static int wait_through_any(void *unused)
{
    (void)unused;
    ASYNC_FUTURE(void) inputs[] = {settled_by_a_child(), settled_by_a_child()};
    return async_take(async_any(inputs, 2), NULL);
}

TEST(promise6_children_get_run_however_their_parent_waits_for_the_promise)
{
    job *waits[] = {wait_with_a_limit, wait_through_a_timeout, wait_through_a_stage,
                    wait_through_all, wait_through_any};
    for (size_t i = 0; i < KINDS * COUNT(waits); i++, reset()) {
        if (!use_kind(i / COUNT(waits), BUT_SINGLE))
            continue;
        label("%s, wait %zu", kind_at(i / COUNT(waits)).name, i % COUNT(waits));
        occupy(1);
        CHECK_GIVES(run_async(waits[i % COUNT(waits)], NULL), 0);
    }
}

static int note_letters_and_wait(void *unused)
{
    (void)unused;
    for (int letter = 'a'; letter <= 'h'; letter++)
        note((char)letter);
    int error = async_take(settled_by_a_child(), NULL);
    note_direct('.');
    return error;
}

TEST(promise6_children_borrow_their_parents_place_oldest_first)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        if (!use_kind(i, BUT_SINGLE | BUT_FORK_JOIN))
            continue;
        occupy(1);
        int64_t began = now_ns();
        CHECK_GIVES(run_async(note_letters_and_wait, NULL), 0);
        /* A child that has had the place for a second can be overtaken. */
        if (!took_a_second(began))
            CHECK_TEXT(notes(), "abcdefgh.");
    }
}

enum {
    MOST_SIBLINGS = 20
};

/* Each sibling waits for `barrier`, which settles only when all have started. */
struct siblings {
    size_t count;
    bool by_countdown; /* whether the parent waits for `done`, and not for the siblings' futures */
    ASYNC_FUTURE(void) barrier;
    ASYNC_FUTURE(void) done;
};

static int meet_siblings(void *context)
{
    struct siblings *siblings = context;
    async_count_down(siblings->barrier);
    int error = async_get(siblings->barrier, NULL);
    if (!error)
        tick_direct();
    async_count_down(siblings->done);
    return error;
}

static int raise_siblings(void *context)
{
    struct siblings *siblings = context;
    ASYNC_FUTURE(int) calls[MOST_SIBLINGS];
    for (size_t i = 0; i < siblings->count; i++)
        calls[i] = run_async(meet_siblings, siblings);
    ASYNC_FUTURE(void) all = async_all(calls, siblings->count);
    int error = async_get(siblings->by_countdown ? siblings->done : all, NULL);
    async_release(all);
    return error;
}

static void check_siblings(size_t count, bool by_countdown)
{
    struct siblings siblings = {count, by_countdown, async_countdown(count),
                                async_countdown(count)};
    CHECK_GIVES(run_async(raise_siblings, &siblings), 0);
    CHECK_EQ(ticks(), count);
    gate_open(&gate);
    async_shutdown();
    async_release(siblings.barrier);
    async_release(siblings.done);
}

TEST(promise6_a_child_that_waits_for_its_siblings_promise_lets_that_sibling_run)
{
    for (size_t i = 0; i < (size_t)KINDS * 2; i++, reset()) {
        if (!use_kind(i / 2, BUT_SINGLE | BUT_FORK_JOIN))
            continue;
        occupy(1);
        check_siblings(2, i % 2);
    }
}

TEST(promise6_twenty_siblings_meet_at_a_barrier_on_one_thread)
{
    for (int by_countdown = 0; by_countdown <= 1; by_countdown++, reset()) {
        use_one_thread();
        check_siblings(MOST_SIBLINGS, by_countdown);
    }
}
