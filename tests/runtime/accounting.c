/* Promises 1, 2, 4 and 5, over every kind of executor and every policy. */
#include "fixture.h"

enum {
    PRODUCERS = 3,
    CALLS = 150
};

static void for_each_kind_and_policy(void (*check_one)(async_executor *, enum async_policy))
{
    static const struct {
        const char *name;
        enum async_policy policy;
    } policies[] = {{"block", ASYNC_POLICY_BLOCK},
                    {"abort", ASYNC_POLICY_ABORT},
                    {"caller-runs", ASYNC_POLICY_CALLER_RUNS},
                    {"discard", ASYNC_POLICY_DISCARD},
                    {"discard-oldest", ASYNC_POLICY_DISCARD_OLDEST},
                    {"new-thread", ASYNC_POLICY_NEW_THREAD},
                    {"callback", ASYNC_POLICY_CALLBACK}};
    for (size_t i = 0; i < KINDS; i++) {
        for (size_t j = 0; j < COUNT(policies); j++) {
            struct kind kind = kind_at(i);
            enum async_policy policy = policies[j].policy;
            if (kind.config.type == ASYNC_TYPE_SINGLE &&
                (policy == ASYNC_POLICY_CALLER_RUNS || policy == ASYNC_POLICY_NEW_THREAD))
                continue; /* refused, as they would break its order */
            label("%s, %s", kind.name, policies[j].name);
            kind.config.rejection_policy[0] = policy;
            check_one(use(kind.config), policy);
            reset();
        }
    }
}

static bool loses_nothing(enum async_policy policy)
{
    return policy == ASYNC_POLICY_BLOCK || policy == ASYNC_POLICY_CALLER_RUNS ||
           policy == ASYNC_POLICY_NEW_THREAD;
}

struct producer {
    pthread_t thread;
    ASYNC_FUTURE(int) futures[CALLS];
};

static void *produce(void *context)
{
    struct producer *producer = context;
    for (size_t i = 0; i < CALLS; i++) {
        producer->futures[i] = consume_async(counted_new(1));
        if (i % 10 == 9)
            (void)async_cancel(producer->futures[i]);
        if (i == CALLS / 3)
            gate_arrive(&gate);
    }
    return NULL;
}

struct ledger {
    long ran, refused, cancelled, shut_out;
};

/* Floods the executor from several threads, interrupts it part-way, and counts the outcomes. */
static struct ledger flood(async_executor *pool, void (*interrupt)(async_executor *))
{
    static struct producer producers[PRODUCERS];
    for (size_t i = 0; i < PRODUCERS; i++)
        producers[i].thread = spawn(produce, &producers[i]);
    gate_await(&gate, 1);
    if (interrupt)
        interrupt(pool);
    for (size_t i = 0; i < PRODUCERS; i++)
        pthread_join(producers[i].thread, NULL);
    CHECK_EQ(async_shutdown(), 0);

    struct ledger ledger = {0};
    for (size_t i = 0; i < (size_t)PRODUCERS * CALLS; i++) {
        ASYNC_FUTURE(int) future = producers[i / CALLS].futures[i % CALLS];
        int error = async_get_timed(future, NULL, async_millis(0));
        async_release(future);
        ledger.ran += error == 0;
        ledger.refused += error == ASYNC_EREJECTED || error == ASYNC_EDISCARDED;
        ledger.cancelled += error == ASYNC_ECANCELLED;
        ledger.shut_out += error == ASYNC_ESHUTDOWN;
    }
    struct async_stats stats = async_executor_stats(pool);
    CHECK_EQ(ledger.ran + ledger.refused + ledger.cancelled + ledger.shut_out, PRODUCERS * CALLS);
    CHECK_EQ(ticks(), ledger.ran);
    CHECK_EQ(stats.completed, ledger.ran);
    CHECK_EQ(stats.cancelled, ledger.cancelled);
    CHECK_EQ(stats.rejected, ledger.refused + ledger.shut_out);
    CHECK_EQ(stats.queued + stats.active, 0);
    return ledger;
}

