/* Calls that race with cancels, shutdowns and each other. */
#include "fixture.h"

TEST(cancels_race_with_workers)
{
    start("");
    pid_t worker = launch_worker("");
    int started = 0;
    for (int i = 0; i < 60; i++) {
        ASYNC_FUTURE(int) call = act_async(i, RETURN);
        sleep_micros(i * 20L);
        bool never_starts = async_cancel(call);
        int code = async_take(call, NULL);
        CHECK(code == ASYNC_ECANCELLED || (code == 0 && !never_starts));
        await_idle();
        CHECK(board->logged == started + (code == 0) || (code && !never_starts));
        started = board->logged;
    }
    stop_worker(worker);
}

static void *cancel_all(void *subject)
{
    ASYNC_FUTURE(int) *calls = subject;
    for (; *calls; calls++)
        async_cancel(*calls);
    return NULL;
}

TEST(a_cancel_that_races_with_the_close_of_its_batch_is_not_lost)
{
    start_producer();
    for (int round = 0; round < 10; round++) {
        ASYNC_FUTURE(int) calls[9] = {0};
        async_batch *batch = async_batch_open();
        for (size_t i = 0; i + 1 < COUNT(calls); i++)
            calls[i] = act_async(1, RETURN);
        pthread_t thread;
        CHECK_EQ(pthread_create(&thread, NULL, cancel_all, calls), 0);
        sleep_micros(round * 10L);
        CHECK_EQ(async_batch_close(batch), 0);
        pthread_join(thread, NULL);
        for (size_t i = 0; calls[i]; i++)
            CHECK_ENDS(calls[i], ASYNC_ECANCELLED);
    }
    CHECK_EQ(stored().waiting, 0);
}

struct callers {
    atomic_bool must_stop;
    atomic_int made, accepted, wrong;
};

static void *keep_calling(void *subject)
{
    struct callers *callers = subject;
    while (!callers->must_stop) {
        ASYNC_FUTURE(int) call = add_async(1, 2);
        int sum = 3, code = async_get(call, &sum);
        callers->wrong += sum != 3 || (code && code != ASYNC_ESHUTDOWN);
        callers->accepted += !code || strstr(async_error_message(call), "remains in the store");
        callers->made += !code;
        async_release(call);
        sleep_micros(code ? 200 : 0);
    }
    return NULL;
}

TEST(a_call_that_races_with_a_shutdown_says_whether_it_was_stored)
{
    start("");
    struct callers callers = {0};
    pthread_t threads[3];
    for (size_t i = 0; i < COUNT(threads); i++)
        CHECK_EQ(pthread_create(&threads[i], NULL, keep_calling, &callers), 0);
    for (int round = 0; round < 8; round++) {
        int before = callers.made;
        AWAIT(callers.made > before + round);
        CHECK_EQ(async_shutdown(), 0);
    }
    callers.must_stop = true;
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    CHECK_EQ(callers.wrong, 0);
    CHECK_EQ(rows(), callers.accepted);
    await_idle();
}

static int count_leaves(int depth)
{
    if (!depth)
        return 1;
    ASYNC_FUTURE(int) left = step_async(depth - 1), right = post_async(depth - 1);
    int sum = outcome(right);
    return sum + outcome(left);
}

TEST(a_tree_of_waits_spreads_over_two_small_executors)
{
    start(WORKERS(2) "[mail]\npool-size = 2\n");
    async_replace(step, count_leaves);
    async_replace(post, count_leaves);
    CHECK_GIVES(step_async(5), 32);
    CHECK_EQ(rows(), 63);
}

TEST(calls_that_were_claimed_ahead_of_a_slow_one_go_back)
{
    start_producer();
    async_batch *batch = async_batch_open();
    for (int i = 0; i < 200; i++)
        add_fire(i, i);
    act_fire(1, HOLD);
    for (int i = 0; i < 50; i++)
        add_fire(i, i);
    CHECK_EQ(async_batch_close(batch), 0);
    start(WORKERS(1));
    AWAIT(board->logged && stored().running == 1);
    /* After a pause it may also have given back some of the calls before the slow one. */
    struct database *database = database_open(store_address());
    CHECK_EQ(database_run(database,
                          "SELECT count(*) FROM %s WHERE state IN ('ready', 'succeeded')"
                          " AND failures = 0 AND crashes = 0",
                          calls_table()),
             250);
    database_close(database);
}
