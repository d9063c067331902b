/* Promise 6 does not lift a pool's limit: a waiter lends one place, and only to its own work. */
#include "fixture.h"

/* Where there is no queue the call blocks its maker, so another executor's thread makes it. */
static void tick_from_outside(async_executor *pool)
{
    if (async_executor_config(pool).queue_capacity > 0)
        tick();
    else
        async_release(on_back_async(call_tick, NULL));
}

/* Each of these waits causes one arrival at the gate, and ends when `promise` or the gate does. */

static int wait_for_a_held_child(void *promise)
{
    (void)promise;
    return outcome(hold_async(0));
}

static int wait_for_a_held_call_elsewhere(void *promise)
{
    (void)promise;
    return outcome(on_back_async(pass_gate, &gate));
}

static int arrive(void *unused)
{
    (void)unused;
    gate_arrive(&gate);
    return 0;
}

static int wait_for_a_promise_after_a_child(void *promise)
{
    run_void(arrive, NULL);
    return async_get((ASYNC_FUTURE(int))promise, NULL);
}

static int wait_for_a_child_that_waits(void *promise)
{
    return outcome(run_async(take_future, async_retain((ASYNC_FUTURE(int))promise)));
}

struct cue {
    job *wait;
    ASYNC_FUTURE(int) promise;
    struct latch started, go;
};

static int wait_on_cue(void *context)
{
    struct cue *cue = context;
    latch_count_down(&cue->started);
    latch_wait(&cue->go);
    return cue->wait(cue->promise);
}

TEST(promise6_a_call_from_outside_does_not_start_because_a_body_waits)
{
    job *waits[] = {wait_for_a_held_child, wait_for_a_held_call_elsewhere,
                    wait_for_a_promise_after_a_child, wait_for_a_child_that_waits};
    for (size_t i = 0; i < KINDS * COUNT(waits); i++, reset()) {
        async_executor *pool = use_kind(i / COUNT(waits), BUT_SINGLE);
        if (!pool)
            continue;
        label("%s, wait %zu", kind_at(i / COUNT(waits)).name, i % COUNT(waits));
        occupy(1);
        struct cue cue = {waits[i % COUNT(waits)], async_promise(int), LATCH(1), LATCH(1)};
        ASYNC_FUTURE(int) waiter = run_async(wait_on_cue, &cue);
        latch_wait(&cue.started);
        tick_from_outside(pool);
        latch_count_down(&cue.go);
        gate_await(&gate, 2);
        tick_from_outside(pool);
        watch_a_moment();
        CHECK_EQ(ticks(), 0);
        gate_open(&gate);
        CHECK(async_complete(cue.promise, 0));
        CHECK_GIVES(waiter, 0);
        AWAIT(ticks() == 2);
        async_release(cue.promise);
    }
}

static int give_up_on_a_running_child(void *unused)
{
    (void)unused;
    size_t held = gate_arrivals(&gate);
    ASYNC_FUTURE(int) child = hold_async(0);
    int error = 0;
    do
        error = async_get_timed(child, NULL, async_millis(2));
    while (gate_arrivals(&gate) == held);
    async_release(child);
    return error;
}

TEST(promise6_a_borrower_keeps_the_place_of_a_waiter_that_has_timed_out_and_returned)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        async_executor *pool = use_kind(i, BUT_SINGLE | BUT_FORK_JOIN);
        if (!pool)
            continue;
        occupy(1);
        CHECK_GIVES(run_async(give_up_on_a_running_child, NULL), ASYNC_ETIMEOUT);
        tick_from_outside(pool);
        watch_a_moment();
        CHECK_EQ(ticks(), 0);
        gate_open(&gate);
        AWAIT(ticks() == 1);
    }
}

/* These count the bodies that are between enter() and leave(). */
static atomic_uint inside, most_inside;

static void enter(void)
{
    unsigned now = ++inside, most = most_inside;
    while (now > most && !atomic_compare_exchange_weak(&most_inside, &most, now))
        continue;
}

static void leave(void)
{
    inside--;
}

static void check_at_most(unsigned limit)
{
    unsigned most = atomic_exchange(&most_inside, 0);
    check(most >= 1 && most <= limit, __FILE__, __LINE__, "%u ran at once", most);
}

/* A child that its parent may not need has the parent's place to itself for only a second. */
static void check_children_within(unsigned places, int64_t began)
{
    check_at_most(took_a_second(began) ? 2 * places : places);
}

