/* Promise 6: a body has its thread to itself. No other call or stage runs there while it waits. */
#include "routes.h"

/* Stands for a lock or an open transaction, which belongs to the thread. */
static _Thread_local bool in_transaction;
static atomic_int intrusions;

static int intrude(void *unused)
{
    intrusions += in_transaction;
    return answer(unused);
}

static void check_no_intrusion(void)
{
    gate_open(&gate);
    async_shutdown();
    CHECK_EQ(atomic_exchange(&intrusions, 0), 0);
}

static int wait_by_route(void *route)
{
    in_transaction = true;
    int result = outcome(((struct route *)route)->make(intrude, NULL));
    in_transaction = false;
    return result;
}

TEST(promise6_an_awaited_call_does_not_run_on_its_waiters_stack)
{
    for (size_t i = 0; i < (size_t)KINDS * ROUTES; i++, reset()) {
        if (!use_kind_and_route(i, BUT_SINGLE | BUT_FORK_JOIN))
            continue;
        struct route route = route_at(i % ROUTES);
        CHECK_GIVES(run_async(wait_by_route, &route), 42);
        check_no_intrusion();
    }
}

TEST(promise6_an_awaited_call_does_not_run_on_the_stack_of_a_pools_only_thread)
{
    for (size_t i = 0; i < ROUTES; i++, reset()) {
        struct route route = route_at(i);
        label("%s", route.name);
        use_one_thread();
        CHECK_GIVES(run_async(wait_by_route, &route), 42);
        check_no_intrusion();
    }
}

struct shared {
    ASYNC_FUTURE(int) future;
    struct latch started, ready;
};

static int wait_for_shared(void *context)
{
    struct shared *shared = context;
    latch_count_down(&shared->started);
    latch_wait(&shared->ready);
    in_transaction = true;
    int result = outcome(shared->future);
    in_transaction = false;
    return result;
}

static void intrude_in_stage(int *result, const int *value, void *unused)
{
    (void)value;
    *result = intrude(unused);
}

TEST(promise6_a_third_partys_stage_does_not_run_on_a_waiters_stack)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        if (kind_at(i).config.queue_capacity == 0)
            continue;
        async_executor *pool = use_kind(i, BUT_SINGLE | BUT_FORK_JOIN);
        if (!pool)
            continue;
        occupy(1);
        struct shared shared = {NULL, LATCH(1), LATCH(1)};
        ASYNC_FUTURE(int) waiter = run_async(wait_for_shared, &shared);
        latch_wait(&shared.started);
        shared.future = twice_async(21);
        async_release(async_then(async_retain(shared.future), NULL, int, intrude_in_stage, NULL));
        async_release(async_then(async_retain(shared.future), pool, int, intrude_in_stage, NULL));
        latch_count_down(&shared.ready);
        CHECK_GIVES(waiter, 42);
        check_no_intrusion();
    }
}

static int intrude_and_count_down(void *context)
{
    ASYNC_FUTURE(void) countdown = context;
    (void)intrude(NULL);
    async_count_down(countdown);
    async_release(countdown);
    return 0;
}

/* There are enough children that the body waits for room before it waits for the countdown. */
static int fan_out_and_wait(void *unused)
{
    (void)unused;
    enum {
        CHILDREN = 400
    };
    ASYNC_FUTURE(void) countdown = async_countdown(CHILDREN);
    in_transaction = true;
    for (int i = 0; i < CHILDREN; i++)
        run_void(intrude_and_count_down, async_retain(countdown));
    int error = async_take(countdown, NULL);
    in_transaction = false;
    return error;
}

TEST(promise6_no_child_runs_on_a_stack_that_waits_for_room_or_for_a_countdown)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        if (!use_kind(i, BUT_SINGLE | BUT_FORK_JOIN))
            continue;
        occupy(1);
        CHECK_GIVES(run_async(fan_out_and_wait, NULL), 0);
        check_no_intrusion();
    }
}

static void take_in_stage(int *result, const int *value, void *future)
{
    (void)value;
    *result = outcome(*(ASYNC_FUTURE(int) *)future);
}

static int settle_a_promise_whose_first_stage_needs_its_second(void *unused)
{
    ASYNC_FUTURE(int) promise = async_promise(int);
    ASYNC_FUTURE(int) second = NULL;
    ASYNC_FUTURE(int) first = async_then(async_retain(promise), NULL, int, take_in_stage, &second);
    second = async_then(async_retain(promise), NULL, int, add_one, unused);
    (void)async_complete(promise, 41);
    async_release(promise);
    return outcome(first);
}

TEST(promise6_an_inline_stage_that_waits_on_a_worker_fires_the_later_stage_that_it_needs)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        use_kind(i, 0);
        CHECK_GIVES(run_async(settle_a_promise_whose_first_stage_needs_its_second, NULL), 42);
    }
}
