/* What other programs may have put in the table. */
#include "spy.h"

#include "codec/codec.h"

static void add_rows_to_spoil(void)
{
    SQL("DELETE FROM @");
    static const char *const rows[] = {"'new', NULL, NULL",    "'delayed', 'a', 1",
                                       "'ready', 'b', NULL",   "'blocked', 'b', NULL",
                                       "'running', 'c', NULL", "'retrying', NULL, 1",
                                       "'dead', NULL, NULL",   "'succeeded', NULL, NULL"};
    for (unsigned i = 0; i < sizeof rows / sizeof *rows; i++)
        SQL("INSERT INTO @ (id, executor, function, is_unique, state, key, due)"
            " VALUES ('%s', 'jobs', 'f', 1, %s)",
            id(i + 1), rows[i]);
}

static void use_every_row(void)
{
    LIST(.older_than = 1);
    counted(CALL_READY);
    ADD(20, .is_unique = true);
    ADD(21, .function = "g", .delay = 1);
    sleep_micros(2);
    WORK(.wanted = 99, .reaps = true);
    CHECK(worked.work.next_due >= 0 && worked.work.next_expiry >= 0);
    for (unsigned number = 1; number <= 8; number++)
        END(number, CALL_RETRYING, .code = 5, .message = "again", .delay = STORE_NEVER);
    change(CHANGE_RETRY, (struct call_filter){0});
    change(CHANGE_CANCEL, (struct call_filter){0});
    TURN(.keep_results = 1);
    CHECK(look(21).state != CALL_DELAYED);
}

TEST(any_value_in_any_column_is_survived)
{
    static const char *const columns[] = {
        "position",  "id",      "executor", "function", "state",    "key",
        "priority",  "created", "due",      "ended",    "failures", "crashes",
        "is_unique", "callers", "claim",    "renewed",  "lease",    "cancel_requested",
        "worker",    "code",    "message",  "result",   "arguments"};
    static const char *const values[] = {"NULL",
                                         "''",
                                         "x''",
                                         "x'ff00fe'",
                                         "'soon'",
                                         "1e300",
                                         "-0.5",
                                         "9223372036854775807",
                                         "-9223372036854775808"};
    TURN(0);
    SQL("PRAGMA writable_schema = ON; UPDATE sqlite_schema"
        " SET sql = replace(replace(sql, ' STRICT', ''), 'NOT NULL', '') WHERE name = '@'");
    close_all();
    start_spying();
    SQL("PRAGMA ignore_check_constraints = ON");
    for (size_t column = 0; column < sizeof columns / sizeof *columns; column++)
        for (size_t value = 0; value < sizeof values / sizeof *values; value++) {
            label("%s = %s", columns[column], values[value]);
            add_rows_to_spoil();
            /* SQLite itself refuses a position that is no integer. */
            CHECK(try_sql("UPDATE OR IGNORE @ SET %s = %s", columns[column], values[value]) ||
                  column == 0);
            use_every_row();
        }
}

TEST(the_table_refuses_a_date_that_is_text_and_a_second_holder_of_a_key)
{
    add_many(1, 2, (struct new_call){.key = "k"});
    WORK();
    CHECK(!try_sql("UPDATE @ SET due = '2030-01-01'"));
    CHECK(!try_sql("UPDATE @ SET state = 'ready'"));
}

TEST(arguments_keep_every_byte_up_to_one_more_than_the_limit)
{
    start_spying();
    add_many(1, 3, (struct new_call){.arguments = ""});
    SQL("UPDATE @ SET arguments = CAST(x'ff00fe' AS TEXT) WHERE id = '%s'", id(2));
    SQL("UPDATE @ SET arguments = CAST(zeroblob(%d) AS TEXT) WHERE id = '%s'", CODEC_MAX_TEXT + 9,
        id(3));
    CHECK_TEXT(look(1).arguments.bytes, "");
    CHECK(look(2).arguments.length == 3 && memcmp(look(2).arguments.bytes, "\xff\0\xfe", 4) == 0);
    CHECK_EQ(look(3).arguments.length, CODEC_MAX_TEXT + 1);
    CHECK(!try_sql("UPDATE @ SET arguments = CAST(zeroblob((64 << 20) + 1) AS TEXT)"));
}

TEST(a_lease_goes_by_the_monotonic_clock_and_not_beyond_a_restart)
{
    add_many(1, 3, (struct new_call){0});
    int64_t before = now_ns() / 1000;
    WORK(.wanted = 3);
    int64_t renewed = strtoll(selected("SELECT renewed FROM asyncgen_calls"), NULL, 10);
    CHECK(renewed >= before && renewed <= now_ns() / 1000);
    SQL("UPDATE @ SET renewed = renewed + 10 * lease WHERE id = '%s'", id(1));
    SQL("UPDATE @ SET renewed = renewed - lease WHERE id = '%s'", id(2));
    WORK(.reaps = true);
    CHECK_TEXT(worked.reaped, "1 2");
}
