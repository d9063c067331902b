/* Promise 6: a pool does not starve itself. */
#include "fixture.h"

/* Ways in which a future of 42 can depend on calls queued on the default executor. */

static ASYNC_FUTURE(int) directly(void)
{
    return twice_async(21);
}

static ASYNC_FUTURE(int) by_inline_stages(void)
{
    return async_then(async_then(twice_async(20), NULL, int, add_one, NULL), NULL, int, add_one,
                      NULL);
}

static ASYNC_FUTURE(int) by_typed_stages(void)
{
    return twice_then(subtract_then(twice_async(11), 1));
}

static ASYNC_FUTURE(int) by_two_inputs(void)
{
    return subtract_then_both(twice_async(25), twice_async(4));
}

static ASYNC_FUTURE(int) by_a_stage_elsewhere(void)
{
    return on_back_then_run(twice_async(1), answer, NULL);
}

static ASYNC_FUTURE(int) by_a_stage_after_a_call_elsewhere(void)
{
    return subtract_then(on_back_async(answer, NULL), 0);
}

static ASYNC_FUTURE(int) by_all(void)
{
    ASYNC_FUTURE(int) inputs[] = {twice_async(1), twice_async(2), twice_async(3)};
    return twice_then_run(async_all(inputs, 3), 21);
}

static void add_pair(int *result, int *const *pair, void *unused)
{
    (void)unused;
    *result = (*pair)[0] + (*pair)[1];
}

static ASYNC_FUTURE(int) by_gather(void)
{
    ASYNC_FUTURE(int) inputs[] = {twice_async(1), twice_async(20)};
    return async_then(async_gather(inputs, 2), NULL, int, add_pair, NULL);
}

static ASYNC_FUTURE(int) by_any(void)
{
    ASYNC_FUTURE(int) inputs[] = {directly(), directly()};
    return async_any(inputs, 2);
}

static ASYNC_FUTURE(int) by_first_success(void)
{
    ASYNC_FUTURE(int) inputs[] = {async_failed(int, ASYNC_ECANCELLED, "withdrawn"), directly()};
    (void)async_error_of(inputs[0]);
    return async_first_success(inputs, 2);
}

static ASYNC_FUTURE(int) by_as_completed(void)
{
    ASYNC_FUTURE(int) inputs[] = {directly(), directly()};
    async_as_completed(inputs, 2);
    async_release(inputs[0]);
    return inputs[1];
}

static ASYNC_FUTURE(int) by_a_timeout(void)
{
    return async_timeout(directly(), HOUR);
}

static ASYNC_FUTURE(int) call_again(const int *value, void *unused)
{
    (void)unused;
    return twice_async(*value + 1);
}

static ASYNC_FUTURE(int) by_compose(void)
{
    return async_compose(twice_async(10), NULL, int, call_again, NULL);
}

static ASYNC_FUTURE(int) by_flattening(void)
{
    return twice_later_async(21);
}

static ASYNC_FUTURE(int) by_a_timer(void)
{
    return twice_after(async_millis(1), 21);
}

static ASYNC_FUTURE(int) by_another_executor(void)
{
    return on_back_async(wait_for_default, NULL);
}

static int wait_for_back(void *unused)
{
    (void)unused;
    return outcome(by_another_executor());
}

static ASYNC_FUTURE(int) by_two_other_executors(void)
{
    return on_front_async(wait_for_back, NULL);
}

#define ROUTE(make) \
    {               \
#make, make \
    }
static const struct route {
    const char *name;
    ASYNC_FUTURE(int) (*make)(void);
} routes[] = {
    ROUTE(directly),
    ROUTE(by_inline_stages),
    ROUTE(by_typed_stages),
    ROUTE(by_two_inputs),
    ROUTE(by_a_stage_elsewhere),
    ROUTE(by_a_stage_after_a_call_elsewhere),
    ROUTE(by_all),
    ROUTE(by_gather),
    ROUTE(by_any),
    ROUTE(by_first_success),
    ROUTE(by_as_completed),
    ROUTE(by_a_timeout),
    ROUTE(by_compose),
    ROUTE(by_flattening),
    ROUTE(by_a_timer),
    ROUTE(by_another_executor),
    ROUTE(by_two_other_executors),
};

struct trial {
    const struct route *route;
    struct latch all_running;
    async_duration limit;
};

