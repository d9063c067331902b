/* TLS, passwords, a standby and PgBouncer. run.sh sets them up. */
#include "../server.h"

static enum store_status try_tls(const char *password, const char *host, const char *authority)
{
    const char *address =
        text_of("postgresql://asyncgen%s@%s:%s/postgres?hostaddr=127.0.0.1&sslmode=verify-full"
                "&sslrootcert=%s/data/%s.crt&passfile=%s/none",
                password, host, PQport(connection()), server_folder(), authority, server_folder());
    struct store *on = open_store_at(address, "jobs", true);
    enum store_status status = try_adding(on, 1);
    CHECK(!strstr(on->name, "hush") && !strstr(reason.text, "hush"));
    return status;
}

TEST(a_verified_connection_with_a_password_works_and_hears_news)
{
    CHECK_EQ(try_tls(":hush%40hush", "127.0.0.1", "server"), STORE_OK);
    CHECK_TEXT(SELECTED("SELECT bool_and(ssl) FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) "
                        "WHERE client_addr IS NOT NULL"),
               "t");
    struct store *on = open_store_at(
        text_of("%s&host=127.0.0.1&sslmode=require&password=hush%%40hush", seam_address()), "jobs",
        true);
    char *large = calloc(1, 2 << 20);
    struct new_call call =
        new_call(2, (struct new_call){.arguments = large ? memset(large, '1', 1 << 20) : NULL});
    WORK(0);
    worked.work.wanted = 2;
    take_turn(on, (struct turn){.calls = &call, .work = &worked.work});
    free(large);
    CHECK_TEXT(worked.claimed, "1 2");
    SUCCEED(2);
    await_news(on, NEWS_OF_ENDS);
}

TEST(a_wrong_authority_name_or_password_makes_the_store_unusable)
{
    CHECK_EQ(try_tls(":hush%40hush", "127.0.0.1", "stranger"), STORE_UNUSABLE);
    CHECK_CONTAINS(reason.text, "certificate verify failed");
    CHECK_EQ(try_tls(":hush%40hush", "other.invalid", "server"), STORE_UNUSABLE);
    CHECK_CONTAINS(reason.text, "does not match host name");
    CHECK_EQ(try_tls(":hush", "127.0.0.1", "server"), STORE_UNUSABLE);
    CHECK_CONTAINS(reason.text, "password authentication failed");
    CHECK_EQ(try_tls("", "127.0.0.1", "server"), STORE_UNUSABLE);
    CHECK_CONTAINS(reason.text, "no password");
}

TEST(a_standby_is_passed_over_for_the_primary)
{
    const char *standby = getenv("TEST_STANDBY");
    struct store *on = open_store_at(text_of("%s&host=%s", seam_address(), standby), NULL, true);
    CHECK_EQ(try_adding(on, 1), STORE_AWAY);
    CHECK_CONTAINS(reason.text, "read-only");
    on = open_store_at(text_of("%s&host=%s,%s", seam_address(), standby, server_folder()), NULL,
                       true);
    CHECK_EQ(try_adding(on, 2), STORE_OK);
    CHECK_TEXT(LIST(0), "2");
}

static const char *pooled(const char *options)
{
    return text_of("%s&port=6432&password=hush%s", seam_address(), options);
}

#define SESSION_STATE                                                                           \
    "SELECT (SELECT count(*) FROM pg_listening_channels()) + (SELECT count(*) FROM "            \
    "pg_prepared_statements) + (SELECT count(*) FROM pg_settings WHERE source = 'session' AND " \
    "name <> 'application_name') + (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory')"

TEST(behind_a_pooler_the_store_polls_and_leaves_nothing_in_its_sessions)
{
    struct store *on = open_store_at(pooled(""), "jobs", true);
    CHECK_EQ(try_adding(on, 1), STORE_OK);
    CHECK_EQ(on->poll_interval, SECOND / 10);
    CHECK_EQ(on->kind->descriptor(on), -1);

    /* While the program has the session that the store used, the store gets another. */
    PGconn *programs[] = {PQconnectdb(pooled("")), PQconnectdb(pooled(""))};
    struct new_call call = new_call(2, (struct new_call){.key = "k", .is_unique = true});
    CHECK(seam_run(programs[0], "BEGIN"));
    CHECK_EQ(on->kind->write(on, programs[0], &call, &reason), STORE_OK);
    CHECK_EQ(try_adding(on, 3), STORE_OK);
    CHECK(seam_run(programs[0], "COMMIT"));
    WORK(0);
    insert_by_hand(4, "f", "{\"key\":\"k\"}");
    worked.work.wanted = 9;
    take_turn(on, (struct turn){.work = &worked.work});
    CHECK_TEXT(worked.claimed, "1 2 3");
    uint64_t changed = 0;
    CHECK_EQ(on->kind->change(on, CHANGE_CANCEL, &(struct call_filter){0}, &changed, &reason),
             STORE_OK);
    CHECK_EQ(changed, 4);

    for (int i = 0; i < 2; i++)
        CHECK_TEXT(selected_on(programs[i], "BEGIN; " SESSION_STATE), "0");
    for (int i = 0; i < 2; i++)
        PQfinish(programs[i]);
}

TEST(a_poolers_refusals_make_the_store_unusable)
{
    CHECK_EQ(try_adding(open_store_at(pooled("x"), NULL, true), 1), STORE_UNUSABLE);
    CHECK_EQ(try_adding(open_store_at(pooled("&dbname=missing"), NULL, true), 1), STORE_UNUSABLE);
}