static void check_flood(async_executor *pool, enum async_policy policy)
{
    struct ledger ledger = flood(pool, NULL);
    CHECK_EQ(ledger.shut_out, 0);
    CHECK(!loses_nothing(policy) || ledger.refused == 0);
}

TEST(promise1_every_call_runs_once_or_fails_for_every_kind_and_policy)
{
    for_each_kind_and_policy(check_flood);
}

static void check_flood_and_shutdown(async_executor *pool, enum async_policy policy)
{
    (void)policy;
    flood(pool, async_executor_shutdown);
}

TEST(promise1_calls_that_race_a_shutdown_are_accounted_for)
{
    for_each_kind_and_policy(check_flood_and_shutdown);
}

static void stop(async_executor *pool)
{
    async_executor_stop(pool);
}

static void check_flood_and_stop(async_executor *pool, enum async_policy policy)
{
    (void)policy;
    flood(pool, stop);
}

TEST(promise1_calls_that_race_a_stop_are_accounted_for)
{
    for_each_kind_and_policy(check_flood_and_stop);
}

static void check_call_after_shutdown(async_executor *pool, enum async_policy policy)
{
    (void)policy;
    async_executor_shutdown(pool);
    ASYNC_FUTURE(int) late = consume_async(counted_new(1));
    CHECK(async_is_done(late));
    CHECK_ENDS(late, ASYNC_ESHUTDOWN);
}

TEST(promise1_no_policy_leaves_a_call_pending_after_a_shutdown)
{
    for_each_kind_and_policy(check_call_after_shutdown);
}

static int meet_then_call(void *latch)
{
    latch_meet(latch);
    ASYNC_FUTURE(int) children[8];
    for (size_t i = 0; i < COUNT(children); i++)
        children[i] = twice_async(21);
    int worst = 42;
    for (size_t i = 0; i < COUNT(children); i++) {
        int result = outcome(children[i]);
        if (result != 42 && worst != ASYNC_EDEADLOCK)
            worst = result;
    }
    return worst;
}

static void check_nested_waits(async_executor *pool, enum async_policy policy)
{
    struct async_config config = async_executor_config(pool);
    struct latch all_running = LATCH(config.max_pool_size);
    ASYNC_FUTURE(int) parents[2];
    for (size_t i = 0; i < config.max_pool_size; i++)
        parents[i] = run_async(meet_then_call, &all_running);
    for (size_t i = 0; i < config.max_pool_size; i++) {
        int result = outcome(parents[i]);
        if (config.type == ASYNC_TYPE_SINGLE)
            CHECK_EQ(result, ASYNC_EDEADLOCK);
        else if (loses_nothing(policy) || (result != ASYNC_EREJECTED && result != ASYNC_EDISCARDED))
            CHECK_EQ(result, 42);
    }
}

TEST(promise6_workers_that_overfill_their_pool_and_wait_finish_for_every_kind_and_policy)
{
    for_each_kind_and_policy(check_nested_waits);
}

static void *fire_many(void *count)
{
    for (long i = 0; i < *(long *)count; i++)
        tick();
    return NULL;
}

TEST(promise2_default_settings_of_every_type_lose_no_call)
{
    const char *types[] = {"pool",      "fixed",     "cached", "single", "thread-per-task",
                           "scheduled", "fork-join", "sync"};
    for (size_t i = 0; i < COUNT(types); i++, reset()) {
        label("%s", types[i]);
        start("[default]\ntype=%s\n", types[i]);
        bool queues = async_executor_config(async_executor_find("default")).queue_capacity > 0;
        long each = queues ? SCALED(40000) : 100;
        pthread_t other = spawn(fire_many, &each);
        fire_many(&each);
        pthread_join(other, NULL);
        CHECK_EQ(async_shutdown(), 0);
        CHECK_EQ(ticks(), 2 * each);
    }
}

static int fire_many_from_a_worker(void *count)
{
    fire_many(count);
    return 0;
}

