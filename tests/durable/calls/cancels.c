/* Cancelling a stored call in each of its states, and the ways in which a cancel flows into one. */
#include "fixture.h"

#include "capture.h"

#include <signal.h>

static void check_cancelled(ASYNC_FUTURE(int) call)
{
    struct id id = ID_OF(call);
    CHECK_ENDS(call, ASYNC_ECANCELLED);
    CHECK_EQ(state_of(id), ASYNC_CALL_CANCELLED);
    CHECK_ENDS(async_find_call(act, id.text), ASYNC_ECANCELLED);
}

TEST(a_waiting_or_delayed_call_never_starts)
{
    start_producer();
    ASYNC_FUTURE(int) calls[] = {act_async(1, RETURN), act_after(HOUR, 2, RETURN)};
    for (size_t i = 0; i < COUNT(calls); i++) {
        CHECK(async_cancel(calls[i]));
        CHECK(async_cancel(calls[i]));
        check_cancelled(calls[i]);
    }
    start("");
    await_idle();
    CHECK_TEXT(board_text(), "");
}

static void cancel_while_running(void)
{
    ASYNC_FUTURE(int) call = act_async(1, HOLD);
    AWAIT(board->logged);
    CHECK(!async_cancel(call));
    check_cancelled(call);
    CHECK_EQ(board->stopped, 1);
    await_idle();
    CHECK_TEXT(board_text(), "1");
}

TEST(a_body_here_is_asked_to_stop_and_not_retried)
{
    start("");
    cancel_while_running();
}

TEST(a_body_elsewhere_is_asked_to_stop_and_not_retried)
{
    start_producer();
    pid_t worker = launch_worker("");
    cancel_while_running();
    stop_worker(worker);
}

TEST(a_body_that_ignores_a_cancel_keeps_its_result)
{
    start("");
    ASYNC_FUTURE(int) call = act_async(1, HOLD_DEAF);
    struct id id = ID_OF(call);
    AWAIT(board->logged);
    CHECK(!async_cancel(call) && !async_is_done(call));
    board->is_open = true;
    CHECK_EQ(async_get(call, NULL), 0);
    CHECK(!async_cancel(call));
    CHECK_GIVES(call, 1);
    CHECK_EQ(state_of(id), ASYNC_CALL_SUCCEEDED);
}

TEST(a_call_that_waits_for_a_retry_has_started_already)
{
    start("[jobs]\nretry-delay = 5m\n");
    ASYNC_FUTURE(int) call = act_async(1, FAIL);
    AWAIT(stored().retrying);
    CHECK(!async_cancel(call));
    check_cancelled(call);
}

TEST(a_cancelled_call_of_a_dead_worker_does_not_run_again)
{
    start_producer();
    pid_t worker = launch_worker("");
    ASYNC_FUTURE(int) call = act_async(1, HOLD_DEAF);
    AWAIT(board->logged);
    kill(worker, SIGKILL);
    CHECK_EQ(await_exit(worker), -SIGKILL);
    CHECK(!async_cancel(call));
    end_leases();
    worker = launch_worker("");
    check_cancelled(call);
    CHECK_TEXT(board_text(), "1");
    stop_worker(worker);
}

TEST(a_cancel_from_another_process_settles_the_future)
{
    start(WORKERS(1));
    ASYNC_FUTURE(int) running = act_async(1, HOLD), waiting = act_async(2, RETURN);
    AWAIT(board->logged);
    CHECK_EQ(run_jobs("cancel", ID_OF(waiting)), 0);
    check_cancelled(waiting);
    CHECK_EQ(run_jobs("cancel", ID_OF(running)), 0);
    check_cancelled(running);
    CHECK_TEXT(board_text(), "1");
}

TEST(a_cancel_that_cannot_be_stored_is_reported_and_may_be_repeated)
{
    start_producer();
    ASYNC_FUTURE(int) call = act_async(1, RETURN);
    capture_stderr();
    set_format(999);
    CHECK(!async_cancel(call));
    CHECK_CONTAINS(next_uncaught().message, "cannot cancel");
    set_format(1);
    CHECK(async_cancel(call));
    check_cancelled(call);
    free(captured_stderr());
}

TEST(a_cancel_reaches_the_call_that_a_body_returned)
{
    start("");
    ASYNC_FUTURE(int) call = pass_on_async(1, HOLD);
    AWAIT(board->logged);
    CHECK(!async_cancel(call));
    CHECK_ENDS(call, ASYNC_ECANCELLED);
    await_idle();
    CHECK_EQ(board->stopped, 1);
}

TEST(a_timeout_cancels_unless_the_future_is_shared)
{
    start_producer();
    ASYNC_FUTURE(int) alone = act_async(1, RETURN), shared = act_async(2, RETURN);
    struct id id = ID_OF(alone);
    CHECK_EQ(async_get_timed(alone, NULL, async_millis(1)), ASYNC_ETIMEOUT);
    CHECK_EQ(state_of(id), ASYNC_CALL_PENDING);
    CHECK_ENDS(async_timeout(alone, async_millis(1)), ASYNC_ETIMEOUT);
    AWAIT(state_of(id) == ASYNC_CALL_CANCELLED);
    CHECK_ENDS(async_timeout(async_retain(shared), async_millis(1)), ASYNC_ETIMEOUT);
    CHECK_EQ(state_of(RELEASED(shared)), ASYNC_CALL_PENDING);
}

