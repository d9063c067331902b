/* Inserting calls: in a turn, by hand, and in the program's own transaction. */
#include "fixture.h"

TEST(an_inserted_call_comes_back_as_it_was)
{
    const char *arguments = "{\"text\": \"'); DROP TABLE calls; -- \\u0000 \xc3\xa9\",\"n\":1.50}";
    struct new_call call =
        new_call(1, (struct new_call){.arguments = arguments, .priority = INT64_MIN});
    int64_t now = TURN(.calls = &call).now;
    struct call_row row = look(1);
    CHECK_TEXT(row.id, id(1));
    CHECK_TEXT(row.executor, "jobs");
    CHECK_TEXT(row.function, "f");
    CHECK_TEXT(row.arguments.bytes, arguments);
    CHECK_EQ(row.arguments.length, strlen(arguments));
    CHECK_EQ(row.state, CALL_READY);
    CHECK_EQ(row.priority, INT64_MIN);
    CHECK(llabs(row.created - now) < 60 * SECOND);
    CHECK(!row.key && !row.message && !row.worker && !row.result.bytes && !row.cancel_requested);
    CHECK(!row.failures && !row.crashes && !row.code && !row.claim && !row.due && !row.ended);
}

TEST(a_call_with_a_delay_or_a_key_starts_delayed)
{
    ADD(1, .delay = HOUR);
    ADD(2, .key = "it's \"a\" \\ key");
    ADD(3, .key = "");
    ADD(4, .delay = STORE_NEVER);
    CHECK_TEXT(states(1, 4), "delayed delayed delayed delayed");
    CHECK(llabs(look(1).due - look(1).created - HOUR) < 60 * SECOND);
    CHECK_TEXT(look(2).key, "it's \"a\" \\ key");
    CHECK_TEXT(look(3).key, "");
    CHECK_TEXT(WORK(.wanted = 9), "2 3");
}

TEST(a_turn_may_insert_for_other_executors)
{
    ADD(1, .executor = "mail");
    CHECK_TEXT(WORK(.wanted = 9), "");
    CHECK_TEXT(work_in((struct turn){.executor = "mail"}, (struct work){.wanted = 9}), "1");
}

TEST(executor_names_ignore_case_and_function_names_do_not)
{
    ADD(1, .executor = "JOBS", .key = "k");
    ADD(2, .executor = "Jobs", .key = "k");
    ADD(3, .function = "F");
    CHECK_TEXT(work_in((struct turn){.executor = "jObs"}, (struct work){.wanted = 9}), "1");
    SUCCEED(1);
    CHECK_TEXT(WORK(.wanted = 9), "2");
    CHECK_TEXT(LIST(.executor = "JOBs"), "1 2 3");
}

TEST(a_repeated_turn_inserts_nothing_twice)
{
    ADD(1);
    ADD(2, .is_unique = true);
    WORK(.wanted = 1);
    CHECK_TEXT(ADD(1).joined, "");
    CHECK_TEXT(ADD(2, .is_unique = true).joined, "");
    CHECK_TEXT(LIST(0), "1 2");
    CHECK_TEXT(states(1, 2), "running ready");
    CHECK_EQ(cancel(2, false), CANCEL_BEFORE_START);
}

TEST(a_unique_call_joins_an_equal_live_one)
{
    CHECK_TEXT(ADD(1, .is_unique = true).joined, "");
    CHECK_TEXT(ADD(2, .is_unique = true).joined, id(1));
    WORK(.wanted = 1);
    CHECK_TEXT(ADD(3, .is_unique = true, .executor = "JOBS").joined, id(1));
    END(1, CALL_RETRYING, .code = 5, .message = "again", .delay = HOUR);
    CHECK_TEXT(ADD(4, .is_unique = true).joined, id(1));
    CHECK_TEXT(LIST(0), "1");
}

TEST(unique_calls_of_one_turn_join_each_other)
{
    struct new_call second = new_call(2, (struct new_call){.is_unique = true});
    struct new_call first = new_call(1, (struct new_call){.is_unique = true, .next = &second});
    TURN(.calls = &first);
    CHECK_TEXT(first.joined, "");
    CHECK_TEXT(second.joined, id(1));
    CHECK_EQ(cancel(1, false), CANCEL_LEFT_TO_OTHERS);
}