static int wait_by_route(void *context)
{
    struct trial *trial = context;
    latch_meet(&trial->all_running);
    ASYNC_FUTURE(int) future = trial->route->make();
    int value = 0;
    int error = async_get_timed(future, &value, trial->limit);
    async_release(future);
    return error ? error : value;
}

/* Every worker waits at once, by each route in turn. */
static void check_routes(const char *name, struct async_config config, async_duration limit,
                         int expected)
{
    for (size_t i = 0; i < COUNT(routes); i++, reset()) {
        if (expected == ASYNC_EDEADLOCK && routes[i].make == by_a_timeout)
            continue; /* the timeout will end the wait */
        label("%s, %s", name, routes[i].name);
        use(config);
        struct trial trial = {&routes[i], LATCH(config.max_pool_size), limit};
        ASYNC_FUTURE(int) waiters[8];
        for (size_t n = 0; n < config.max_pool_size; n++)
            waiters[n] = run_async(wait_by_route, &trial);
        for (size_t n = 0; n < config.max_pool_size; n++)
            CHECK_GIVES(waiters[n], expected);
        CHECK_GIVES(directly(), 42);
    }
}

TEST(promise6_awaited_calls_get_run_by_every_route_on_every_kind)
{
    for (size_t i = 0; i < KINDS; i++)
        if (kind_at(i).config.type != ASYNC_TYPE_SINGLE)
            check_routes(kind_at(i).name, kind_at(i).config, ASYNC_FOREVER, 42);
}

TEST(promise6_awaited_calls_get_run_on_one_thread_and_on_eight)
{
    check_routes("one thread", pool_of(1, 1, 100, ASYNC_POLICY_BLOCK), ASYNC_FOREVER, 42);
    check_routes("eight threads", pool_of(8, 8, 100, ASYNC_POLICY_BLOCK), ASYNC_FOREVER, 42);
}

TEST(promise6_awaited_calls_get_run_for_a_timed_wait)
{
    check_routes("pool", pool_of(2, 2, 100, ASYNC_POLICY_BLOCK), HOUR, 42);
}

TEST(promise6_single_gives_edeadlock_by_every_route)
{
    check_routes("single", async_config_of(ASYNC_TYPE_SINGLE), ASYNC_FOREVER, ASYNC_EDEADLOCK);
}

static int wait_with_a_short_timeout(void *unused)
{
    (void)unused;
    return outcome(async_timeout(directly(), MOMENT));
}

TEST(promise6_on_single_a_timeout_ends_a_wait_that_nothing_else_can)
{
    use(async_config_of(ASYNC_TYPE_SINGLE));
    CHECK_GIVES(run_async(wait_with_a_short_timeout, NULL), ASYNC_ETIMEOUT);
}

static int wait_for_promise_or_call(void *promise)
{
    ASYNC_FUTURE(int) inputs[] = {async_retain((ASYNC_FUTURE(int))promise), directly()};
    return outcome(async_any(inputs, 2));
}

TEST(promise6_a_race_with_a_promise_that_never_settles_gets_its_call_run)
{
    use_one_thread();
    ASYNC_FUTURE(int) never = async_promise(int);
    CHECK_GIVES(run_async(wait_for_promise_or_call, never), 42);
    async_release(never);
}

static int wait_for_held_call_or_own_call(void *unused)
{
    (void)unused;
    ASYNC_FUTURE(int) inputs[] = {on_back_async(pass_gate, &gate), directly()};
    return outcome(async_any(inputs, 2));
}

static int wait_for_held_call(void *unused)
{
    (void)unused;
    tick();
    return outcome(on_back_async(pass_gate, &gate));
}

static int wait_for_promise(void *promise)
{
    tick();
    gate_arrive(&gate);
    return outcome(async_retain((ASYNC_FUTURE(int))promise));
}

TEST(promise6_single_gives_no_edeadlock_for_a_wait_that_can_end)
{
    job *waits[] = {wait_for_held_call, wait_for_promise, wait_for_held_call_or_own_call};
    for (size_t i = 0; i < COUNT(waits); i++, reset()) {
        label("wait %zu", i);
        use(async_config_of(ASYNC_TYPE_SINGLE));
        ASYNC_FUTURE(int) promise = async_promise(int);
        ASYNC_FUTURE(int) waiter = run_async(waits[i], promise);
        gate_await(&gate, 1);
        CHECK_EQ(async_get_timed(waiter, NULL, async_millis(60)), ASYNC_ETIMEOUT);
        CHECK_EQ(ticks(), 0);
        gate_open(&gate);
        CHECK(async_complete(promise, 0));
        CHECK_GIVES(waiter, 0);
        async_release(promise);
    }
}

