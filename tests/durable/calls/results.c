/* Futures and their results, ids, and finding a call again. */
#include "fixture.h"

#include <math.h>
#include <signal.h>
#include <unistd.h>

static void check_plain_results(void)
{
    struct sample sent = {UINT64_MAX, INT64_MIN, NAN, {{1, -2}, {3, 4}}}, back = {0};
    CHECK_EQ(async_take(echo_sample_async(sent), &back), 0);
    CHECK(back.most == UINT64_MAX && back.least == INT64_MIN && isnan(back.real));
    CHECK(memcmp(back.grid, sent.grid, sizeof sent.grid) == 0);
    CHECK_ENDS(note_async(1), 0);
    CHECK_GIVES(pass_on_async(7, RETURN), 7);
}

static void check_texts(void)
{
    const char *texts[] = {"", "'); DROP TABLE calls; -- \"\\\n", "\xff\xc0 not UTF-8", NULL};
    for (size_t i = 0; i < COUNT(texts); i++) {
        char *back = NULL;
        CHECK_EQ(async_take(echo_text_async(texts[i]), (void *)&back), 0);
        CHECK(texts[i] ? back && strcmp(back, texts[i]) == 0 : !back);
        free(back);
    }
}

static void check_arrays_and_clones(void)
{
    const short array[] = {1, -2, INT16_MAX};
    for (int count = 0; count <= 3; count += 3) {
        short *back = NULL;
        CHECK_EQ(async_take(echo_array_async(array, count), (void *)&back), 0);
        CHECK(!count || (back && memcmp(back, array, sizeof array) == 0));
        free(back);
    }
    struct letter *letter = NULL;
    CHECK_EQ(async_take(echo_letter_async(&(struct letter){(char[]){"ann"}, 2}), &letter), 0);
    CHECK(letter && strcmp(letter->to, "ann") == 0 && letter->stamps == 2);
    if (letter)
        letter_free(letter);
    CHECK_EQ(async_take(echo_letter_async(NULL), &letter), 0);
    CHECK(!letter);
    /* Results that nobody takes are freed. */
    CHECK_ENDS(echo_letter_async(&(struct letter){NULL, 1}), 0);
    CHECK_ENDS(own_id_async(), 0);
}

static void check_every_result(void)
{
    check_plain_results();
    check_texts();
    check_arrays_and_clones();
}

TEST(every_kind_of_result_comes_from_another_process)
{
    start_producer();
    pid_t worker = launch_worker("");
    CHECK_GIVES(worker_process_async(), worker);
    check_every_result();
    stop_worker(worker);
}

TEST(every_kind_of_result_comes_from_this_process)
{
    start("");
    CHECK_GIVES(worker_process_async(), getpid());
    check_every_result();
}

TEST(every_kind_of_result_is_found_after_a_restart)
{
    const short array[] = {4, 5, 6};
    start_producer();
    struct id counted = RELEASED(echo_array_async(array, 3)), own = RELEASED(own_id_async());
    struct id passed = RELEASED(pass_on_async(9, RETURN));
    CHECK_EQ(state_of(counted), ASYNC_CALL_PENDING);
    start_producer();
    ASYNC_FUTURE(int) early = async_find_call(pass_on, passed.text);
    CHECK_TEXT(async_id_of(early), passed.text);
    CHECK_EQ(async_get_timed(early, NULL, async_millis(1)), ASYNC_ETIMEOUT);
    pid_t worker = launch_worker("");
    CHECK_GIVES(early, 9);
    await_idle();
    stop_worker(worker);

    start_producer();
    CHECK_EQ(state_of(counted), ASYNC_CALL_SUCCEEDED);
    short *elements = NULL;
    CHECK_EQ(async_take(async_find_call(echo_array, counted.text), (void *)&elements), 0);
    CHECK(elements && memcmp(elements, array, sizeof array) == 0);
    free(elements);
    char *id = NULL;
    CHECK_EQ(async_take(async_find_call(own_id, own.text), &id), 0);
    CHECK_TEXT(id ? id : "", own.text);
    free(id);
}

TEST(accepted_calls_outlive_their_producer)
{
    CHECK_EQ(await_exit(launch("peer", "submit-and-die", WORKERS(0))), -SIGKILL);
    start(WORKERS(1));
    AWAIT(board->logged == 2);
    CHECK_TEXT(board_text(), "1 2");
}

