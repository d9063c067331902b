/*
 * Promise 6: a waiting body lends its place to the queued calls that it awaits. Most of these tests
 * hold the pool's other thread at the gate, where the runtime cannot see that it is blocked.
 */
#include "routes.h"

#include <stdio.h>

struct wait {
    struct route route;
    async_duration limit;
};

static int wait_by_route(void *context)
{
    struct wait *wait = context;
    ASYNC_FUTURE(int) future = wait->route.make(answer, NULL);
    int value = 0;
    int error = async_get_timed(future, &value, wait->limit);
    async_release(future);
    return error ? error : value;
}

static void check_own_calls(async_duration limit)
{
    for (size_t i = 0; i < (size_t)KINDS * ROUTES; i++, reset()) {
        if (!use_kind_and_route(i, BUT_SINGLE))
            continue;
        occupy(1);
        struct wait wait = {route_at(i % ROUTES), limit};
        CHECK_GIVES(run_async(wait_by_route, &wait), 42);
    }
}

TEST(promise6_awaited_calls_get_run_beside_a_held_worker)
{
    check_own_calls(ASYNC_FOREVER);
}

TEST(promise6_awaited_calls_get_run_for_a_timed_wait_beside_a_held_worker)
{
    check_own_calls(HOUR);
}

struct handover {
    ASYNC_FUTURE(int) future;
    struct latch started, ready;
};

static int wait_for_handover(void *context)
{
    struct handover *handover = context;
    latch_count_down(&handover->started);
    latch_wait(&handover->ready);
    return outcome(handover->future);
}

TEST(promise6_awaited_calls_that_an_outside_thread_made_get_run)
{
    for (size_t i = 0; i < (size_t)KINDS * ROUTES; i++, reset()) {
        if (kind_at(i / ROUTES).config.queue_capacity == 0 || !use_kind_and_route(i, BUT_SINGLE))
            continue;
        occupy(1);
        struct handover handover = {NULL, LATCH(1), LATCH(1)};
        ASYNC_FUTURE(int) waiter = run_async(wait_for_handover, &handover);
        latch_wait(&handover.started);
        handover.future = route_at(i % ROUTES).make(answer, NULL);
        latch_count_down(&handover.ready);
        CHECK_GIVES(waiter, 42);
    }
}

TEST(promise6_an_awaited_stage_that_is_queued_after_the_wait_began_gets_run)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        if (!use_kind(i, BUT_SINGLE))
            continue;
        occupy(1);
        ASYNC_FUTURE(int) promise = async_promise(int);
        ASYNC_FUTURE(int) waiter = run_async(take_future, twice_then(async_retain(promise)));
        gate_await(&gate, 2);
        CHECK_EQ(async_get_timed(waiter, NULL, MOMENT), ASYNC_ETIMEOUT);
        CHECK(async_complete(promise, 21));
        async_release(promise);
        CHECK_GIVES(waiter, 42);
    }
}

static int stay_held(void *unused)
{
    (void)unused;
    return hold_direct(0);
}

/* The held call borrows nothing, or the race would wait for it. */
static int race_a_held_call(void *unused)
{
    ASYNC_FUTURE(int) inputs[] = {on_back_async(stay_held, NULL), run_async(answer, unused)};
    return outcome(async_any(inputs, 2));
}

TEST(promise6_a_race_with_a_call_that_is_running_elsewhere_gets_its_queued_call_run)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        if (!use_kind(i, BUT_SINGLE))
            continue;
        occupy(1);
        CHECK_GIVES(run_async(race_a_held_call, NULL), 42);
    }
}

static int give_up_on_a_call_and_wait_for_another(void *unused)
{
    size_t held = gate_arrivals(&gate);
    ASYNC_FUTURE(int) stuck = hold_async(0);
    while (gate_arrivals(&gate) == held)
        (void)async_get_timed(stuck, NULL, async_millis(2));
    async_release(stuck);
    return wait_for_default(unused);
}

TEST(promise6_a_place_is_lent_again_when_its_borrower_is_no_longer_awaited)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        if (!use_kind(i, BUT_SINGLE | BUT_FORK_JOIN))
            continue;
        occupy(1);
        CHECK_GIVES(run_async(give_up_on_a_call_and_wait_for_another, NULL), 42);
    }
}

struct crossing {
    async_executor *other;
    struct latch *all_running;
};

static void wait_for_the_other_pool(int *result, void *context)
{
    struct crossing *crossing = context;
    latch_meet(crossing->all_running);
    *result = outcome(async_submit(crossing->other, int, give_answer, NULL));
}