static int wait_for_later_note(void *kept)
{
    ASYNC_FUTURE(void) later = note_async('2');
    *(ASYNC_FUTURE(void) *)kept = later;
    int error = async_get(later, NULL);
    note_direct(async_is_done(later) ? '!' : '1');
    return error;
}

TEST(promise6_after_edeadlock_the_call_is_still_pending_and_runs_in_order)
{
    use(async_config_of(ASYNC_TYPE_SINGLE));
    ASYNC_FUTURE(void) later = NULL;
    CHECK_GIVES(run_async(wait_for_later_note, &later), ASYNC_EDEADLOCK);
    CHECK_ENDS(later, 0);
    CHECK_TEXT(notes(), "12");
}

static _Thread_local bool waiting_here;

static int note_if_on_a_waiters_stack(void *unused)
{
    (void)unused;
    if (waiting_here)
        note_direct('!');
    return 0;
}

static int wait_behind_unrelated_calls(void *context)
{
    struct trial *trial = context;
    for (int i = 0; i < 5; i++)
        async_release(run_async(note_if_on_a_waiters_stack, NULL));
    waiting_here = true;
    ASYNC_FUTURE(int) future = trial->route->make();
    async_release(run_async(note_if_on_a_waiters_stack, NULL));
    int result = outcome(future);
    waiting_here = false;
    return result;
}

TEST(promise6_no_unrelated_call_runs_on_a_waiters_stack)
{
    struct async_config stealing = async_config_of(ASYNC_TYPE_FORK_JOIN);
    stealing.core_pool_size = stealing.max_pool_size = 1;
    struct async_config configs[] = {pool_of(1, 1, 100, ASYNC_POLICY_BLOCK),
                                     pool_of(1, 1, 2, ASYNC_POLICY_BLOCK), stealing};
    for (size_t i = 0; i < COUNT(configs) * COUNT(routes); i++, reset()) {
        struct trial trial = {.route = &routes[i % COUNT(routes)]};
        label("executor %zu, %s", i / COUNT(routes), trial.route->name);
        use(configs[i / COUNT(routes)]);
        CHECK_GIVES(run_async(wait_behind_unrelated_calls, &trial), 42);
        async_shutdown();
        CHECK_TEXT(notes(), "");
    }
}

static int descend(void *depth)
{
    int below = *(int *)depth - 1;
    return below < 0 ? 0 : 1 + outcome(run_async(descend, &below));
}

TEST(promise6_deep_recursion_finishes)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        struct kind kind = kind_at(i);
        if (kind.config.type == ASYNC_TYPE_SINGLE)
            continue;
        label("%s", kind.name);
        kind.config.stack_size = 1 << 20; /* so that a thousand fit in 32 bits of addresses */
        use(kind.config);
        int depth = kind.config.queue_capacity ? SCALED(1000) : 100;
        CHECK_GIVES(run_async(descend, &depth), depth);
    }
}

TEST(promise6_recursion_deeper_than_one_stack_finishes)
{
    start("[default]\ncore-pool-size=1\nstack-size=256KB\n");
#ifdef TESTS_ARE_SLOW
    int depth = 1000; /* each step then takes time in proportion to the threads */
#else
    int depth = 5000;
#endif
    CHECK_GIVES(run_async(descend, &depth), depth);
}

static int count_leaves(void *depth)
{
    int below = *(int *)depth - 1;
    if (below < 0)
        return 1;
    ASYNC_FUTURE(int)
    left = run_async(count_leaves, &below), right = run_async(count_leaves, &below);
    return outcome(left) + outcome(right);
}

TEST(promise6_a_tree_of_waits_finishes)
{
    size_t capacities[] = {1, 16, ASYNC_UNBOUNDED};
    for (size_t i = 0; i < COUNT(capacities); i++, reset()) {
        label("capacity %zu", capacities[i]);
        use(pool_of(3, 3, capacities[i], ASYNC_POLICY_BLOCK));
        int depth = 10;
        CHECK_GIVES(run_async(count_leaves, &depth), 1024);
    }
}

TEST(promise6_calls_that_a_waiter_has_run_give_up_their_places_in_the_queue)
{
    use(pool_of(2, 2, 1000, ASYNC_POLICY_ABORT));
    int depth = 13;
    CHECK_GIVES(run_async(count_leaves, &depth), 1 << 13);
}