TEST(a_cancel_flows_through_stages_and_combinators)
{
    start_producer();
    ASYNC_FUTURE(int) calls[5];
    struct id ids[COUNT(calls)];
    for (size_t i = 0; i < COUNT(calls); i++) {
        calls[i] = act_async(1, RETURN);
        ids[i] = ID_OF(calls[i]);
    }
    ASYNC_FUTURE(void)
    outer[] = {async_ignore(plain_step_then(step_then(calls[0]))),
               async_ignore(async_gather(calls + 1, 2)), async_ignore(async_any(calls + 3, 2))};
    for (size_t i = 0; i < COUNT(outer); i++) {
        async_cancel(outer[i]);
        CHECK_ENDS(outer[i], ASYNC_ECANCELLED);
    }
    for (size_t i = 0; i < COUNT(ids); i++)
        CHECK_EQ(state_of(ids[i]), ASYNC_CALL_CANCELLED);
    CHECK_EQ(rows(), COUNT(ids));
}

TEST(all_or_fail_cancels_the_other_calls)
{
    start("[jobs]\nmax-retries = 0\n");
    ASYNC_FUTURE(int) calls[] = {act_after(HOUR, 1, RETURN), act_async(2, HOLD), NULL};
    struct id delayed = ID_OF(calls[0]), running = ID_OF(calls[1]);
    AWAIT(board->logged);
    calls[2] = act_async(3, FAIL);
    CHECK_ENDS(async_all_or_fail(calls, 3), EIO);
    AWAIT(state_of(delayed) == ASYNC_CALL_CANCELLED && state_of(running) == ASYNC_CALL_CANCELLED);
}

TEST(the_loser_of_a_race_stays_in_the_store)
{
    start("");
    ASYNC_FUTURE(int) calls[] = {act_after(HOUR, 1, RETURN), act_async(2, RETURN)};
    struct id loser = ID_OF(calls[0]);
    CHECK_GIVES(async_any(calls, 2), 2);
    start("");
    CHECK_EQ(state_of(loser), ASYNC_CALL_PENDING);
}

TEST(a_durable_call_is_not_a_member_of_a_scope)
{
    start_producer();
    async_scope *scope = async_scope_open(ASYNC_FOREVER);
    ASYNC_FUTURE(int) call = act_async(1, RETURN);
    note(2);
    CHECK_ENDS(async_scope_close(scope), 0);

    scope = async_scope_open(async_millis(1));
    ASYNC_FUTURE(int) member = plain_step_then(async_retain(call));
    CHECK_ENDS(async_scope_close(scope), ASYNC_ETIMEOUT);
    CHECK(async_take(member, NULL) != 0);
    CHECK_EQ(stored().waiting, 2);
    async_release(call);
}

TEST(a_shutdown_cancels_nothing_that_is_stored)
{
    start_producer();
    ASYNC_FUTURE(int) pair[] = {act_async(1, RETURN), act_async(2, RETURN)};
    ASYNC_FUTURE(void)
    outer[] = {async_all_or_fail(pair, 2), async_ignore(plain_step_then(act_async(3, RETURN))),
               async_ignore(async_timeout(act_async(4, RETURN), HOUR))};
    ASYNC_FUTURE(void) repeated = act_every(async_fixed_delay(async_millis(0), HOUR), 5, RETURN);
    AWAIT(stored().waiting == 5);
    CHECK_EQ(async_shutdown(), 0);
    for (size_t i = 0; i < COUNT(outer); i++)
        CHECK_ENDS(outer[i], ASYNC_ESHUTDOWN);
    CHECK(async_take(repeated, NULL) != 0);
    start_producer();
    CHECK_EQ(stored().waiting, 5);
}

TEST(a_failure_that_a_shutdown_caused_does_not_flow_into_the_store)
{
    start_producer();
    ASYNC_FUTURE(int) pair[] = {act_async(1, RETURN), post_async(2)};
    ASYNC_FUTURE(void) both = async_all_or_fail(pair, 2);
    async_executor_shutdown(async_executor_find("mail"));
    CHECK_ENDS(both, ASYNC_ESHUTDOWN);
    CHECK_EQ(stored().waiting, 1);
}

TEST(only_a_direct_cancel_reaches_an_executor_that_is_shutting_down)
{
    start("");
    ASYNC_FUTURE(int) direct = act_async(1, HOLD), input = act_async(2, HOLD);
    struct id id = ID_OF(input);
    AWAIT(board->logged == 2);
    async_executor_shutdown(jobs());
    CHECK_ENDS(async_timeout(input, async_millis(1)), ASYNC_ETIMEOUT);
    CHECK(!async_cancel(direct));
    CHECK_ENDS(direct, ASYNC_ECANCELLED);
    board->is_open = true;
    AWAIT(state_of(id) == ASYNC_CALL_SUCCEEDED);
}