static void check_producer_is_held(async_executor *pool)
{
    struct async_config config = async_executor_config(pool);
    occupy(config.max_pool_size);
    long calls = (long)config.queue_capacity + 100;
    ASYNC_FUTURE(int) producer = on_back_async(fire_many_from_a_worker, &calls);
    AWAIT(async_executor_stats(pool).queued >= config.queue_capacity);
    CHECK_EQ(async_get_timed(producer, NULL, MOMENT), ASYNC_ETIMEOUT);
    CHECK_EQ(async_executor_stats(pool).queued, config.queue_capacity);
    gate_open(&gate);
    CHECK_GIVES(producer, 0);
    async_shutdown();
    CHECK_EQ(ticks(), calls);
}

TEST(promise2_a_fast_producer_is_held_at_the_default_capacity)
{
    async_executor *pool = async_executor_find("default");
    CHECK_EQ(async_executor_config(pool).queue_capacity, 65536);
    check_producer_is_held(pool);
}

TEST(promise2_a_fast_producer_is_held_by_every_kind)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        label("%s", kind_at(i).name);
        check_producer_is_held(use(kind_at(i).config));
    }
}

static int hold_many_from_a_worker(void *calls)
{
    for (long i = 0; i < *(long *)calls; i++)
        async_release(hold_async(0));
    return 0;
}

TEST(promise2_a_worker_that_floods_its_own_pool_is_held_while_another_can_make_room)
{
    async_executor *pool = use(pool_of(2, 2, 4, ASYNC_POLICY_BLOCK));
    occupy(1);
    long calls = 100;
    ASYNC_FUTURE(int) producer = run_async(hold_many_from_a_worker, &calls);
    /* It overdraws by 16 calls, and then lends its place to one of its own. */
    gate_await(&gate, 2);
    CHECK_EQ(async_get_timed(producer, NULL, MOMENT), ASYNC_ETIMEOUT);
    CHECK_EQ(async_executor_stats(pool).queued, 4 + 16 - 1);
    gate_open(&gate);
    CHECK_GIVES(producer, 0);
}

static void update_row(void *table)
{
    pthread_mutex_lock(table);
    tick_direct();
    pthread_mutex_unlock(table);
}

static int walk_table(void *table)
{
    pthread_mutex_lock(table);
    for (int i = 0; i < 1000; i++)
        async_execute(NULL, update_row, table);
    pthread_mutex_unlock(table);
    return 0;
}

TEST(promise6_a_flood_under_a_lock_that_its_calls_need_finishes_if_the_other_workers_wait)
{
    static pthread_mutex_t table = PTHREAD_MUTEX_INITIALIZER;
    if (!system_shows_lock_waits())
        return;
    use(pool_of(2, 2, 4, ASYNC_POLICY_BLOCK));
    ASYNC_FUTURE(int) promise = async_promise(int);
    ASYNC_FUTURE(int) bystander = run_async(take_future, async_retain(promise));
    gate_await(&gate, 1);
    CHECK_GIVES(run_async(walk_table, &table), 0);
    CHECK(async_complete(promise, 42));
    async_release(promise);
    CHECK_GIVES(bystander, 42);
    async_shutdown();
    CHECK_EQ(ticks(), 1000);
}

static int hold_many_from_back(void *calls)
{
    return outcome(on_back_async(hold_many_from_a_worker, calls));
}

TEST(promise2_a_call_that_floods_the_pool_of_its_own_waiter_is_held)
{
    async_executor *pool = use(pool_of(2, 2, 100, ASYNC_POLICY_BLOCK));
    occupy(1);
    long calls = 20000;
    ASYNC_FUTURE(int) waiter = run_async(hold_many_from_back, &calls);
    gate_await(&gate, 2); /* the waiter has lent its place to one of them */
    CHECK_EQ(async_get_timed(waiter, NULL, MOMENT), ASYNC_ETIMEOUT);
    CHECK(async_executor_stats(pool).queued <= 100);
    gate_open(&gate);
    CHECK_GIVES(waiter, 0);
}