/* Each of the two threads of each pool is either held or waits for a call in the other pool. */
static void check_crossing(struct kind kind, size_t held)
{
    label("%s, %zu held", kind.name, held);
    async_executor *pools[] = {create("left", kind.config), create("right", kind.config)};
    for (size_t i = 0; i < 2 * held; i++)
        async_execute(pools[i % 2], hold_worker, NULL);
    gate_await(&gate, 2 * held);
    size_t count = 2 * (2 - held);
    struct latch all_running = LATCH(count);
    struct crossing crossings[] = {{pools[1], &all_running}, {pools[0], &all_running}};
    ASYNC_FUTURE(int) waiters[4];
    for (size_t i = 0; i < count; i++)
        waiters[i] = async_submit(pools[i % 2], int, wait_for_the_other_pool, &crossings[i % 2]);
    for (size_t i = 0; i < count; i++)
        CHECK_GIVES(waiters[i], 42);
}

TEST(promise6_two_pools_that_wait_for_calls_queued_in_each_other_finish)
{
    for (size_t i = 0; i < (size_t)KINDS * 2; i++, reset())
        if (kind_at(i / 2).config.type != ASYNC_TYPE_SINGLE)
            check_crossing(kind_at(i / 2), i % 2);
}

TEST(promise6_a_backlog_of_requests_that_each_wait_for_a_call_finishes)
{
    enum {
        REQUESTS = SCALED(3000)
    };
    static struct wait waits[ROUTES];
    static ASYNC_FUTURE(int) requests[REQUESTS];
    for (size_t i = 0; i < ROUTES; i++)
        waits[i] = (struct wait){route_at(i), HOUR};
    occupy(1);
    for (size_t i = 0; i < REQUESTS; i++)
        requests[i] = run_async(wait_by_route, &waits[i % ROUTES]);
    size_t wrong = 0;
    for (size_t i = 0; i < REQUESTS; i++)
        wrong += outcome(requests[i]) != 42;
    CHECK_EQ(wrong, 0);
}

static int fibonacci_by_futures(void *context)
{
    int n = *(int *)context, smaller[] = {n - 1, n - 2};
    if (n < 2)
        return n;
    ASYNC_FUTURE(int) first = run_async(fibonacci_by_futures, &smaller[0]);
    ASYNC_FUTURE(int) second = run_async(fibonacci_by_futures, &smaller[1]);
    return outcome(first) + outcome(second);
}

TEST(promise6_recursion_on_a_plain_pool_needs_only_a_few_hundred_threads)
{
#ifdef TESTS_ARE_SLOW
    int n = 17, expected = 1597;
#else
    int n = 22, expected = 17711;
#endif
    start("[default]\ncore-pool-size=8\n");
    CHECK_GIVES(run_async(fibonacci_by_futures, &n), expected);
    size_t threads = stats_of("default").largest_threads;
    check(threads <= 500, __FILE__, __LINE__, "used %zu threads", threads);
}

static int descend(void *depth)
{
    int below = *(int *)depth - 1;
    return below < 0 ? 0 : 1 + outcome(run_async(descend, &below));
}

TEST(promise6_a_deep_chain_of_waits_finishes_beside_a_held_worker)
{
    start("[default]\ncore-pool-size=2\nstack-size=256KB\n");
    occupy(1);
    int depth = SCALED(5000);
    CHECK_GIVES(run_async(descend, &depth), depth);
}

static int find_the_borrower(void *place)
{
    *(struct place *)place = place_of(where_async());
    return gettid();
}

static bool is_alive(int thread)
{
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/self/task/%d", thread);
    return access(path, F_OK) == 0;
}

TEST(promise6_a_spare_thread_belongs_to_the_pool_and_ends_whatever_the_keep_alive)
{
    async_duration keep_alives[] = {async_millis(5), HOUR};
    for (size_t i = 0; i < COUNT(keep_alives); i++, reset()) {
        struct async_config config = pool_of(1, 1, 10, ASYNC_POLICY_BLOCK);
        config.keep_alive = keep_alives[i];
        async_executor *pool = use(config);
        struct place spare = {0};
        int waiter = outcome(run_async(find_the_borrower, &spare));
        CHECK_TEXT(spare.executor, "pool");
        CHECK(spare.thread_id != waiter);
        if (spare.thread_id != waiter)
            AWAIT(!is_alive(spare.thread_id) || !is_alive(waiter));
        AWAIT(async_executor_stats(pool).threads <= 1);
        CHECK_GIVES(run_async(wait_for_default, NULL), 42);
    }
}