static int bounce_between_pools(void *depth)
{
    int below = *(int *)depth - 1;
    if (below < 0)
        return 0;
    return 1 + outcome((below % 2 ? on_front_async : on_back_async)(bounce_between_pools, &below));
}

TEST(promise6_two_pools_that_wait_for_each_other_finish_and_shed_their_spare_threads)
{
    start("[front]\ncore-pool-size=1\nkeep-alive=5ms\n[back]\ncore-pool-size=1\nkeep-alive=5ms\n");
    int depth = 40;
    CHECK_GIVES(on_front_async(bounce_between_pools, &depth), depth);
    AWAIT(stats_of("front").threads <= 1 && stats_of("back").threads <= 1);
}

static int note_alphabet(void *unused)
{
    (void)unused;
    for (int letter = 'a'; letter <= 'z'; letter++)
        note((char)letter);
    note_direct('.');
    return 0;
}

TEST(promise6_a_lone_worker_queues_past_capacity_in_order)
{
    const char *types[] = {"single", "fixed\npool-size=1"};
    for (size_t i = 0; i < COUNT(types); i++, reset()) {
        start("[default]\ntype=%s\nqueue-capacity=2\n", types[i]);
        CHECK_GIVES(run_async(note_alphabet, NULL), 0);
        async_shutdown();
        CHECK_TEXT(notes(), ".abcdefghijklmnopqrstuvwxyz");
    }
}

static int flood_the_other_pool(void *latch)
{
    bool in_front = async_current_executor() == async_executor_find("front");
    latch_meet(latch);
    for (int i = 0; i < 200; i++)
        async_execute(async_executor_find(in_front ? "back" : "front"), tick_once, NULL);
    return 0;
}

TEST(promise6_two_pools_that_wait_for_room_in_each_other_finish)
{
    start("[front]\ntype=single\nqueue-capacity=1\n[back]\ntype=single\nqueue-capacity=1\n");
    struct latch both = LATCH(2);
    ASYNC_FUTURE(int)
    floods[] = {on_front_async(flood_the_other_pool, &both),
                on_back_async(flood_the_other_pool, &both)};
    CHECK_ENDS(async_all(floods, 2), 0);
    async_shutdown();
    CHECK_EQ(ticks(), 400);
}

static int flood_default(void *unused)
{
    (void)unused;
    for (int i = 0; i < 50; i++)
        tick();
    return 0;
}

static int wait_for_a_flood(void *unused)
{
    return outcome(on_back_async(flood_default, unused));
}

TEST(promise6_a_call_that_needs_room_behind_its_own_waiter_gets_it)
{
    start("[default]\ntype=single\nqueue-capacity=1\n");
    CHECK_GIVES(run_async(wait_for_a_flood, NULL), 0);
    async_shutdown();
    CHECK_EQ(ticks(), 50);
}

static int work_briefly(void *unused)
{
    sleep_micros(300);
    return answer(unused);
}

static int call_down_to_back(void *unused)
{
    return outcome(on_back_async(work_briefly, unused));
}

static int call_down_to_front(void *unused)
{
    return outcome(on_front_async(call_down_to_back, unused));
}

TEST(promise6_layered_pools_never_exceed_their_maximum)
{
    async_executor *top = use(pool_of(4, 4, 2, ASYNC_POLICY_BLOCK));
    async_executor *middle = async_executor_find("front"), *bottom = async_executor_find("back");
    struct async_config two = pool_of(2, 2, 1, ASYNC_POLICY_BLOCK),
                        one = pool_of(1, 1, 0, ASYNC_POLICY_BLOCK);
    CHECK_EQ(async_executor_configure(middle, &two) | async_executor_configure(bottom, &one), 0);
    ASYNC_FUTURE(int) calls[100];
    size_t excess = 0;
    for (size_t i = 0; i < COUNT(calls); i++) {
        calls[i] = run_async(call_down_to_front, NULL);
        excess +=
            async_executor_stats(middle).threads > 2 || async_executor_stats(bottom).threads > 1;
    }
    for (size_t i = 0; i < COUNT(calls); i++)
        CHECK_GIVES(calls[i], 42);
    CHECK_EQ(excess, 0);
    CHECK_EQ(async_executor_stats(top).largest_threads, 4);
}
