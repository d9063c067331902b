/* fork and async_daemon_prepare, with calls that policies are holding back. */
#include "require.h"
#include "scratch.h"
#include "setup.h"

#include <sys/wait.h>

/* Under ThreadSanitizer and qemu, the child of a process that has threads cannot start any. */
#ifdef TESTS_CANNOT_FORK_WITH_THREADS
#define CAN_FORK false
#else
#define CAN_FORK true
#endif

static ASYNC_FUTURE(int) held[4];

static void hold_calls(void)
{
    start_with(ONE_THREAD "[function keyed]\nmax-retries=1\n[function plain]\nrate-limit=1/2s\n"
                          "[function keep_key]\nconcurrency-limit=1\n"
                          "[function nightly]\ncron=3 0 0 1 1 *");
    take_key(2);
    CHECK_GIVES(plain_async(PLAN(0)), 1);
    held[0] = keyed_async(1, PLAN('a', .failures = 1));
    held[1] = keyed_async(1, PLAN('b'));
    held[2] = plain_async(PLAN('c'));
    held[3] = keyed_async(2, PLAN('d'));
    advance(0);
}

static bool held_calls_run(void)
{
    bool passed = async_clock_advance(async_seconds(4)) == 0;
    free_key();
    for (size_t i = 0; i < COUNT(held); i++)
        passed &= async_take(held[i], NULL) == 0;
    return passed && strcmp(times(), "a0 a1 b1 c2 n3 d4") == 0;
}

static void in_child(void (*scene)(void))
{
    pid_t child = fork();
    if (!child) {
        alarm(300);
        scene();
        _exit(0);
    }
    int status = -1;
    CHECK_EQ(waitpid(child, &status, 0), child);
    CHECK_EQ(status, 0);
}

static void start_empty(void)
{
    REQUIRE(outcome(keyed_async(1, PLAN('p'))) == 1);
    for (size_t i = 0; i < COUNT(held); i++) {
        (void)async_cancel(held[i]);
        REQUIRE(outcome(held[i]) == ASYNC_EFORKED);
    }
    REQUIRE(outcome(keyed_async(2, PLAN('q'))) == 1);
    free_key();
    ASYNC_FUTURE(int) rated = plain_async(PLAN('r'));
    REQUIRE(async_clock_advance(async_seconds(10)) == 0);
    REQUIRE(outcome(rated) == 1);
    REQUIRE(stats().queued == 0);
    REQUIRE(reload_with(ONE_THREAD "[function nightly]\ncron=@hourly") == 0);
    REQUIRE(async_clock_advance(async_seconds(HOUR)) == 0);
    REQUIRE(strcmp(order(), "apqr") == 0);

    /* A runtime that the child starts afresh is its own. */
    REQUIRE(restart_with("[function nightly]\ncron=@hourly") == 0);
    async_clock_freeze(NEW_YEAR);
    REQUIRE(async_clock_advance(async_seconds(HOUR)) == 0);
    REQUIRE(strchr(order(), 'n') != NULL);
    REQUIRE(async_shutdown() == 0);
}

static void resume_as_daemon(void)
{
    REQUIRE(async_daemon_resume() == 0);
    REQUIRE(held_calls_run());
    REQUIRE(async_shutdown() == 0);
}

TEST(the_child_of_a_fork_has_no_held_calls_no_taken_keys_and_no_schedules)
{
    hold_calls();
    if (CAN_FORK)
        in_child(start_empty);
    CHECK(held_calls_run());
}

TEST(a_daemon_takes_held_calls_and_schedules_along)
{
    hold_calls();
    CHECK_EQ(async_daemon_prepare(ASYNC_FOREVER), 0);
    if (CAN_FORK)
        in_child(resume_as_daemon);
    CHECK_EQ(async_daemon_resume(), 0);
    CHECK(held_calls_run());
}

static ASYNC_FUTURE(int) behind;

static int fork_in_body(void)
{
    pid_t child = fork();
    if (!child) {
        alarm(300);
        REQUIRE(outcome(behind) == ASYNC_EFORKED);
        REQUIRE(outcome(keyed_async(1, PLAN(0))) == 1);
        _exit(0);
    }
    int status = -1;
    return waitpid(child, &status, 0) == child ? status : -1;
}

TEST(a_body_that_has_a_key_and_a_permit_can_fork)
{
    start_with(THREADS(2) "[function keyed]\nconcurrency-limit=1\ntimeout=1h\nmax-retries=1");
    ASYNC_FUTURE(int)
    call = keyed_async(1, PLAN(0, .gated = true, .job = CAN_FORK ? fork_in_body : NULL));
    behind = keyed_async(1, PLAN(0));
    gate_open(&gate);
    CHECK_GIVES(call, !CAN_FORK);
    CHECK_GIVES(behind, 1);
}
