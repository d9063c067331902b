/* Other programs that use the store: a shell, a producer with no bodies, and the next release. */
#include "fixture.h"

static void insert(const char *rows)
{
    CHECK_EQ(
        run_shell("INSERT INTO %s (executor, function, arguments) VALUES %s", calls_table(), rows),
        0);
}

TEST(an_insert_from_the_shell_is_a_call)
{
    start_producer();
    insert("('jobs', 'keyed', '{\"key\": \"k\", \"value\": 2, \"deed\": \"FAIL_TWICE\"}'),"
           "('jobs', 'also_keyed', '{\"deed\": \"RETURN\", \"value\": 3, \"key\": \"k\"}'),"
           "('jobs', 'ranked', '{\"priority\": 5, \"value\": 1}')");
    CHECK_EQ(stored().waiting, 3);
    start(WORKERS(1));
    await_idle();
    CHECK_TEXT(board_text(), "1 2 2 2 3");

    /* A worker that is idle finds it too. */
    insert("('jobs', 'note', '{\"value\": 4}')");
    AWAIT(board->logged == 6);
    CHECK_ENDS(async_find_call(note, board->entries[5].id), 0);
}

TEST(a_call_that_does_not_fit_is_dead_and_never_runs)
{
    start_producer();
    insert("('jobs', 'note', '{}'), ('jobs', 'note', '{\"value\": 1, \"more\": 2}'),"
           "('jobs', 'note', '{\"value\": \"one\"}'), ('jobs', 'note', '{\"value\": 2147483648}'),"
           "('jobs', 'echo_array', '{\"array\": [1], \"count\": 2}')");
    start("");
    for (int i = 0; i < 5; i++)
        CHECK_EQ(next_uncaught().code, ASYNC_EMISMATCH);
    CHECK_EQ(stored().dead, 5);
    CHECK_EQ(board->logged, 0);
}

TEST(a_program_with_no_bodies_only_submits)
{
    start_producer();
    pid_t producer = launch("producer", NULL, "");
    AWAIT(stored().waiting == 2);
    start("");
    CHECK_EQ(await_exit(producer), 42);
    await_idle();
    CHECK_TEXT(board_text(), "5");
}

TEST(the_next_release_runs_the_calls_that_fit_it)
{
    start_producer();
    ASYNC_FUTURE(int) unknown = add_async(1, 2), priced = price_async(1, 2);
    ASYNC_FUTURE(int) misfit = weigh_async(500);
    struct id id = ID_OF(misfit);
    pid_t worker = launch("next_release", NULL, "");
    CHECK_GIVES(priced, 10203);
    CHECK_ENDS(misfit, ASYNC_EMISMATCH);
    CHECK_CONTAINS(async_last_error(), "packing");
    stop_worker(worker);
    CHECK_EQ(state_of(RELEASED(unknown)), ASYNC_CALL_PENDING);

    start("");
    CHECK_EQ(state_of(id), ASYNC_CALL_DEAD);
    CHECK_EQ(run_jobs("retry", id), 0);
    CHECK_GIVES(async_find_call(weigh, id.text), 500);
}
