/* Joining a transaction on the program's own connection. */
#include "files.h"

#include "require.h"

static enum store_status write_two(void *db)
{
    struct new_call second = new_call(2, (struct new_call){0});
    struct new_call first = new_call(1, (struct new_call){.next = &second});
    return store()->kind->write(store(), db, &first, &reason);
}

TEST(writing_creates_the_tables_and_keeps_the_last_row_id)
{
    SQL("BEGIN; CREATE TABLE orders (n INTEGER PRIMARY KEY); INSERT INTO orders VALUES (77)");
    CHECK_EQ(write_two(connection()), STORE_OK);
    CHECK_EQ(sqlite3_last_insert_rowid(connection()), 77);
    SQL("COMMIT");
    CHECK_TEXT(LIST(0), "1 2");
    CHECK_TEXT(WORK(.wanted = 9), "1 2");
    CHECK_TEXT(selected("SELECT count(*) FROM orders"), "1");
    CHECK_TEXT(selected("PRAGMA journal_mode"), "wal");
}

TEST(writing_is_all_or_nothing)
{
    TURN(0);
    SQL("CREATE TEMP TRIGGER refuse BEFORE INSERT ON @ WHEN new.id = '%s'"
        " BEGIN SELECT raise(FAIL, 'not this one'); END",
        id(2));
    SQL("BEGIN; CREATE TABLE orders (n)");
    CHECK_EQ(write_two(connection()), STORE_UNUSABLE);
    CHECK_TEXT(reason.text, "not this one");
    SQL("COMMIT; SELECT * FROM orders");
    CHECK_TEXT(LIST(0), "");
}

TEST(writing_refuses_a_connection_to_another_file)
{
    const char *const paths[] = {":memory:", in_folder("other.db")};
    TURN(0);
    for (size_t i = 0; i < 2; i++) {
        sqlite3 *db;
        REQUIRE(sqlite3_open(paths[i], &db) == SQLITE_OK && seam_run(db, "BEGIN"));
        CHECK_EQ(write_two(db), STORE_UNUSABLE);
        CHECK_CONTAINS(reason.text, "not to the store");
        sqlite3_close(db);
    }
    CHECK_EQ(write_two(NULL), STORE_UNUSABLE);
    SQL("BEGIN");
    CHECK(unlink(store_file("")) == 0);
    CHECK_EQ(write_two(connection()), STORE_UNUSABLE);
    CHECK_CONTAINS(reason.text, "deleted or replaced");
}

static int end_the_turn(void *context, int tries)
{
    struct turn turn = {.executor = "jobs", .keep_results = STORE_NEVER};
    return tries == 0 && store()->kind->turn(context, &turn, &reason) == STORE_OK;
}

TEST(writing_first_in_a_transaction_waits_as_the_connection_would)
{
    CHECK_EQ(other_store()->kind->begin(other_store(), &reason), STORE_OK);
    SQL("BEGIN");
    CHECK_EQ(write_two(connection()), STORE_BUSY);
    SQL("ROLLBACK; BEGIN");
    sqlite3_busy_handler(connection(), end_the_turn, other_store());
    CHECK_EQ(write_two(connection()), STORE_OK);
    SQL("COMMIT");
    CHECK_TEXT(LIST(0), "1 2");
}
