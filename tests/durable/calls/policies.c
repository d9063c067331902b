/* Delays, retries, timeouts, crashes, priorities and limits. */
#include "fixture.h"

#include <signal.h>

#define MILLISECOND INT64_C(1000000)

TEST(a_delay_holds_across_a_restart)
{
    start_producer();
    int64_t before = now_ns();
    struct id soon = RELEASED(act_after(async_millis(150), 1, RETURN));
    async_release(act_after(HOUR, 2, RETURN));
    async_release(act_after(ASYNC_FOREVER, 3, RETURN));
    start("");
    CHECK_GIVES(async_find_call(act, soon.text), 1);
    CHECK(board->entries[0].time - before >= 149 * MILLISECOND);
    CHECK_GIVES(act_after(async_millis(-5), 4, RETURN), 4);
    await_idle();
    CHECK_EQ(stored().delayed, 2);
}

TEST(the_test_clock_does_not_move_the_store)
{
    start("");
    async_clock_freeze(ASYNC_TODAY);
    async_release(act_after(HOUR, 1, RETURN));
    CHECK_EQ(async_clock_advance(async_seconds(7200)), 0);
    CHECK_GIVES(act_after(async_millis(1), 2, FAIL_TWICE), 2);
    CHECK_TEXT(board_text(), "2 2 2");
    async_clock_resume();
}

TEST(a_call_is_retried_five_times_with_one_id)
{
    start("");
    ASYNC_FUTURE(int) call = act_async(1, FAIL);
    struct id id = ID_OF(call);
    CHECK_ENDS(call, EIO);
    CHECK_TEXT(async_last_error(), "attempt 6 failed");
    CHECK_EQ(board->logged, 6);
    for (int i = 0; i < board->logged; i++)
        CHECK_TEXT(board->entries[i].id, id.text);
    CHECK_EQ(stored().dead, 1);
}

TEST(a_retry_goes_on_in_another_process)
{
    start("[jobs]\nretry-delay = 100ms\n");
    struct id id = RELEASED(act_async(1, FAIL_TWICE));
    AWAIT(board->logged);
    start_producer();
    pid_t worker = launch_worker("");
    CHECK_GIVES(async_find_call(act, id.text), 1);
    CHECK_TEXT(board_text(), "1 1 1");
    stop_worker(worker);
}

TEST(only_the_chosen_codes_are_retried)
{
    start("[function act]\nretry-on = EAGAIN\n[function once]\nno-retry-on = EIO\n"
          "[function keyed]\nretry-on = EIO\n");
    CHECK_ENDS(act_async(1, FAIL_TWICE), EIO);
    CHECK_ENDS(once_async(2, FAIL_TWICE), EIO);
    CHECK_GIVES(keyed_async("k", 3, FAIL_TWICE), 3);
    CHECK_TEXT(board_text(), "1 2 3 3 3");
}

TEST(the_timeout_of_the_worker_applies_to_each_attempt)
{
    start(WORKERS(0) "timeout = 1h\n");
    pid_t worker = launch_worker("[jobs]\ntimeout = 10ms\nmax-retries = 1\n");
    CHECK_ENDS(act_async(1, HOLD), ASYNC_ETIMEOUT);
    CHECK_TEXT(board_text(), "1 1");
    CHECK_EQ(board->most_running, 1);
    stop_worker(worker);
}

static void await_renewal(void)
{
    const char *query = is_postgresql()
                            ? "SELECT floor(extract(epoch FROM renewed)) FROM asyncgen.calls"
                            : "SELECT renewed / 1000000 FROM asyncgen_calls";
    struct database *database = database_open(store_address());
    for (long claimed = database_run(database, "%s", query);
         database_run(database, "%s", query) == claimed;)
        sleep_micros(10000);
    database_close(database);
}

TEST(a_slow_call_keeps_its_lease)
{
    start("[jobs]\nlease = 4s\n");
    pid_t worker = launch_worker("[jobs]\nlease = 4s\n");
    ASYNC_FUTURE(int) call = act_async(1, HOLD);
    AWAIT(board->logged);
    await_renewal();
    board->is_open = true;
    CHECK_GIVES(call, 1);
    CHECK_TEXT(board_text(), "1");
    stop_worker(worker);
}

TEST(a_crash_counts_as_an_attempt_but_uses_no_retry)
{
    const char *settings = "[jobs]\nmax-retries = 0\n";
    start_producer();
    ASYNC_FUTURE(int) call = act_async(1, CRASH_ONCE);
    CHECK_EQ(await_exit(launch("peer", "serve", settings)), -SIGKILL);
    end_leases();
    pid_t worker = launch_worker(settings);
    CHECK_GIVES(call, 1);
    CHECK_TEXT(board->entries[1].id, board->entries[0].id);
    stop_worker(worker);
}

TEST(a_call_that_keeps_crashing_is_dead)
{
    const char *settings = "[jobs]\nmax-crashes = 2\n";
    start_producer();
    struct id id = RELEASED(act_async(1, CRASH));
    for (int i = 0; i < 2; i++) {
        CHECK_EQ(await_exit(launch("peer", "serve", settings)), -SIGKILL);
        end_leases();
    }
    start(settings);
    CHECK_EQ(next_uncaught().code, ASYNC_ECRASHED);
    CHECK_ENDS(async_find_call(act, id.text), ASYNC_ECRASHED);
    CHECK_TEXT(board_text(), "1 1");
}

TEST(higher_priorities_run_first)
{
    start_producer();
    ranked_fire(-1, 6);
    ranked_fire(0, 4);
    note(5);
    ranked_fire(7, 2);
    ranked_fire(7, 3);
    ranked_fire(INT32_MAX, 1);
    start(ONE_BY_ONE);
    await_idle();
    CHECK_TEXT(board_text(), "1 2 3 4 5 6");
}

TEST(each_process_has_its_own_concurrency_limit)
{
    const char *settings = WORKERS(3) "[function act]\nconcurrency-limit = 1\n";
    start(settings);
    pid_t worker = launch_worker(settings);
    for (int i = 0; i < 6; i++)
        act_fire(i, HOLD);
    AWAIT(board->running == 2);
    /* The calls that are held back do not keep other functions out. */
    CHECK_GIVES(add_async(1, 2), 3);
    CHECK_EQ(stored().waiting, 4);
    board->is_open = true;
    await_idle();
    CHECK_EQ(board->most_running, 2);
    CHECK_EQ(board->logged, 6);
    stop_worker(worker);
}

TEST(a_rate_limit_spaces_the_starts)
{
    start("[function act]\nrate-limit = 50/s\n[function once]\nrate-limit = 1/h\n");
    int64_t before = now_ns();
    for (int i = 0; i < 5; i++)
        act_fire(i, RETURN);
    await_idle();
    CHECK(board->entries[4].time - before >= 80 * MILLISECOND);

    /* A call that waits for its rate holds up neither other calls nor a shutdown. */
    CHECK_GIVES(once_async(1, RETURN), 1);
    struct id held = RELEASED(once_async(2, GIVE_ATTEMPT));
    CHECK_GIVES(add_async(1, 2), 3);
    start("");
    CHECK_GIVES(async_find_call(once, held.text), 1);
}
