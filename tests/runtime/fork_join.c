/* The work-stealing pool, through futures and through typed forks. */
#include "fixture.h"
#include "forks.async.h"

static void start_stealing(int parallelism, const char *order)
{
    start("[steal]\nparallelism=%d\norder=%s\n", parallelism, order);
    async_set_default_executor(async_executor_find("steal"));
}

static int submit_three(void *unused)
{
    (void)unused;
    note('1');
    note('2');
    note('3');
    return 0;
}

TEST(jdk_a_worker_runs_its_own_calls_newest_first_or_oldest_first)
{
    const char *cases[][2] = {{"lifo", "321"}, {"fifo", "123"}};
    for (size_t i = 0; i < COUNT(cases); i++, reset()) {
        start_stealing(1, cases[i][0]);
        CHECK_GIVES(run_async(submit_three, NULL), 0);
        async_shutdown();
        CHECK_TEXT(notes(), cases[i][1]);
    }
}

static int submit_three_and_stay_busy(void *unused)
{
    submit_three(unused);
    gate_open(&gate);
    AWAIT(strlen(notes()) == 3);
    return 0;
}

TEST(an_idle_worker_steals_the_oldest_calls_of_a_busy_one)
{
    start_stealing(2, "lifo");
    occupy(1);
    uint64_t steals = stats_of("steal").steals;
    CHECK_GIVES(run_async(submit_three_and_stay_busy, NULL), 0);
    CHECK_TEXT(notes(), "123");
    CHECK(stats_of("steal").steals >= steals + 3);
}

static int fork_and_meet(void *unused)
{
    (void)unused;
    struct latch all = LATCH(4);
    struct stolen_frame frames[3];
    for (size_t i = 0; i < COUNT(frames); i++)
        stolen_fork(&frames[i], meet, &all);
    latch_meet(&all);
    return stolen_join(&frames[2]) + stolen_join(&frames[1]) + stolen_join(&frames[0]);
}

TEST(forks_are_stolen_while_their_owner_is_blocked_in_its_own_code)
{
    start_stealing(4, "lifo");
    uint64_t steals = stats_of("steal").steals;
    for (int round = 0; round < 200; round++) {
        CHECK_GIVES(stolen_async(fork_and_meet, NULL), 0);
        if (round % 20 == 0)
            sleep_micros(2000); /* lets the thieves fall asleep */
    }
    CHECK(stats_of("steal").steals >= steals + 600);
}

static int sum_range(void *context)
{
    const int *range = context;
    int total = 0;
    if (range[1] - range[0] < 100) {
        for (int n = range[0]; n <= range[1]; n++)
            total += n;
        return total;
    }
    int middle = (range[0] + range[1]) / 2;
    int low[] = {range[0], middle}, high[] = {middle + 1, range[1]};
    ASYNC_FUTURE(int) first = stolen_async(sum_range, low), second = stolen_async(sum_range, high);
    return outcome(first) + outcome(second);
}

TEST(recursive_tasks_and_actions_give_the_right_answer_at_any_parallelism)
{
    for (int i = 0; i < 8; i++, reset()) {
        label("parallelism %d, %s", 1 << i / 2, i % 2 ? "fifo" : "lifo");
        start_stealing(1 << i / 2, i % 2 ? "fifo" : "lifo");
        CHECK_GIVES(stolen_async(sum_range, (int[]){1, 1000}), 500500);
        CHECK_GIVES(stolen_async(sum_range, (int[]){1, 60000}), 1800030000);
        for (int round = 0; round < 10; round++) {
            long value = 0;
            CHECK_EQ(async_take(fibonacci_async(22), &value), 0);
            CHECK_EQ(value, 17711);
        }
        static int values[20000];
        for (size_t n = 0; n < COUNT(values); n++)
            values[n] = (int)n;
        CHECK_ENDS(square_all_async(values, (int)COUNT(values)), 0);
        size_t wrong = 0;
        for (size_t n = 0; n < COUNT(values); n++)
            wrong += values[n] != (int)(n * n);
        CHECK_EQ(wrong, 0);
    }
}

static int join_in_any_order(void *stride)
{
    enum {
        FORKS = 101
    };
    struct fibonacci_frame frames[FORKS];
    for (int i = 0; i < FORKS; i++)
        fibonacci_fork(&frames[i], i % 12);
    int wrong = 0;
    for (int step = 1; step <= FORKS; step++) {
        int i = step * *(int *)stride % FORKS;
        wrong += fibonacci_join(&frames[i]) != fibonacci_direct(i % 12);
    }
    return wrong;
}

TEST(forks_can_be_joined_in_any_order)
{
    for (int parallelism = 1; parallelism <= 3; parallelism++, reset()) {
        start_stealing(parallelism, "lifo");
        for (int stride = 1; stride <= 100; stride += 11)
            CHECK_GIVES(stolen_async(join_in_any_order, &stride), 0);
    }
}

static int is_on_the_stealing_pool(void *unused)
{
    (void)unused;
    return async_current_executor() == async_executor_find("steal");
}

static int fork_once(void *body)
{
    struct stolen_frame frame;
    stolen_fork(&frame, *(job **)body, NULL);
    return stolen_join(&frame);
}

TEST(a_fork_from_outside_the_pool_is_submitted_to_it)
{
    job *body = is_on_the_stealing_pool;
    CHECK_EQ(fork_once(&body), true);
    CHECK_GIVES(on_back_async(fork_once, &body), true);
    CHECK_EQ(fibonacci_direct(12), 144);
    CHECK_EQ(join_in_any_order(&(int){37}), 0);
}

static int fork_an_owned_value(void *unused)
{
    (void)unused;
    struct successor_frame next;
    successor_fork(&next, counted_new(41));
    struct counted *result = successor_join(&next);
    int value = counted_value(result);
    counted_release(result);
    return value;
}

