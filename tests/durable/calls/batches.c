/* Storing many calls in one commit. */
#include "fixture.h"

#include <signal.h>

/* A batch must act alike whether or not there is a store. */
static void on_each_type(void (*test)(void))
{
    const char *types[] = {ONE_BY_ONE, "[jobs]\ntype = fixed\npool-size = 1\n",
                           "[jobs]\ntype = sync\n"};
    for (size_t i = 0; i < COUNT(types); i++) {
        label("%s", types[i]);
        start(types[i]);
        test();
        CHECK_EQ(async_shutdown(), 0);
        memset(board, 0, sizeof *board);
    }
}

static void start_when_closed(void)
{
    async_batch *batch = async_batch_open();
    note(1);
    act_fire(2, RETURN);
    ASYNC_FUTURE(int) now = act_async(3, RETURN), soon = act_after(async_micros(1), 4, RETURN);
    ASYNC_FUTURE(int) chained = plain_step_then(async_retain(now));
    struct id id = ID_OF(now);
    CHECK_EQ(async_get(now, NULL), ASYNC_EDEADLOCK);
    CHECK_EQ(async_get(soon, NULL), ASYNC_EDEADLOCK);
    CHECK_EQ(async_get(chained, NULL), ASYNC_EDEADLOCK);
    CHECK_GIVES(plain_step_async(9), 9);
    CHECK_EQ(board->logged, 0);
    CHECK_EQ(async_batch_close(batch), 0);
    CHECK_GIVES(now, 3);
    CHECK_GIVES(soon, 4);
    CHECK_GIVES(chained, 3);
    CHECK_TEXT(board_text(), "1 2 3 4");
    CHECK_TEXT(board->entries[2].id, id.text);
}

TEST(calls_start_only_when_their_batch_is_closed)
{
    on_each_type(start_when_closed);
}

static void nest_and_discard(void)
{
    async_batch *outer = async_batch_open(), *inner = async_batch_open();
    note(1);
    ASYNC_FUTURE(int) now = act_async(2, RETURN), later = act_after(HOUR, 3, RETURN);
    CHECK_EQ(async_batch_close(inner), 0);
    async_batch_discard(outer);
    CHECK_ENDS(now, ASYNC_ECANCELLED);
    CHECK_ENDS(later, ASYNC_ECANCELLED);

    outer = async_batch_open();
    note(4);
    async_batch_discard(async_batch_open());
    CHECK_ENDS(act_async(5, RETURN), ASYNC_ECANCELLED);
    CHECK_EQ(async_batch_close(outer), ASYNC_ECANCELLED);

    CHECK_GIVES(act_async(6, RETURN), 6);
    CHECK_TEXT(board_text(), "6");
}

TEST(a_discard_at_any_depth_drops_every_call)
{
    on_each_type(nest_and_discard);
}

static void cancel_members(void)
{
    async_batch *batch = async_batch_open();
    ASYNC_FUTURE(int)
    calls[] = {act_async(1, RETURN), act_after(HOUR, 2, RETURN), act_async(3, RETURN)};
    for (size_t i = 0; i < 2; i++) {
        CHECK(async_cancel(calls[i]));
        CHECK_ENDS(calls[i], ASYNC_ECANCELLED);
    }
    CHECK_EQ(async_batch_close(batch), 0);
    CHECK_GIVES(calls[2], 3);
    CHECK_TEXT(board_text(), "3");
}

TEST(a_cancelled_member_is_left_out)
{
    on_each_type(cancel_members);
    CHECK_EQ(rows(), 1);
}

static int use_batch(int closes)
{
    async_batch *batch = async_batch_open();
    async_scope *scope = async_scope_open(ASYNC_FOREVER);
    ASYNC_FUTURE(int) call = act_async(closes, RETURN);
    async_release(async_scope_close(scope));
    if (closes)
        return async_batch_close(batch) ? -1 : outcome(call);
    async_release(call);
    return 0;
}

