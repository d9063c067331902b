/* Promises 2 and 6 for a body that submits to a full pool: it is slowed, but it never hangs. */
#include "fixture.h"

enum {
    LEAST_ALLOWANCE = 16, /* the calls that a body may queue past capacity before it is slowed */
    MOST_OVERDRAWN =
        300 /* the largest allowance, and some calls that are on their way to a thread */
};

/* Returns how many of the calls had run by the time it had made the last one. */
static int send_ticks(void *count)
{
    for (int i = 0; i < *(int *)count; i++)
        tick();
    return (int)ticks();
}

TEST(promise6_a_body_is_let_past_the_capacity_of_its_own_pool_at_first)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        if (!use_kind(i, BUT_SINGLE))
            continue;
        occupy(1);
        int count = LEAST_ALLOWANCE;
        CHECK_GIVES(run_async(send_ticks, &count), 0);
        AWAIT(ticks() == count);
    }
}

TEST(promise6_the_body_on_a_pools_only_thread_is_never_slowed)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        struct async_config config = kind_at(i).config;
        label("%s", kind_at(i).name);
        config.max_pool_size = 1;
        config.core_pool_size = config.core_pool_size ? 1 : 0;
        use(config);
        int count = 2 * MOST_OVERDRAWN;
        CHECK_GIVES(run_async(send_ticks, &count), 0);
        AWAIT(ticks() == count);
    }
}

struct producer {
    void (*send)(void);
    size_t count;
    atomic_size_t sent;
    size_t most_queued;
};

static int produce(void *context)
{
    struct producer *producer = context;
    for (; producer->sent < producer->count; producer->sent++) {
        producer->send();
        size_t queued = stats_of("pool").queued;
        if (queued > producer->most_queued)
            producer->most_queued = queued;
    }
    return 0;
}

static void check_queue_within(const struct producer *producer, size_t limit)
{
    check(producer->most_queued <= limit, __FILE__, __LINE__, "%zu calls were queued, not %zu",
          producer->most_queued, limit);
}

static void send_a_held_call(void)
{
    async_release(hold_async(0));
}

TEST(promise2_a_body_that_floods_its_own_pool_is_slowed)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        if (!use_kind(i, BUT_SINGLE | BUT_FORK_JOIN))
            continue;
        struct producer producer = {.send = send_a_held_call, .count = 1000};
        ASYNC_FUTURE(int) call = run_async(produce, &producer);
        /* One of its calls takes the other thread, and one borrows the producer's place. */
        AWAIT(gate_arrivals(&gate) >= 2 || async_is_done(call));
        CHECK_EQ(async_get_timed(call, NULL, MOMENT), ASYNC_ETIMEOUT);
        CHECK_EQ(gate_arrivals(&gate), 2);
        gate_open(&gate);
        CHECK_GIVES(call, 0);
        check_queue_within(&producer, kind_at(i).config.queue_capacity + MOST_OVERDRAWN);
        gate_await(&gate, producer.count);
    }
}

TEST(promise2_a_body_that_floods_its_own_pool_beside_a_held_worker_finishes_within_bounds)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        if (!use_kind(i, BUT_SINGLE | BUT_FORK_JOIN))
            continue;
        occupy(1);
        struct producer producer = {.send = tick, .count = 1000};
        CHECK_GIVES(run_async(produce, &producer), 0);
        check_queue_within(&producer, kind_at(i).config.queue_capacity + MOST_OVERDRAWN);
        AWAIT(ticks() == (long)producer.count);
    }
}

static void send_64_kilobytes(void)
{
    static const int values[(64 << 10) / sizeof(int)];
    async_release(sum_async(values, (int)COUNT(values)));
}

TEST(promise2_a_body_is_let_past_capacity_by_only_a_megabyte_of_large_calls)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        if (!use_kind(i, BUT_SINGLE | BUT_FORK_JOIN))
            continue;
        occupy(1);
        struct producer producer = {.send = send_64_kilobytes, .count = 100};
        CHECK_GIVES(run_async(produce, &producer), 0);
        /* Sixteen of them make a megabyte. */
        check_queue_within(&producer, kind_at(i).config.queue_capacity + 20);
    }
}

