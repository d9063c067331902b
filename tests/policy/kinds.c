/* Every policy on every type of executor. No body blocks, since some run on the test's thread. */
#include "setup.h"

#include <stdio.h>

enum driver {
    BY_RUNTIME,
    BY_LOOP,
    BY_PROGRAM
};

static const struct kind {
    const char *settings;
    enum driver driver;
    bool forces_sync;
} kinds[] = {
    {.settings = "core-pool-size=1\nmax-pool-size=2\nqueue-capacity=8"},
    {.settings = "core-pool-size=1\nmax-pool-size=2\nqueue-capacity=0"},
    {.settings = "type=scheduled\npool-size=2"},
    {.settings = "type=cached\nmax-pool-size=2"},
    {.settings = "type=single"},
    {.settings = "type=thread-per-task\nconcurrency-limit=2"},
    {.settings = "type=fork-join\nparallelism=2"},
    {.settings = "type=sync"},
    {.settings = "type=pool", .forces_sync = true},
    {.settings = "type=external", .driver = BY_LOOP},
    {.settings = "type=external", .driver = BY_PROGRAM},
};

static const struct kind *kind;
static async_executor *loop;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static async_task *tasks[64];
static size_t tasks_taken, tasks_run;

static bool take_task(async_task *task, void *unused)
{
    (void)unused;
    pthread_mutex_lock(&lock);
    tasks[tasks_taken++ % COUNT(tasks)] = task;
    pthread_mutex_unlock(&lock);
    return true;
}

/* Runs some of the calls that only the test's thread can, and returns their number. */
static size_t drive(void)
{
    if (kind->driver == BY_LOOP)
        return async_loop_run(loop);
    pthread_mutex_lock(&lock);
    async_task *task = tasks_run < tasks_taken ? tasks[tasks_run++ % COUNT(tasks)] : NULL;
    pthread_mutex_unlock(&lock);
    if (task)
        async_task_run(task);
    return task != NULL;
}

static void pass_seconds(int seconds)
{
    for (int second = 0; second <= seconds; second++)
        for (advance(second > 0); drive();)
            advance(0);
}

static void on_every_kind(const char *settings, void (*scene)(void))
{
    for (kind = kinds; kind < kinds + COUNT(kinds); kind++) {
        label("kind %td, %s", kind - kinds, kind->settings);
        if (kind->forces_sync)
            setenv("ASYNC_FORCE_SYNC", "1", 1);
        start_with("[default]\n%s\n%s", kind->settings, settings);
        if (kind->driver == BY_LOOP)
            CHECK((loop = async_loop_open("default")) != NULL);
        if (kind->driver == BY_PROGRAM)
            CHECK(async_executor_register("default", take_task, NULL) != NULL);
        scene();
        if (kind->driver == BY_LOOP)
            async_loop_close(loop);
        clean_up();
        unsetenv("ASYNC_FORCE_SYNC");
    }
}

static void retry_each_kind_of_call(void)
{
    ASYNC_FUTURE(int) call = plain_async(PLAN('a', .failures = 2));
    ASYNC_FUTURE(int) stage = plain_then_run(async_done(), PLAN('b', .failures = ALWAYS));
    ASYNC_FUTURE(int) delayed = plain_after(async_seconds(1), PLAN('c', .failures = 1));
    ASYNC_FUTURE(void)
    runs = plain_every(async_fixed_delay(async_seconds(1), async_seconds(2)),
                       PLAN('d', .failures = 1));
    pass_seconds(4);
    (void)async_cancel(runs);
    CHECK_TEXT(times(), "a0 b0 a1 b1 c1 d1 c2 d2 a3 b3 d4 n4");
    CHECK_GIVES(call, 3);
    CHECK_ENDS(stage, EIO);
    CHECK_GIVES(delayed, 2);
    CHECK_ENDS(runs, ASYNC_ECANCELLED);
}

TEST(retries_and_cron_work_on_every_kind)
{
    on_every_kind("[function plain]\nmax-retries=2\n[function nightly]\ncron=4 0 0 1 1 *",
                  retry_each_kind_of_call);
}

static ASYNC_FUTURE(int) never(void)
{
    return aside_after(async_seconds(HOUR), PLAN('x'));
}

static void time_out_in_turn(void)
{
    ASYNC_FUTURE(int) first = later_async('a', never);
    ASYNC_FUTURE(int) second = later_async('b', never);
    pass_seconds(4);
    CHECK_TEXT(times(), "a0 b2");
    CHECK_ENDS(first, ASYNC_ETIMEOUT);
    CHECK_ENDS(second, ASYNC_ETIMEOUT);
}

TEST(timeouts_and_concurrency_limits_work_on_every_kind)
{
    on_every_kind("[function later]\ntimeout=2s\nconcurrency-limit=1", time_out_in_turn);
}

static void cancel_a_scope_in_mid_flight(void)
{
    async_scope *scope = async_scope_open(async_seconds(5));
    keyed_ranked_fire(1, 0, PLAN('a', .failures = 1));
    keyed_ranked_fire(1, 9, PLAN('b', .failures = ALWAYS));
    keyed_ranked_fire(1, -9, PLAN('x'));
    ASYNC_FUTURE(void) closed = async_scope_close(scope);
    ASYNC_FUTURE(int) outsider = keyed_ranked_async(1, 1, PLAN('c'));
    pass_seconds(7);
    CHECK_TEXT(times(), "a0 a2 b4 c6");
    CHECK_ENDS(closed, ASYNC_ETIMEOUT);
    CHECK_GIVES(outsider, 1);
}

TEST(a_keyed_call_is_retried_under_a_rate_in_a_scope_that_is_cancelled_on_every_kind)
{
    on_every_kind("[function keyed_ranked]\nmax-retries=9\nrate-limit=1/2s\nconcurrency-limit=1\n"
                  "timeout=1m",
                  cancel_a_scope_in_mid_flight);
}

static int take_later_call(void)
{
    return outcome(keyed_async(1, PLAN('b')));
}

static ASYNC_FUTURE(int) return_later_call(void)
{
    return keyed_async(2, PLAN(0));
}

static void wait_for_own_key(void)
{
    ASYNC_FUTURE(int) returner = keyed_later_async(2, 'r', return_later_call);
    pass_seconds(0);
    CHECK_ENDS(returner, ASYNC_EDEADLOCK);
    ASYNC_FUTURE(int) waiter = keyed_async(1, PLAN('a', .job = take_later_call));
    pass_seconds(0);
    CHECK_GIVES(waiter, ASYNC_EDEADLOCK);
    pass_seconds(0);
    CHECK_TEXT(order(), "rab");
}

TEST(needing_a_later_call_with_the_same_key_is_a_deadlock_on_every_kind)
{
    on_every_kind("", wait_for_own_key);
}

static bool forward(async_task *task, void *unused)
{
    (void)unused;
    async_task_forward(task, async_executor_find("aside"));
    return true;
}

TEST(policies_hold_for_calls_that_the_program_forwards)
{
    start_with("[default]\ntype=external\n[function keyed]\nmax-retries=1\ntimeout=5s");
    CHECK(async_executor_register("default", forward, NULL) != NULL);
    ASYNC_FUTURE(int) first = keyed_async(1, PLAN('a', .sleeps = 9));
    keyed_fire(1, PLAN('b', .failures = 1));
    advance(20);
    CHECK_ENDS(first, ASYNC_ETIMEOUT);
    CHECK_TEXT(times(), "a0 a6 b11 b12");
}
