/* Shutting down, exiting, serving and forking. */
#include "fixture.h"

#include "capture.h"
#include "require.h"

#include <signal.h>

#define IMPATIENT "await-termination = 20ms\n"

/* A call that was given back has used neither a retry nor a crash. */
static void check_given_back(int count)
{
    struct database *database = database_open(store_address());
    CHECK_EQ(database_run(database,
                          "SELECT count(*) FROM %s WHERE state = 'ready' AND failures = 0"
                          " AND crashes = 0",
                          calls_table()),
             count);
    database_close(database);
}

static void open_at_shutdown(void *unused)
{
    (void)unused;
    async_await_shutdown_request(ASYNC_FOREVER);
    board->is_open = true;
}

TEST(a_shutdown_finishes_what_is_running_and_leaves_the_rest)
{
    start(WORKERS(1));
    ASYNC_FUTURE(int) running = act_async(1, HOLD), waiting = act_async(2, RETURN);
    struct id id = ID_OF(waiting);
    AWAIT(board->logged);
    async_execute(NULL, open_at_shutdown, NULL);
    CHECK_EQ(async_shutdown(), 0);
    CHECK_GIVES(running, 1);
    CHECK_ENDS(waiting, ASYNC_ESHUTDOWN);
    CHECK_TEXT(board_text(), "1");
    /* The next use starts the runtime again. */
    CHECK_GIVES(async_find_call(act, id.text), 2);
}

static void shut_down_with(const char *settings, int given_back)
{
    int before = board->logged;
    start(settings);
    ASYNC_FUTURE(int) calls[] = {act_async(1, HOLD), act_async(2, YIELD)};
    AWAIT(board->logged == before + given_back);
    capture_stderr();
    int code = async_shutdown();
    free(captured_stderr());
    CHECK(code == 0 || code == ASYNC_ETIMEOUT);
    for (size_t i = 0; i < COUNT(calls); i++)
        CHECK_ENDS(calls[i], ASYNC_ESHUTDOWN);
    check_given_back(given_back);
    /* The shutdown may have given up on a body that was slow to stop. */
    AWAIT(!board->running);
}

TEST(a_shutdown_gives_back_what_does_not_finish)
{
    shut_down_with(WORKERS(2) IMPATIENT, 2);
    shut_down_with(WORKERS(4) "wait-for-tasks-to-complete-on-shutdown = false\n", 4);
}

static int wait_for_delayed(int value)
{
    ASYNC_FUTURE(int) call = act_after(HOUR, value, RETURN);
    board_log(value);
    int code = async_take(call, NULL);
    async_fail(code, "the wait failed");
    return 0;
}

TEST(a_shutdown_ends_the_wait_of_a_body_and_gives_it_back)
{
    start("");
    async_replace(step, wait_for_delayed);
    step_fire(1);
    AWAIT(board->logged);
    CHECK_EQ(async_shutdown(), 0);
    check_given_back(1);
}

TEST(an_executor_that_is_shut_down_takes_no_more_calls)
{
    start(WORKERS(1));
    ASYNC_FUTURE(int) running = act_async(1, HOLD), waiting = act_async(2, RETURN);
    AWAIT(board->logged);
    async_executor_shutdown(jobs());
    CHECK_ENDS(act_async(3, RETURN), ASYNC_ESHUTDOWN);
    CHECK_ENDS(waiting, ASYNC_ESHUTDOWN);
    board->is_open = true;
    CHECK_GIVES(running, 1);
    CHECK_EQ(async_executor_await_termination(jobs(), ASYNC_FOREVER), 0);
    await_idle();
    check_given_back(1);
}

TEST(an_executor_that_is_stopped_gives_its_calls_back)
{
    start(WORKERS(1));
    ASYNC_FUTURE(int) running = act_async(1, HOLD);
    note(2);
    AWAIT(board->logged);
    async_executor_stop(jobs());
    CHECK_ENDS(running, ASYNC_ESHUTDOWN);
    CHECK_EQ(async_executor_await_termination(jobs(), ASYNC_FOREVER), 0);
    check_given_back(2);
}