static int tick_after_promise(void *promise)
{
    if (async_take((ASYNC_FUTURE(void))promise, NULL) == 0)
        tick_direct();
    return 0;
}

static int fan_out_and_then_settle(void *count)
{
    ASYNC_FUTURE(void) promise = async_promise(void);
    for (int i = 0; i < *(int *)count; i++)
        run_void(tick_after_promise, async_retain(promise));
    (void)async_complete_void(promise);
    return async_take(promise, NULL);
}

static void check_fan_out(int count)
{
    CHECK_GIVES(run_async(fan_out_and_then_settle, &count), 0);
    AWAIT(ticks() == count);
}

TEST(promise6_children_can_wait_for_a_promise_that_follows_a_fan_out_past_capacity)
{
    for (size_t i = 0; i < KINDS; i++, reset()) {
        use_kind(i, 0);
        check_fan_out(20);
    }
    for (size_t held = 0; held <= 1; held++, reset()) {
        label("past the allowance, %zu held", held);
        use(pool_of(2, 2, 4, ASYNC_POLICY_BLOCK));
        occupy(held);
        check_fan_out(MOST_OVERDRAWN + 10);
    }
}

/* A level of a crawl. Each of its calls makes `width` calls of the level that follows it. */
struct level {
    async_executor *executor;
    int width;
};

static void visit(void *context)
{
    struct level *level = context;
    for (int i = 0; i < level->width; i++)
        async_execute(level[1].executor, visit, &level[1]);
    tick_direct();
}

/* Levels go to the two executors in turn. The last level that makes calls has `last_width`. */
static void crawl(async_executor *even, async_executor *odd, int depth, int last_width)
{
    struct level levels[20];
    long calls = 0, in_level = 1;
    for (int i = 0; i <= depth; i++) {
        int width = i == depth - 1 ? last_width : 2;
        levels[i] = (struct level){i % 2 ? odd : even, i == depth ? 0 : width};
        calls += in_level;
        in_level *= width;
    }
    long before = ticks();
    async_execute(even, visit, levels);
    AWAIT(ticks() - before >= calls);
    CHECK_EQ(ticks() - before, calls);
}

TEST(promise6_a_crawl_finishes_on_every_kind_also_beside_a_held_worker)
{
    for (size_t i = 0; i < (size_t)KINDS * 2; i++, reset()) {
        size_t held = i % 2;
        async_executor *pool = use_kind(i / 2, held ? BUT_SINGLE : 0);
        if (!pool)
            continue;
        label("%s, %zu held", kind_at(i / 2).name, held);
        occupy(held);
        crawl(pool, pool, 8, 2);
        crawl(pool, pool, 2, MOST_OVERDRAWN);
    }
}

TEST(promise6_a_crawl_finishes_across_two_pools_that_feed_each_other)
{
    for (size_t i = 0; i < (size_t)KINDS * 2; i++, reset()) {
        struct kind kind = kind_at(i / 2);
        size_t held = i % 2;
        if (held == kind.config.max_pool_size)
            continue;
        label("%s, %zu held", kind.name, held);
        async_executor *left = create("left", kind.config), *right = create("right", kind.config);
        if (held) {
            async_execute(left, hold_worker, NULL);
            async_execute(right, hold_worker, NULL);
            gate_await(&gate, 2);
        }
        crawl(left, right, 7, 2);
        crawl(left, right, 2, MOST_OVERDRAWN);
    }
}

TEST(promise6_a_crawl_that_outgrows_a_long_queue_finishes)
{
    async_executor *pool = use(pool_of(8, 8, SCALED(20000), ASYNC_POLICY_BLOCK));
    crawl(pool, pool, 11, SCALED(200));
}
