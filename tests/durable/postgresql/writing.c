/* Calls in a program's own transaction, and other transactions that stay open. */
#include "errand.h"

#define SETTINGS "SELECT md5(string_agg(name || setting, '')) FROM pg_settings"

TEST(writing_needs_a_good_transaction_on_the_stores_database)
{
    struct new_call call = new_call(1, (struct new_call){0});
    CHECK(!try_sql("BEGIN; SELECT 1 / 0"));
    CHECK_EQ(try_writing(connection(), &call), STORE_UNUSABLE);
    CHECK_CONTAINS(reason.text, "has failed");
    SQL("ROLLBACK");
    CHECK_EQ(try_writing(NULL, &call), STORE_UNUSABLE);

    SQL("CREATE DATABASE elsewhere");
    PGconn *stranger = PQconnectdb(text_of("%s&dbname=elsewhere", seam_address()));
    for (int has_tables = 0; has_tables < 2; has_tables++) {
        CHECK(seam_run(stranger, "BEGIN"));
        CHECK_EQ(try_writing(stranger, &call), STORE_UNUSABLE);
        CHECK_CONTAINS(reason.text, "another database");
        CHECK(seam_run(stranger, "ROLLBACK"));
        take_turn(open_store_at(text_of("%s&dbname=elsewhere", seam_address()), NULL, true),
                  (struct turn){0});
    }
    PQfinish(stranger);
}

TEST(writing_follows_tables_that_have_been_made_anew)
{
    ADD(1);
    seam_empty();
    take_turn(other_store(), (struct turn){0});
    struct new_call call = new_call(2, (struct new_call){0});
    SQL("BEGIN");
    CHECK_EQ(try_writing(connection(), &call), STORE_OK);
    SQL("COMMIT");
    CHECK_TEXT(LIST(0), "2");
}

TEST(writing_leaves_the_session_as_it_was_whatever_its_encoding)
{
    struct new_call call = new_call(
        1,
        (struct new_call){.arguments = "\"\xe2\x82\xac\"", .key = "\xc3\xa9", .is_unique = true});
    SQL("SET client_encoding = LATIN1; SET lock_timeout = '9s'; DO $$ BEGIN END $$; BEGIN");
    const char *before = SELECTED(SETTINGS);
    CHECK_EQ(try_writing(connection(), &call), STORE_OK);
    CHECK_TEXT(SELECTED(SETTINGS), before);
    SQL("COMMIT");
    CHECK_TEXT(SELECTED("SELECT (SELECT count(*) FROM pg_prepared_statements) + count(*) FROM "
                        "pg_locks WHERE locktype = 'advisory'"),
               "0");
    CHECK_TEXT(look(1).arguments.bytes, call.arguments);
    CHECK_TEXT(look(1).key, call.key);
}

TEST(writing_makes_only_that_commit_synchronous)
{
    struct new_call call = new_call(1, (struct new_call){0});
    SQL("SET synchronous_commit = off");
    SQL("BEGIN");
    CHECK_EQ(try_writing(connection(), &call), STORE_OK);
    CHECK_TEXT(SELECTED("SHOW synchronous_commit"), "on");
    SQL("COMMIT");
    CHECK_TEXT(SELECTED("SHOW synchronous_commit"), "off");
}

TEST(a_long_transaction_holds_up_no_worker)
{
    ADD(1, .is_unique = true, .key = "k");
    struct new_call calls[] = {new_call(2, (struct new_call){.is_unique = true, .key = "k"}),
                               new_call(3, (struct new_call){.key = "k"}),
                               new_call(4, (struct new_call){.is_unique = true, .function = "g"})};
    calls[0].next = &calls[1];
    calls[1].next = &calls[2];
    SQL("BEGIN");
    CHECK_EQ(try_writing(connection(), calls), STORE_OK);
    CHECK_TEXT(calls[0].joined, id(1));

    CHECK_EQ(cancel(1, false), CANCEL_LEFT_TO_OTHERS);
    ADD(5, .key = "k");
    CHECK_TEXT(ADD(6, .is_unique = true, .function = "g").joined, "");
    CHECK_TEXT(WORK(.wanted = 9), "1 6");
    CHECK(!renew(1, 0).is_lost);
    SUCCEED(1);
    TURN(.keep_results = 1);
    CHECK_TEXT(WORK(.wanted = 9), "5");
    SQL("COMMIT");
    SUCCEED(5);
    CHECK_TEXT(WORK(.wanted = 9), "3 4");
}

struct writer {
    pthread_t thread;
    struct store *store;
    PGconn *connection;
    struct new_call call;
    enum store_status status;
};

static void *write_call(void *context)
{
    struct writer *writer = context;
    struct async_reason why;
    writer->status =
        writer->store->kind->write(writer->store, writer->connection, &writer->call, &why);
    return NULL;
}

TEST(two_transactions_that_write_equal_unique_calls_make_one)
{
    struct new_call call = new_call(1, (struct new_call){.is_unique = true});
    struct writer second = {
        .store = store(), .connection = seam_connect(), .call = new_call(2, call)};
    SQL("BEGIN");
    CHECK_EQ(try_writing(connection(), &call), STORE_OK);
    CHECK(seam_run(second.connection, "BEGIN"));
    pthread_create(&second.thread, NULL, write_call, &second);
    await_waiting(1, "advisory");
    SQL("COMMIT");
    pthread_join(second.thread, NULL);
    CHECK_EQ(second.status, STORE_OK);
    CHECK_TEXT(second.call.joined, id(1));
    PQfinish(second.connection);
}

TEST(a_row_that_another_program_has_locked_is_skipped_or_busy)
{
    add_many(1, 2, (struct new_call){0});
    SQL("BEGIN; SELECT FROM @ WHERE id = '%s' FOR UPDATE", id(1));
    CHECK_TEXT(WORK(.wanted = 9), "2");
    struct cancellation cancellation = {.id = id(1)};
    CHECK_EQ(try_turn(store(), &(struct turn){.cancellations = &cancellation}), STORE_BUSY);
    SQL("COMMIT");
    CHECK_EQ(cancel(1, false), CANCEL_BEFORE_START);
}

TEST(a_call_that_comes_while_the_holder_is_being_deleted_gets_the_key)
{
    ADD(1, .key = "k");
    WORK(0);
    ADD(2, .key = "k");
    SQL("BEGIN; DELETE FROM @ WHERE id = '%s'", id(1));
    struct errand lining_up = {store(), .turn.work = &worked.work};
    errand_start(&lining_up);
    await_waiting(1, "advisory");
    SQL("COMMIT");
    CHECK_EQ(errand_finish(&lining_up), STORE_OK);
    CHECK_TEXT(states(2, 2), "ready");
}