TEST(a_signal_makes_a_worker_give_its_calls_back)
{
    start_producer();
    ASYNC_FUTURE(int) calls[] = {act_async(1, HOLD), act_async(2, YIELD)};
    const int signals[] = {SIGTERM, SIGINT};
    for (size_t i = 0; i < COUNT(signals); i++) {
        int before = board->logged;
        capture_stderr();
        pid_t worker = launch("peer", "only-serve", "[jobs]\n" IMPATIENT);
        AWAIT(board->logged == before + 2);
        kill(worker, signals[i]);
        CHECK_EQ(await_exit(worker), 0);
        free(captured_stderr());
        check_given_back(2);
    }
    board->is_open = true;
    pid_t worker = launch_worker("");
    CHECK_GIVES(calls[0], 1);
    CHECK_GIVES(calls[1], 2);
    stop_worker(worker);
}

TEST(a_body_that_will_not_stop_does_not_keep_its_worker)
{
    start_producer();
    act_fire(1, HOLD_DEAF);
    capture_stderr();
    pid_t worker = launch_worker("[jobs]\n" IMPATIENT);
    AWAIT(board->logged);
    stop_worker(worker);
    free(captured_stderr());
    check_given_back(1);
}

static int try_to_serve(int depth)
{
    (void)depth;
    return async_serve();
}

TEST(a_body_cannot_serve)
{
    start("");
    async_replace(step, try_to_serve);
    CHECK_GIVES(step_async(0), ASYNC_EINVAL);
}

TEST(an_exit_gives_calls_back_and_does_not_drain_the_store)
{
    start_producer();
    capture_stderr();
    CHECK_EQ(await_exit(launch("peer", "exit-while-running", WORKERS(1) IMPATIENT)), 0);
    free(captured_stderr());
    CHECK_TEXT(board_text(), "1");
    check_given_back(2);
}

TEST(calls_from_exit_handlers_are_stored)
{
    start_producer();
    CHECK_EQ(await_exit(launch("peer", "call-at-exit", "")), 0);
    CHECK_EQ(rows(), 3);
    CHECK_EQ(await_exit(launch("peer", "first-call-at-exit", "")), 0);
    CHECK_EQ(rows(), 6);
    CHECK_EQ(stored().running, 0);
}

TEST(a_daemon_keeps_its_workers_and_futures)
{
    CHECK_EQ(await_exit(launch("peer", "become-daemon", "")), 0);
    AWAIT(board->ready);
}

TEST(workers_go_on_if_a_daemon_cannot_be_prepared)
{
    start("");
    ASYNC_FUTURE(int) call = act_async(1, HOLD);
    AWAIT(board->logged);
    CHECK_EQ(async_daemon_prepare(async_millis(1)), ASYNC_ETIMEOUT);
    CHECK_GIVES(add_async(1, 2), 3);
    board->is_open = true;
    CHECK_GIVES(call, 1);
    CHECK_TEXT(board_text(), "1");
}

#ifndef TESTS_CANNOT_FORK_WITH_THREADS
static _Noreturn void submit_then_serve(ASYNC_FUTURE(int) inherited)
{
    REQUIRE(async_take(inherited, NULL) == ASYNC_EFORKED);
    ASYNC_FUTURE(int) call = act_async(2, RETURN);
    REQUIRE(async_get_timed(call, NULL, async_millis(30)) == ASYNC_ETIMEOUT);
    _exit(async_serve() != 0);
}

TEST(the_child_of_a_fork_only_submits_until_it_serves)
{
    start(WORKERS(1));
    ASYNC_FUTURE(int) call = act_async(1, HOLD);
    AWAIT(board->logged);
    REQUIRE(fflush(NULL) == 0);
    pid_t child = fork();
    if (child == 0)
        submit_then_serve(call);
    AWAIT(board->logged == 2);
    CHECK_EQ(board->entries[1].process, child);
    stop_worker(child);
    board->is_open = true;
    CHECK_GIVES(call, 1);
    CHECK_TEXT(board_text(), "1 2");
}
#endif