TEST(a_fork_moves_owned_values)
{
    CHECK_EQ(fork_an_owned_value(NULL), 42);
    for (int round = 0; round < 100; round++)
        CHECK_GIVES(stolen_async(fork_an_owned_value, NULL), 42);
}

static int fail_in_fork(void *unused)
{
    (void)unused;
    gate_arrive(&gate);
    async_fail(EIO, "in a fork");
    return 0;
}

static int join_after_the_theft(void *unused)
{
    struct stolen_frame frame;
    stolen_fork(&frame, fail_in_fork, unused);
    gate_await(&gate, 1);
    return stolen_join(&frame);
}

static void check_fork_failure(ASYNC_FUTURE(int) joiner)
{
    CHECK_EQ(async_get(joiner, NULL), EIO);
    CHECK_TEXT(async_error_message(joiner), "in a fork");
    async_release(joiner);
}

TEST(promise3_a_join_raises_the_forks_failure_in_the_joiner)
{
    job *body = fail_in_fork;
    check_fork_failure(stolen_async(join_after_the_theft, NULL));
    start_stealing(1, "lifo");
    check_fork_failure(stolen_async(fork_once, &body));
    check_fork_failure(on_back_async(fork_once, &body));
    CHECK_UNCAUGHT(0);
    fork_once(&body);
    CHECK_UNCAUGHT(1);
}

TEST(promise1_a_fork_that_is_refused_fails_its_joiner)
{
    async_executor_stop(async_executor_find("steal"));
    job *body = answer;
    CHECK_ENDS(on_back_async(fork_once, &body), ASYNC_ESHUTDOWN);
}

struct helping {
    struct latch child_started, grandchild_started;
    int helper;
};

static int grandchild(void *context)
{
    struct helping *helping = context;
    helping->helper = gettid();
    latch_count_down(&helping->grandchild_started);
    return 0;
}

/* Stays busy until its own fork has started, which only the waiting parent is free to do. */
static int child(void *context)
{
    struct helping *helping = context;
    struct stolen_frame frame;
    latch_count_down(&helping->child_started);
    stolen_fork(&frame, grandchild, helping);
    latch_wait(&helping->grandchild_started);
    return stolen_join(&frame);
}

static int parent(void *unused)
{
    (void)unused;
    struct helping helping = {LATCH(1), LATCH(1), 0};
    struct stolen_frame frame;
    stolen_fork(&frame, child, &helping);
    latch_wait(&helping.child_started);
    stolen_join(&frame);
    return helping.helper == gettid();
}

TEST(a_joiner_helps_with_the_forks_of_the_call_that_it_awaits)
{
    for (int round = 0; round < 50; round++)
        CHECK_GIVES(stolen_async(parent, NULL), true);
}

static int visit(void *countdown)
{
    static _Atomic long visits;
    ASYNC_FUTURE(void) pending = countdown;
    tick_direct();
    /* Of every 2001 visits, the first 1000 each find two more. */
    if (visits++ % 2001 < 1000) {
        async_count_up(pending, 2);
        async_release(stolen_async(visit, async_retain(pending)));
        async_release(stolen_async(visit, async_retain(pending)));
    }
    async_count_down(pending);
    async_release(pending);
    return 0;
}

static int visit_all(void *unused)
{
    (void)unused;
    ASYNC_FUTURE(void) pending = async_countdown(1);
    async_release(stolen_async(visit, async_retain(pending)));
    return async_take(pending, NULL);
}

TEST(a_countdown_completes_work_that_spawns_more_work)
{
    CHECK_EQ(visit_all(NULL), 0);
    CHECK_EQ(ticks(), 2001);
    CHECK_GIVES(stolen_async(visit_all, NULL), 0);
    CHECK_EQ(ticks(), 4002);
}

static int submit_and_await_cancel(void *futures)
{
    for (int i = 0; i < 3; i++)
        ((ASYNC_FUTURE(int) *)futures)[i] = consume_async(counted_new(1));
    return await_cancel_direct(0);
}

TEST(promise1_a_stop_cancels_the_calls_in_a_workers_own_deque)
{
    start_stealing(1, "lifo");
    ASYNC_FUTURE(int) children[3];
    ASYNC_FUTURE(int) owner = run_async(submit_and_await_cancel, children);
    gate_await(&gate, 1);
    CHECK_EQ(stats_of("steal").queued, 3);
    CHECK_EQ(async_executor_stop(async_executor_find("steal")), 3);
    CHECK_GIVES(owner, 0);
    for (size_t i = 0; i < COUNT(children); i++)
        CHECK_ENDS(children[i], ASYNC_ECANCELLED);
}

static int submit_many(void *unused)
{
    (void)unused;
    for (int i = 0; i < 100000; i++)
        tick();
    return 0;
}

TEST(promise1_a_worker_can_submit_more_than_its_deque_holds)
{
    for (int parallelism = 1; parallelism <= 2; parallelism++, reset()) {
        start_stealing(parallelism, "lifo");
        CHECK_GIVES(run_async(submit_many, NULL), 0);
        async_shutdown();
        CHECK_EQ(ticks(), 100000);
    }
}

TEST(parallelism_can_change_under_load)
{
    async_executor *steal = async_executor_find("steal");
    struct async_config config = async_executor_config(steal);
    for (unsigned round = 0; round < 30; round++) {
        ASYNC_FUTURE(long) call = fibonacci_async(20);
        config.core_pool_size = config.max_pool_size = 1 + round * 3 % 7;
        CHECK_EQ(async_executor_configure(steal, &config), 0);
        long value = 0;
        CHECK_EQ(async_take(call, &value), 0);
        CHECK_EQ(value, 6765);
    }
}
