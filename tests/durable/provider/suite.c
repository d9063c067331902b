/* The runtime with a provider that is not libasyncgen-durable. */
#include "kept.async.h"

#include "capture.h"
#include "check.h"
#include "harness.h"
#include "latch.h"
#include "memory.h"
#include "scratch.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

static async_executor *start(const char *settings)
{
    CHECK_EQ(async_provider_add(&memory_provider), 0);
    CHECK_EQ(restart_with(settings), 0);
    return async_executor_find("kept");
}

/* This one comes first, since a provider cannot be removed. */
TEST(a_provider_can_be_added_after_the_start)
{
    capture_stderr();
    CHECK_ENDS(triple_async(1), ASYNC_ESETTINGS);
    free(captured_stderr());
    CHECK_CONTAINS(async_last_error(), "no provider");
    CHECK_EQ(async_provider_add(NULL), ASYNC_EINVAL);
    CHECK_EQ(async_provider_add(&memory_provider), 0);
    CHECK_GIVES(triple_async(1), 3);
}

TEST(it_runs_calls_with_delays_retries_stages_and_waits)
{
    start("");
    CHECK_GIVES(triple_then(triple_after(async_millis(1), 1)), 9);
    CHECK_GIVES(succeed_in_async(6), 42);
    CHECK_ENDS(succeed_in_async(7), EDOM);
    CHECK_GIVES(descend_async(5), 42);
}

TEST(its_refusals_reach_the_program)
{
    start("");
    CHECK_ENDS(length_of_async("text"), ASYNC_EINVAL);
    CHECK_CONTAINS(async_last_error(), "only integers");
    capture_stderr();
    CHECK_EQ(restart_with("[function triple]\nunique = true\n"), ASYNC_ESETTINGS);
    free(captured_stderr());
    CHECK_CONTAINS(async_last_error(), "no `unique`");
}

TEST(its_calls_are_found_after_a_restart)
{
    async_executor *kept = start("[kept]\npool-size = 0\n");
    ASYNC_FUTURE(int) call = triple_async(2);
    struct async_store_stats stats;
    CHECK(async_executor_store_stats(kept, &stats) == 0 && stats.waiting == 1);
    kept = start("");
    CHECK_EQ(async_get(call, NULL), ASYNC_ESHUTDOWN);
    CHECK_GIVES(async_find_call(triple, async_id_of(call)), 6);
    enum async_call_state state;
    CHECK(async_call_state_of(kept, async_id_of(call), &state) == 0 &&
          state == ASYNC_CALL_SUCCEEDED);
    async_release(call);
}

TEST(its_calls_can_be_cancelled)
{
    async_executor *kept = start("");
    ASYNC_FUTURE(int) running = await_stop_async(), waiting = triple_async(1);
    AWAIT(async_executor_stats(kept).active);
    CHECK(async_cancel(waiting) && !async_cancel(running));
    CHECK(async_cancel(waiting) && !async_cancel(running));
    CHECK_ENDS(waiting, ASYNC_ECANCELLED);
    int code = async_take(running, NULL);
    CHECK(code == 0 || code == ASYNC_ECANCELLED);
}

enum {
    CANCELLERS = 4
};

static atomic_int begun, sent, failures_left, answered_true;

/* The pause only makes it likelier that the others arrive while this cancel is on its way. */
static int hold_cancel(void)
{
    sent++;
    AWAIT(begun == CANCELLERS);
    sleep_micros(5000);
    return atomic_fetch_sub(&failures_left, 1) > 0 ? EIO : 0;
}

static void *cancel(void *subject)
{
    ASYNC_FUTURE(int) *call = subject;
    begun++;
    answered_true += async_cancel(*call);
    return NULL;
}

/* The store fails the first `failures` cancels that it is sent. */
static void cancel_on_many_threads(ASYNC_FUTURE(int) call, int failures)
{
    begun = sent = answered_true = 0;
    failures_left = failures;
    memory_before_cancel = hold_cancel;
    pthread_t threads[CANCELLERS];
    for (size_t i = 0; i < CANCELLERS; i++)
        CHECK_EQ(pthread_create(&threads[i], NULL, cancel, &call), 0);
    for (size_t i = 0; i < CANCELLERS; i++)
        pthread_join(threads[i], NULL);
    memory_before_cancel = NULL;
}

TEST(simultaneous_cancels_share_the_first_that_the_store_takes)
{
    start("[kept]\npool-size = 0\n");
    for (int failures = 0; failures < CANCELLERS; failures++) {
        ASYNC_FUTURE(int) call = triple_async(1);
        capture_stderr();
        cancel_on_many_threads(call, failures);
        free(captured_stderr());
        CHECK_EQ(sent, failures + 1);
        CHECK_EQ(answered_true, CANCELLERS - failures);
        CHECK_ENDS(call, ASYNC_ECANCELLED);
    }
}

TEST(simultaneous_cancels_all_learn_that_the_body_has_started)
{
    start("");
    ASYNC_FUTURE(int) call = await_stop_async();
    AWAIT(async_executor_stats(async_executor_find("kept")).active);
    cancel_on_many_threads(call, 0);
    CHECK_EQ(sent, 1);
    CHECK_EQ(answered_true, 0);
    int code = async_take(call, NULL);
    CHECK(code == 0 || code == ASYNC_ECANCELLED);
}

TEST(simultaneous_cancels_of_a_timeout_never_deny_that_the_body_has_started)
{
    start("");
    ASYNC_FUTURE(int) call = async_timeout(await_stop_async(), async_seconds(3600));
    AWAIT(async_executor_stats(async_executor_find("kept")).active);
    cancel_on_many_threads(call, 0);
    CHECK_EQ(sent, 1);
    CHECK_EQ(answered_true, 0);
    CHECK_ENDS(call, ASYNC_ECANCELLED);
}

TEST(a_batch_is_written_to_its_kind_of_connection)
{
    start("");
    const char *kinds[] = {"memory", "sqlite"};
    for (int is_wrong = 0; is_wrong < 2; is_wrong++) {
        int code = is_wrong ? ASYNC_EINVAL : 0;
        async_batch *batch = async_batch_open();
        ASYNC_FUTURE(int) call = triple_async(1);
        CHECK_EQ(async_batch_write(batch, (struct async_connection){kinds[is_wrong], NULL}), code);
        CHECK_EQ(async_batch_close(batch), code);
        CHECK_ENDS(call, code);
    }
}