static void batch_in_bodies(void)
{
    async_replace(plain_step, use_batch);
    async_replace(steal_step, use_batch);
    async_replace(step, use_batch);
    CHECK_ENDS(plain_step_async(0), ASYNC_EINVAL);
    CHECK_CONTAINS(async_last_error(), "batch open");
    CHECK_GIVES(plain_step_async(1), 1);
    CHECK_GIVES(steal_step_async(2), 2);
    CHECK_GIVES(step_async(3), 3);
    CHECK_TEXT(board_text(), "1 2 3");
}

TEST(a_body_must_close_its_batch)
{
    on_each_type(batch_in_bodies);
}

static int call_and_wait(int value)
{
    return outcome(act_async(value, RETURN));
}

static void *close_elsewhere(void *batch)
{
    return async_batch_close(batch) == ASYNC_EINVAL ? batch : NULL;
}

TEST(a_batch_collects_only_its_owners_plain_calls)
{
    start("[plain]\ntype = sync\n");
    async_replace(plain_step, call_and_wait);
    async_batch *batch = async_batch_open();
    note(9);
    CHECK_GIVES(plain_step_async(1), 1);
    CHECK_GIVES(act_then(async_completed(int, 2), RETURN), 2);
    pthread_t thread;
    void *refused = NULL;
    CHECK(pthread_create(&thread, NULL, close_elsewhere, batch) == 0 &&
          pthread_join(thread, &refused) == 0 && refused);
    async_batch_discard(batch);
    CHECK_EQ(async_batch_close(NULL), ASYNC_EINVAL);
    CHECK_EQ(rows(), 2);
}

TEST(one_bad_call_spoils_its_batch)
{
    start("");
    async_batch *batch = async_batch_open();
    ASYNC_FUTURE(int) before = act_async(1, RETURN);
    CHECK_ENDS(echo_array_async((short[]){1}, -1), ASYNC_EINVAL);
    note(2);
    CHECK_EQ(async_batch_close(batch), ASYNC_EINVAL);
    CHECK_CONTAINS(async_last_error(), "echo_array");
    CHECK_ENDS(before, ASYNC_EINVAL);
    CHECK_EQ(rows(), 0);
}

TEST(a_batch_spans_the_executors_of_one_store)
{
    start("[mail]\npool-size = 1\n");
    async_batch *batch = async_batch_open();
    ASYNC_FUTURE(int) first = act_async(1, RETURN), second = post_async(2);
    CHECK_EQ(async_batch_close(batch), 0);
    CHECK_GIVES(first, 1);
    CHECK_GIVES(second, 2);

    CHECK_EQ(async_shutdown(), 0);
    setenv("ASYNC_MAIL_STORE", scratch_path("mail.db"), 1);
    start("");
    batch = async_batch_open();
    note(3);
    post_fire(4);
    CHECK_EQ(async_batch_close(batch), ASYNC_EINVAL);
    CHECK_CONTAINS(async_last_error(), "another store");
    CHECK_EQ(rows(), 2);
}

TEST(a_batch_is_all_or_none)
{
    start_producer();
    CHECK_EQ(await_exit(launch("peer", "die-in-batch", WORKERS(0))), -SIGKILL);
    CHECK_EQ(async_batch_close(async_batch_open()), 0);
    async_batch *batch = async_batch_open();
    for (int i = 0; i < 5000; i++)
        note(i);
    CHECK_EQ(rows(), 0);
    CHECK_EQ(async_batch_close(batch), 0);
    CHECK_EQ(rows(), 5000);
}

TEST(a_batch_is_refused_past_its_limit)
{
    start_producer();
    async_batch *batch = async_batch_open();
    for (int i = 0; i <= ASYNC_MAX_BATCH; i++)
        tick();
    CHECK_EQ(async_batch_close(batch), ASYNC_EREJECTED);
    CHECK_EQ(rows(), 0);
}

TEST(a_batch_is_stored_after_a_shutdown)
{
    start("");
    async_batch *batch = async_batch_open();
    ASYNC_FUTURE(int) call = act_async(1, RETURN);
    struct id id = ID_OF(call);
    CHECK_EQ(async_shutdown(), 0);
    CHECK_EQ(async_batch_close(batch), 0);
    CHECK_ENDS(call, ASYNC_ESHUTDOWN);
    start("");
    CHECK_GIVES(async_find_call(act, id.text), 1);
}