enum {
    CHILDREN = 8
};

static int child(void *context)
{
    ASYNC_FUTURE(void) countdown = context;
    enter();
    gate_pass(&gate);
    sleep_micros(200);
    leave();
    async_count_down(countdown);
    async_release(countdown);
    return 0;
}

enum way {
    BY_ALL,
    BY_POLLING,
    BY_AS_COMPLETED,
    BY_COUNTDOWN,
    WAYS
};

static int await_children(void *context)
{
    enum way way = *(enum way *)context;
    ASYNC_FUTURE(void) countdown = async_countdown(CHILDREN);
    ASYNC_FUTURE(int) calls[CHILDREN];
    for (size_t i = 0; i < CHILDREN; i++)
        calls[i] = run_async(child, async_retain(countdown));
    int error = way == BY_COUNTDOWN ? async_get(countdown, NULL) : 0;
    async_release(countdown);
    if (way == BY_ALL)
        return async_take(async_all(calls, CHILDREN), NULL);
    if (way == BY_AS_COMPLETED)
        async_as_completed(calls, CHILDREN);
    for (size_t i = 0; i < CHILDREN; i++) {
        while (way == BY_POLLING &&
               async_get_timed(calls[i], NULL, async_millis(1)) == ASYNC_ETIMEOUT)
            continue;
        error |= outcome(calls[i]);
    }
    return error;
}

TEST(promise6_awaited_children_never_outnumber_the_pools_maximum)
{
    for (size_t i = 0; i < (size_t)KINDS * WAYS; i++, reset()) {
        if (!use_kind(i / WAYS, BUT_SINGLE))
            continue;
        enum way way = (enum way)(i % WAYS);
        label("%s, way %zu", kind_at(i / WAYS).name, i % WAYS);
        int64_t began = now_ns();
        ASYNC_FUTURE(int) parent = run_async(await_children, &way);
        /* A parent that polls the child on the other thread has no reason to lend its place. */
        gate_await(&gate, way == BY_POLLING ? 1 : 2);
        watch_a_moment();
        gate_open(&gate);
        CHECK_GIVES(parent, 0);
        check_children_within(2, began);
    }
}

TEST(promise6_the_children_of_many_parents_never_outnumber_the_pools_maximum)
{
    enum way ways[] = {BY_ALL, BY_POLLING, BY_AS_COMPLETED, BY_COUNTDOWN};
    ASYNC_FUTURE(int) parents[40];
    use(pool_of(3, 3, 1000, ASYNC_POLICY_BLOCK));
    gate_open(&gate);
    int64_t began = now_ns();
    for (size_t i = 0; i < COUNT(parents); i++)
        parents[i] = run_async(await_children, &ways[i % WAYS]);
    for (size_t i = 0; i < COUNT(parents); i++)
        CHECK_GIVES(parents[i], 0);
    check_children_within(3, began);
}

static int complete_after_a_nap(void *context)
{
    ASYNC_FUTURE(int) promise = context;
    sleep_micros(200);
    (void)async_complete(promise, 42);
    async_release(promise);
    return 42;
}

/* Waits for "back" in three ways: for a promise that it settles, by a timeout, and directly. */
static int call_down(void *unused)
{
    enter();
    ASYNC_FUTURE(int) promise = async_promise(int);
    async_release(on_back_async(complete_after_a_nap, async_retain(promise)));
    int total = outcome(promise);
    total += outcome(async_timeout(on_back_async(answer, unused), HOUR));
    total += outcome(on_back_async(answer, unused));
    leave();
    return total;
}

TEST(promise6_no_kind_exceeds_its_maximum_by_waiting_on_another_pool)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        start("[back]\ntype=fixed\npool-size=1\nqueue-capacity=1\n");
        struct async_config config = kind_at(i).config;
        async_executor *pool = use_kind(i, 0);
        ASYNC_FUTURE(int) calls[20];
        for (size_t n = 0; n < COUNT(calls); n++)
            calls[n] = run_async(call_down, NULL);
        for (size_t n = 0; n < COUNT(calls); n++)
            CHECK_GIVES(calls[n], 3 * 42);
        check_at_most(config.max_pool_size);
        /* A thread of thread-per-task may still be ending when the next one starts. */
        if (config.type != ASYNC_TYPE_THREAD_PER_TASK)
            CHECK(async_executor_stats(pool).largest_threads <= config.max_pool_size);
        CHECK_EQ(stats_of("back").largest_threads, 1);
    }
}
