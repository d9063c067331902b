/* Rows that other programs write, and text that PostgreSQL treats specially. */
#include "server.h"

#include <limits.h>

TEST(one_insert_is_a_whole_call_and_wakes_the_workers)
{
    int64_t before = TURN(0).now;
    const char *made = SELECTED("INSERT INTO asyncgen.calls (executor, function, arguments) "
                                "VALUES ('JoBs', 'f', '{ \"b\":1, \"a\":1e400 }') RETURNING id");
    await_news(store(), NEWS_OF_WORK);
    CHECK(async__is_call_id(made));
    int64_t milliseconds = strtoll(text_of("%.12s", made), NULL, 16);
    CHECK(before / 1000 <= milliseconds && milliseconds <= TURN(0).now / 1000);
    CHECK_EQ(look_up(made, false).state, CALL_NEW);
    WORK(.wanted = 1);
    CHECK_EQ(look_up(made, false).state, CALL_RUNNING);
    CHECK_TEXT(look_up(made, true).arguments.bytes, "{ \"b\":1, \"a\":1e400 }");
}

TEST(a_store_hears_neither_itself_nor_other_executors)
{
    ADD(1);
    WORK(.wanted = 1);
    struct new_call call = new_call(2, (struct new_call){.executor = "mail"});
    take_turn(other_store(), (struct turn){.calls = &call});
    /* News comes in order, so all of that has come once this has. */
    SQL("NOTIFY asyncgen, 'ends:jobs'");
    unsigned news = 0;
    AWAIT((news |= store()->kind->news(store())) & NEWS_OF_ENDS);
    CHECK_EQ(news, NEWS_OF_ENDS);
    CHECK_EQ(store()->poll_interval, SECOND);
}

TEST(infinite_dates_and_huge_numbers_do_no_harm)
{
    TURN(0);
    SQL("INSERT INTO @ (id, executor, function, due, created) VALUES"
        " ('%s', 'jobs', 'f', 'infinity', 'infinity'), ('%s', 'jobs', 'f', '-infinity', "
        "'-infinity'),"
        " ('%s', 'jobs', 'f', '294276-01-01', '4000-01-01 BC')",
        id(1), id(2), id(3));
    CHECK_TEXT(WORK(.wanted = 9), "2");
    CHECK_EQ(worked.work.next_due, STORE_NEVER);
    CHECK(look(1).due == STORE_NEVER && look(2).due == 0 && look(3).created == 0);
    CHECK_EQ(counted(CALL_DELAYED), 2);

    SQL("UPDATE @ SET failures = %lld, crashes = %lld, code = -%lld, lease = 'infinity'", LLONG_MAX,
        LLONG_MAX, LLONG_MAX);
    WORK(.reaps = true);
    CHECK_EQ(worked.work.next_expiry, STORE_NEVER);
    CHECK(look(2).failures == INT_MAX && look(2).code == INT_MIN);
    END(2, CALL_RETRYING, .code = 1, .message = "again", .delay = INT64_MAX);
    CHECK(look(2).due > TURN(0).now + 1000 * HOUR);
    SQL("UPDATE @ SET state = 'running', lease = '-infinity' WHERE id = '%s'", id(2));
    WORK(.reaps = true);
    CHECK_TEXT(states(1, 3), "delayed dead delayed");
}

TEST(arguments_are_cut_one_byte_past_the_limit)
{
    TURN(0);
    SQL("ALTER TABLE @ ALTER arguments SET STORAGE EXTERNAL;"
        "INSERT INTO @ (id, executor, function, arguments)"
        " VALUES ('%s', 'jobs', 'f', repeat(repeat(U&'\\+01F600', 1024), 4100))",
        id(1));
    insert_by_hand(2, "f", "{}");
    CHECK_EQ(look(1).arguments.length, (16 << 20) + 1);
    CHECK_TEXT(LIST(0), "1 2");
}

TEST(a_message_that_is_not_utf8_is_stored_with_replacements)
{
    ADD(1);
    WORK(.wanted = 1);
    END(1, CALL_DEAD, .code = 1, .message = "\xf0\x9f\x98\x80\xff'\xed\xa0\x80\xc0\xe2\x82");
#define BAD "\xef\xbf\xbd"
    CHECK_TEXT(look(1).message, "\xf0\x9f\x98\x80" BAD "'" BAD BAD BAD BAD BAD BAD);
    CHECK_EQ(look_up("\xff", true).state, CALL_UNKNOWN);
    CHECK_TEXT(LIST(.function = "\xff"), "");
}

TEST(a_key_is_not_passed_on_from_a_stale_snapshot)
{
    add_many(1, 2, (struct new_call){.key = "k"});
    WORK(.wanted = 1);
    CHECK_CONTAINS(SELECTED("BEGIN ISOLATION LEVEL REPEATABLE READ;"
                            "DELETE FROM asyncgen.calls WHERE state = 'running'"),
                   "READ COMMITTED");
    SQL("ROLLBACK");
    CHECK_TEXT(states(1, 2), "running blocked");
}
