/*
 * Promise 6 when a borrowed call does not do the waiter any good: it never ends, it waits in turn,
 * or the waiter stops waiting for it. The waiter must still get on, and the pool must stay near its
 * size.
 */
#include "fixture.h"

enum {
    ATTEMPTS = 200,
    FAR_FEWER = ATTEMPTS / 5
};

static int count_down(void *context)
{
    ASYNC_FUTURE(void) countdown = context;
    async_count_down(countdown);
    async_release(countdown);
    return 0;
}

static int wait_for_a_childs_countdown(void)
{
    ASYNC_FUTURE(void) countdown = async_countdown(1);
    run_void(count_down, async_retain(countdown));
    return async_take(countdown, NULL);
}

static int race_a_held_call(void *unused)
{
    ASYNC_FUTURE(int) calls[2];
    calls[0] = hold_async(1);
    calls[1] = run_async(answer, unused);
    return outcome(async_any(calls, 2)) - 42;
}

static int give_up_on_a_held_call(void *unused)
{
    (void)unused;
    ASYNC_FUTURE(int) held = hold_async(0);
    while (!gate_arrivals(&gate))
        (void)async_get_timed(held, NULL, async_millis(1));
    async_release(held);
    return wait_for_a_childs_countdown();
}

static int start_a_background_call(void *unused)
{
    (void)unused;
    async_release(hold_async(0));
    return wait_for_a_childs_countdown();
}

TEST(promise6_a_borrower_that_never_ends_does_not_keep_the_place_from_a_needed_call)
{
    job *bodies[] = {race_a_held_call, give_up_on_a_held_call, start_a_background_call};
    for (size_t i = 0; i < COUNT(bodies); i++, reset()) {
        label("body %zu", i);
        use_one_thread();
        CHECK_GIVES(run_async(bodies[i], NULL), 0);
    }
}

/* The first call has been given a thread by now, but that thread may have yet to run. */
static int count_started(void)
{
    gate_await(&gate, 1);
    return (int)gate_arrivals(&gate);
}

static int retry_a_held_call(void *unused)
{
    (void)unused;
    for (int i = 0; i < ATTEMPTS; i++) {
        ASYNC_FUTURE(int) held = hold_async(0);
        (void)async_get_timed(held, NULL, async_millis(1));
        async_release(held);
    }
    return count_started();
}

static int await_children_that_await(void *context)
{
    ASYNC_FUTURE(int) promise = context;
    ASYNC_FUTURE(int) children[ATTEMPTS];
    for (int i = 0; i < ATTEMPTS; i++)
        children[i] = run_async(take_future, async_retain(promise));
    ASYNC_FUTURE(void) all = async_all(children, ATTEMPTS);
    CHECK_EQ(async_get_timed(all, NULL, async_millis(1000)), ASYNC_ETIMEOUT);
    async_release(all);
    return count_started();
}

TEST(promise6_calls_that_are_abandoned_or_await_an_outside_promise_start_only_slowly)
{
    job *bodies[] = {retry_a_held_call, await_children_that_await};
    for (size_t i = 0; i < COUNT(bodies); i++, reset()) {
        label("body %zu", i);
        use(pool_of(1, 1, 1000, ASYNC_POLICY_BLOCK));
        ASYNC_FUTURE(int) promise = async_promise(int);
        int started = outcome(run_async(bodies[i], promise));
        check(started > 0 && started < FAR_FEWER, __FILE__, __LINE__, "%d started", started);
        CHECK(async_complete(promise, 0));
        async_release(promise);
    }
}

/* Each page starts two more, waits briefly for a promise, and then works until the gate opens. */
static struct {
    ASYNC_FUTURE(int) promise;
    atomic_bool over;
    atomic_int pages;
} crawl;

static int visit_page(void *unused)
{
    for (int i = 0; i < 2 && !crawl.over && ++crawl.pages < 20 * ATTEMPTS; i++)
        run_void(visit_page, unused);
    if (!crawl.over)
        (void)async_get_timed(crawl.promise, NULL, async_micros(500));
    return pass_gate(&gate);
}

