/* Stages, repeated calls and combinators that lead into durable calls, or follow them. */
#include "fixture.h"

#include <unistd.h>

TEST(a_stage_is_stored_when_its_input_has_settled)
{
    start_producer();
    ASYNC_FUTURE(int) promise = async_promise(int);
    ASYNC_FUTURE(int) sum = add_then(act_then(async_retain(promise), RETURN), 10);
    CHECK_EQ(rows(), 0);
    async_complete(promise, 5);
    CHECK_EQ(rows(), 1);
    async_release(promise);
    pid_t worker = launch_worker("");
    CHECK_GIVES(sum, 15);
    CHECK_GIVES(add_then_both(add_async(1, 2), plain_step_async(4)), 7);
    CHECK_GIVES(worker_process_then_run(note_async(1)), worker);
    stop_worker(worker);
}

TEST(a_stage_takes_and_gives_values_that_are_copied)
{
    start("");
    char *text = NULL;
    CHECK_EQ(async_take(echo_text_then(echo_text_then(echo_text_async("hi"))), (void *)&text), 0);
    CHECK_TEXT(text ? text : "", "hi");
    free(text);

    char key[] = "key";
    ASYNC_FUTURE(int) promise = async_promise(int);
    ASYNC_FUTURE(int) call = also_keyed_then(async_retain(promise), RETURN, key);
    key[0] = '\0';
    async_complete(promise, 3);
    async_release(promise);
    CHECK_GIVES(call, 3);

    struct letter sent = {(char[]){"bob"}, 1}, *letter = NULL;
    CHECK_EQ(async_take(echo_letter_then_run(async_done(), &sent), &letter), 0);
    CHECK(letter && strcmp(letter->to, "bob") == 0);
    if (letter)
        letter_free(letter);
    CHECK_GIVES(pass_on_then(add_async(1, 1), RETURN), 2);
}

TEST(a_stage_whose_input_fails_stores_nothing)
{
    start("");
    CHECK_ENDS(act_then(async_failed(int, EDOM, "no"), RETURN), EDOM);
    ASYNC_FUTURE(int) promise = async_promise(int), call = act_then(async_retain(promise), RETURN);
    CHECK(async_cancel(call));
    async_complete(promise, 1);
    async_release(promise);
    CHECK_ENDS(call, ASYNC_ECANCELLED);
    CHECK_EQ(rows(), 0);
}

TEST(cancelling_a_stage_that_is_stored_cancels_its_call)
{
    start_producer();
    ASYNC_FUTURE(int) call = act_then(async_completed(int, 1), RETURN);
    CHECK_EQ(stored().waiting, 1);
    async_cancel(call);
    CHECK_ENDS(call, ASYNC_ECANCELLED);
    CHECK_EQ(stored().waiting, 0);
}

TEST(a_repeated_call_stores_each_run)
{
    start_producer();
    pid_t worker = launch_worker("[jobs]\nmax-retries = 0\n");
    async_schedule often = async_fixed_rate(async_millis(0), async_millis(1));
    ASYNC_FUTURE(void) repeated = keyed_every(often, "k", 1, RETURN);
    AWAIT(board->logged >= 3);
    async_cancel(repeated);
    CHECK_ENDS(repeated, ASYNC_ECANCELLED);
    CHECK_EQ(board->entries[2].process, worker);
    CHECK(strcmp(board->entries[0].id, board->entries[1].id) != 0);

    repeated = act_every(async_fixed_delay(async_millis(0), HOUR), 2, FAIL);
    CHECK_EQ(next_uncaught().code, EIO);
    async_cancel(repeated);
    CHECK_ENDS(repeated, ASYNC_ECANCELLED);
    stop_worker(worker);
}

TEST(results_are_gathered_and_taken_as_they_come)
{
    start("");
    ASYNC_FUTURE(int) calls[] = {add_async(1, 1), plain_step_async(3), pass_on_async(4, RETURN)};
    int *values = NULL;
    CHECK_EQ(async_take(async_gather(calls, 3), &values), 0);
    CHECK(values && values[0] == 2 && values[1] == 3 && values[2] == 4);
    free(values);

    ASYNC_FUTURE(int) pair[] = {act_async(1, HOLD), act_async(2, RETURN)};
    async_as_completed(pair, 2);
    CHECK_GIVES(pair[0], 2);
    board->is_open = true;
    CHECK_GIVES(pair[1], 1);
}

static void wait_in_stage(int *result, const int *value, void *unused)
{
    (void)unused;
    *result = outcome(add_async(*value, 1));
}

static void give_process(int *result, void *unused)
{
    (void)unused;
    *result = getpid();
}

TEST(callbacks_stay_in_this_process_and_may_use_the_store)
{
    start_producer();
    CHECK_GIVES(async_submit(jobs(), int, give_process, NULL), getpid());
    CHECK_EQ(rows(), 0);
    start(WORKERS(1));
    CHECK_GIVES(async_then(add_async(1, 1), NULL, int, wait_in_stage, NULL), 3);
    CHECK_GIVES(async_then(add_async(1, 1), jobs(), int, wait_in_stage, NULL), 3);
}