static int fail_then_hold(void *unused)
{
    (void)unused;
    async_fail(EIO, "early");
    return hold_direct(0);
}

TEST(promise4_nothing_settles_a_future_while_its_body_runs)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        label("%s", kind_at(i).name);
        async_executor *pool = use(kind_at(i).config);
        ASYNC_FUTURE(int) call = run_async(fail_then_hold, NULL);
        gate_await(&gate, 1);
        CHECK(!async_cancel(call));
        CHECK_ENDS(async_timeout(async_retain(call), async_micros(100)), ASYNC_ETIMEOUT);
        async_executor_stop(pool);
        CHECK_EQ(async_get_timed(call, NULL, async_millis(2)), ASYNC_ETIMEOUT);
        gate_open(&gate);
        CHECK_ENDS(call, EIO);
    }
}

static void hold_in_stage(int *result, const int *value, void *unused)
{
    (void)unused;
    *result = hold_direct(*value);
}

TEST(promise4_a_running_stage_cannot_be_settled_by_a_cancel)
{
    ASYNC_FUTURE(int)
    stage = async_then(twice_async(2), async_executor_find("back"), int, hold_in_stage, NULL);
    gate_await(&gate, 1);
    CHECK(!async_cancel(stage));
    CHECK(!async_is_done(stage));
    gate_open(&gate);
    CHECK_GIVES(stage, 4);
}

/* Plain memory, so that ThreadSanitizer sees any missing order. */
struct page {
    int words[64];
};

static int increment_page(void *context)
{
    struct page *page = context;
    for (size_t i = 0; i < COUNT(page->words); i++)
        page->words[i]++;
    return 0;
}

static int stale_words(const struct page *page, int expected)
{
    int stale = 0;
    for (size_t i = 0; i < COUNT(page->words); i++)
        stale += page->words[i] != expected;
    return stale;
}

TEST(promise4_a_borrowed_argument_is_free_once_the_future_has_settled)
{
    int touched_late = 0;
    for (int i = 0; i < 5000; i++) {
        struct page *page = calloc(1, sizeof *page);
        ASYNC_FUTURE(int) call = run_async(increment_page, page);
        for (volatile int spin = 0; spin < i % 300; spin++)
            continue;
        (void)async_cancel(call);
        int runs = outcome(call) == 0;
        touched_late += stale_words(page, runs);
        free(page);
    }
    CHECK_EQ(touched_late, 0);
}

static void increment_in_stage(int *result, const int *value, void *page)
{
    *result = *value + increment_page(page);
}

TEST(promise5_writes_are_visible_to_the_body_and_after_the_wait)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        label("%s", kind_at(i).name);
        async_executor *pool = use(kind_at(i).config);
        struct page page = {{0}};
        int stale = 0;
        for (int round = 1; round <= 200; round++) {
            increment_page(&page);
            ASYNC_FUTURE(int) call = run_async(increment_page, &page);
            if (round % 20 == 0)
                AWAIT(async_is_done(call));
            else if (round % 2)
                stale += async_get(call, NULL) != 0;
            else
                stale += async_executor_await_idle(pool, ASYNC_FOREVER) != 0;
            stale += stale_words(&page, 2 * round);
            async_release(call);
        }
        CHECK_EQ(stale, 0);
    }
}

TEST(promise5_writes_are_visible_along_stages_timers_and_combinators)
{
    struct page left = {{0}}, right = {{0}};
    int stale = 0;
    for (int round = 1; round <= 500; round++) {
        ASYNC_FUTURE(int)
        sides[] = {on_back_then_run(on_front_async(increment_page, &left), increment_page, &left),
                   async_then(run_after(async_micros(1), increment_page, &right), NULL, int,
                              increment_in_stage, &right)};
        ASYNC_FUTURE(void) both = async_timeout(async_all(sides, 2), HOUR);
        stale += outcome(run_then_run(both, increment_page, &left)) != 0;
        stale += stale_words(&left, 3 * round) + stale_words(&right, 2 * round);
    }
    CHECK_EQ(stale, 0);
}