TEST(a_failure_keeps_its_code_and_message)
{
    start_producer();
    pid_t worker = launch_worker("[jobs]\nmax-retries = 0\n");
    ASYNC_FUTURE(int) call = act_async(1, FAIL);
    struct id id = ID_OF(call);
    CHECK_ENDS(call, EIO);
    CHECK_TEXT(async_last_error(), "attempt 1 failed");
    CHECK_EQ(state_of(id), ASYNC_CALL_DEAD);
    CHECK_ENDS(async_find_call(act, id.text), EIO);
    CHECK_TEXT(async_last_error(), "attempt 1 failed");
    stop_worker(worker);
}

TEST(a_dead_call_is_reported_once_unless_its_future_is_read)
{
    start("[jobs]\nmax-retries = 0\n");
    CHECK_ENDS(act_async(1, FAIL), EIO);
    act_fire(2, FAIL);
    struct uncaught failure = next_uncaught();
    CHECK_EQ(failure.code, EIO);
    CHECK_TEXT(failure.function, "act");
    ASYNC_FUTURE(int) unread = act_async(3, FAIL);
    AWAIT(async_is_done(unread));
    async_release(unread);
    CHECK_EQ(next_uncaught().code, EIO);
}

TEST(ids_that_name_no_call_of_the_function)
{
    const char *ids[] = {"", "short", "0123456789abcdef0123456789abcdef",
                         "0123456789ABCDEF0123456789ABCDE'", "0123456789abcdef0123456789abcdef0"};
    start("");
    for (size_t i = 0; i <= COUNT(ids); i++) {
        const char *id = i < COUNT(ids) ? ids[i] : NULL;
        enum async_call_state state = ASYNC_CALL_DEAD;
        CHECK_EQ(async_call_state_of(jobs(), id, &state), 0);
        CHECK_EQ(state, ASYNC_CALL_UNKNOWN);
        CHECK_ENDS(async_find_call(act, id), ASYNC_EUNKNOWN);
    }
    struct id id = RELEASED(add_async(1, 2));
    CHECK_ENDS(async_find_call(act, id.text), ASYNC_EINVAL);
    enum async_call_state state;
    CHECK_EQ(async_call_state_of(async_executor_find("plain"), id.text, &state), ASYNC_EINVAL);
    CHECK_EQ(async_call_state_of(NULL, id.text, &state), ASYNC_EINVAL);
}

static int has_id(int depth)
{
    (void)depth;
    return async_call_id() != NULL;
}

TEST(only_durable_calls_have_ids)
{
    start("");
    async_replace(plain_step, has_id);
    ASYNC_FUTURE(int) plain = plain_step_async(0);
    CHECK(!async_call_id() && !async_id_of(plain));
    CHECK_GIVES(plain, 0);
}

TEST(finished_calls_expire_and_dead_ones_stay)
{
    const char *settings = "[jobs]\nkeep-results = 0\nmax-retries = 0\n";
    start(settings);
    ASYNC_FUTURE(int) calls[] = {act_async(1, RETURN), act_async(2, FAIL)};
    struct id done = ID_OF(calls[0]), dead = ID_OF(calls[1]);
    CHECK_GIVES(calls[0], 1);
    CHECK_ENDS(calls[1], EIO);
    start(settings);
    AWAIT(state_of(done) == ASYNC_CALL_EXPIRED);
    CHECK_ENDS(async_find_call(act, done.text), ASYNC_EEXPIRED);
    CHECK_EQ(state_of(dead), ASYNC_CALL_DEAD);
    CHECK_EQ(state_of((struct id){"ffffffffffffffffffffffffffffffff"}), ASYNC_CALL_UNKNOWN);
    CHECK_EQ(rows(), 1);
}

TEST(arguments_that_cannot_be_stored_are_refused)
{
    start("");
    ASYNC_FUTURE(const short *) call = echo_array_async((short[]){1}, -1);
    CHECK(async_error_of(call) && async_error_of(call)->code == ASYNC_EINVAL);
    CHECK_CONTAINS(async_error_message(call), "array");
    async_release(call);
    CHECK_EQ(rows(), 0);
    CHECK_EQ(async_executor_stats(jobs()).rejected > 0, true);
}

static void *add_many(void *wrong)
{
    for (int i = 0; i < 25; i++)
        *(atomic_int *)wrong += outcome(add_async(i, i)) != 2 * i;
    return NULL;
}

TEST(many_threads_each_get_their_own_results)
{
    start("");
    pid_t worker = launch_worker("");
    pthread_t threads[8];
    atomic_int wrong = 0;
    for (size_t i = 0; i < COUNT(threads); i++)
        CHECK_EQ(pthread_create(&threads[i], NULL, add_many, &wrong), 0);
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    CHECK_EQ(wrong, 0);
    CHECK_EQ(rows(), 200);
    stop_worker(worker);
}