TEST(promise6_a_crawl_whose_pages_wait_briefly_does_not_start_them_all)
{
    use(pool_of(2, 2, ASYNC_UNBOUNDED, ASYNC_POLICY_BLOCK));
    crawl.promise = async_promise(int);
    run_void(visit_page, NULL);
    gate_await(&gate, 2);
    for (size_t before = 0; before != gate_arrivals(&gate); watch_a_moment())
        before = gate_arrivals(&gate);
    size_t started = gate_arrivals(&gate);
    check(started < 5 * (size_t)ATTEMPTS, __FILE__, __LINE__, "%zu started", started);
    crawl.over = true;
    gate_open(&gate);
    async_shutdown();
    CHECK(async_complete(crawl.promise, 0));
    async_release(crawl.promise);
}

static int meet_at_countdown(void *context)
{
    ASYNC_FUTURE(void) countdown = context;
    async_count_down(countdown);
    return async_take(countdown, NULL);
}

static int poll_for_children_that_meet(void *unused)
{
    (void)unused;
    ASYNC_FUTURE(void) countdown = async_countdown(3);
    for (int i = 0; i < 3; i++)
        run_void(meet_at_countdown, async_retain(countdown));
    int error;
    do
        error = async_get_timed(countdown, NULL, async_micros(300));
    while (error == ASYNC_ETIMEOUT);
    async_release(countdown);
    return error;
}

TEST(promise6_many_short_waits_lend_as_one_long_wait_does)
{
    use_one_thread();
    CHECK_GIVES(run_async(poll_for_children_that_meet, NULL), 0);
}

struct overtaking {
    struct latch queued;
    ASYNC_FUTURE(int) brief;
    ASYNC_FUTURE(int) ready;
    ASYNC_FUTURE(int) child;
};

static int start_a_child_and_wait(void *context)
{
    struct overtaking *scene = context;
    latch_wait(&scene->queued);
    scene->child = run_async(take_future, async_retain(scene->ready));
    return async_get(scene->brief, NULL);
}

static int make_ready(void *context)
{
    return !async_complete(((struct overtaking *)context)->ready, 42);
}

TEST(promise6_a_child_that_was_started_early_does_not_block_the_older_call_that_it_needs)
{
    use_one_thread();
    struct overtaking scene = {LATCH(1), async_promise(int), async_promise(int), NULL};
    ASYNC_FUTURE(int) parent = run_async(start_a_child_and_wait, &scene);
    ASYNC_FUTURE(int) older = run_async(make_ready, &scene);
    latch_count_down(&scene.queued);
    gate_await(&gate, 1);
    CHECK(async_complete(scene.brief, 0));
    CHECK_GIVES(parent, 0);
    CHECK_GIVES(scene.child, 42);
    CHECK_GIVES(older, 0);
    async_release(scene.brief);
    async_release(scene.ready);
}

static int descend_elsewhere(void *context)
{
    int *levels = context;
    return outcome(--*levels ? on_back_async(descend_elsewhere, levels) : run_async(answer, NULL));
}

TEST(promise6_a_call_at_the_end_of_a_long_chain_on_another_pool_gets_run)
{
    use_one_thread();
    int levels = 150;
    CHECK_GIVES(run_async(descend_elsewhere, &levels), 42);
}

static void await_a_call_in_hook(void *hooks)
{
    if (++*(atomic_int *)hooks < ATTEMPTS)
        CHECK_GIVES(twice_async(1), 2);
}

TEST(promise6_a_start_hook_that_awaits_a_call_does_not_start_threads_without_end)
{
    static atomic_int hooks;
    struct async_config config = pool_of(1, 1, 10, ASYNC_POLICY_BLOCK);
    config.on_thread_start = await_a_call_in_hook;
    config.context = &hooks;
    use(config);
    CHECK_GIVES(twice_async(2), 4);
    CHECK_EQ(hooks, 1);
}