TEST(a_unique_call_joins_no_other)
{
    ADD(1);
    ADD(2, .is_unique = true);
    ADD(3);
    ADD(4, .is_unique = true, .arguments = "{\"n\":1}");
    ADD(5, .is_unique = true, .function = "g");
    ADD(6, .is_unique = true, .executor = "mail");
    WORK(.wanted = 2);
    CHECK_EQ(cancel(2, false), CANCEL_ASKED_TO_STOP);
    ADD(7, .is_unique = true);
    cancel(7, false);
    ADD(8, .is_unique = true);
    CHECK_TEXT(LIST(0), "1 2 3 4 5 6 7 8");
}

static void keep_last(void *context, const struct call_row *call)
{
    *(struct call_row *)context = keep_row(call);
}

TEST(three_columns_make_a_whole_call)
{
    int64_t now = TURN(0).now;
    SQL("INSERT INTO @ (executor, function, arguments) VALUES ('jobs', 'f', '{}')");
    struct call_row call = {.id = ""};
    CHECK(!store()->kind->list(store(), &(struct call_filter){0}, 1, keep_last, &call, &reason));
    CHECK(async__is_call_id(call.id));
    CHECK_EQ(call.state, CALL_NEW);
    CHECK(llabs(call.created - now) < 60 * SECOND);
    char milliseconds[13];
    (void)snprintf(milliseconds, sizeof milliseconds, "%.12s", call.id);
    CHECK(llabs(strtoll(milliseconds, NULL, 16) * 1000 - now) < 60 * SECOND);
    WORK(.wanted = 1);
    CHECK_EQ(look_up(call.id, false).state, CALL_RUNNING);
}

TEST(the_table_refuses_bad_ids_and_states)
{
    static const char *const bad[] = {"id = 'abc'",
                                      "id = '0000000000000000000000000000000A'",
                                      "id = '000000000000000000000000000000001'",
                                      "id = NULL",
                                      "state = 'done'",
                                      "state = NULL"};
    ADD(1);
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        label("%s", bad[i]);
        CHECK(!try_sql("UPDATE @ SET %s", bad[i]));
    }
}

static enum store_status write_calls(struct new_call *calls)
{
    return store()->kind->write(store(), connection(), calls, &reason);
}

TEST(written_calls_commit_or_roll_back_with_the_program)
{
    TURN(0);
    struct new_call second = new_call(2, (struct new_call){.key = "k", .priority = 3});
    struct new_call first = new_call(1, (struct new_call){.next = &second});
    SQL("BEGIN");
    CHECK_EQ(write_calls(&first), STORE_OK);
    SQL("ROLLBACK");
    CHECK_TEXT(LIST(0), "");
    SQL("BEGIN");
    CHECK_EQ(write_calls(&first), STORE_OK);
    CHECK_TEXT(LIST(0), "");
    SQL("COMMIT");
    CHECK_TEXT(WORK(.wanted = 9), "2 1");
}

TEST(a_written_call_joins_a_unique_one)
{
    ADD(1, .is_unique = true);
    struct new_call call = new_call(2, (struct new_call){.is_unique = true});
    SQL("BEGIN");
    CHECK_EQ(write_calls(&call), STORE_OK);
    SQL("COMMIT");
    CHECK_TEXT(call.joined, id(1));
    CHECK_EQ(cancel(1, false), CANCEL_LEFT_TO_OTHERS);
}

TEST(writing_needs_a_transaction)
{
    TURN(0);
    struct new_call call = new_call(1, (struct new_call){0});
    CHECK_EQ(write_calls(&call), STORE_UNUSABLE);
    CHECK_CONTAINS(reason.text, "transaction");
    CHECK_TEXT(LIST(0), "");
}

TEST(writing_refuses_a_newer_format)
{
    TURN(0);
    seam_set_format(connection(), STORE_FORMAT + 1);
    struct new_call call = new_call(1, (struct new_call){0});
    SQL("BEGIN");
    CHECK_EQ(write_calls(&call), STORE_UNUSABLE);
    CHECK_CONTAINS(reason.text, "format");
    SQL("ROLLBACK");
}
