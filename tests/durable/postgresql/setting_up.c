/* Creating the tables, the rights that a worker needs, and a server's own settings. */
#include "errand.h"

#include "capture.h"

TEST(twenty_stores_create_the_tables_at_once)
{
    struct errand errands[20];
    struct new_call calls[20];
    const char *address =
        text_of("%s&options=-cdefault_transaction_isolation%%3Dserializable", seam_address());
    /* With this lock held, they all find the tables missing. */
    SQL("BEGIN; SELECT pg_advisory_xact_lock(1634957677, 0)");
    for (unsigned i = 0; i < 20; i++) {
        calls[i] = new_call(i, (struct new_call){0});
        errands[i] = (struct errand){make_store(address, 60 * SECOND), .turn.calls = &calls[i]};
        errand_start(&errands[i]);
    }
    await_waiting(20, "advisory");
    SQL("COMMIT");
    for (unsigned i = 0; i < 20; i++) {
        CHECK_EQ(errand_finish(&errands[i]), STORE_OK);
        CHECK_TEXT(errands[i].reason.text, "");
        errands[i].store->kind->free(errands[i].store);
    }
    CHECK_EQ(counted(CALL_READY), 20);
}

static struct store *store_of_worker(void)
{
    return open_store_at(text_of("%s&user=worker", seam_address()), "jobs", true);
}

TEST(a_worker_needs_only_the_rights_that_the_schema_lists)
{
    SQL("CREATE ROLE worker LOGIN");
    struct store *worker = store_of_worker();
    CHECK_EQ(try_adding(worker, 1), STORE_UNUSABLE);
    CHECK_CONTAINS(reason.text, "cannot create its tables: permission denied");

    char *schema = NULL;
    size_t length;
    FILE *out = open_memstream(&schema, &length);
    worker->kind->print_schema(out, 0);
    (void)fclose(out);
    CHECK(seam_run(connection(), schema));
    SQL("REVOKE ALL ON ALL ROUTINES IN SCHEMA asyncgen FROM PUBLIC");
    CHECK_EQ(try_adding(worker, 1), STORE_UNUSABLE);
    CHECK_CONTAINS(reason.text, "permission denied");
    for (const char *at = schema; (at = strstr(at, "--   GRANT")); at++)
        SQL("%.*s", (int)strcspn(at + 2, "\n"), at + 2);
    free(schema);

    struct new_call calls[] = {new_call(1, (struct new_call){.key = "k", .is_unique = true}),
                               new_call(2, (struct new_call){.key = "k", .is_unique = true})};
    calls[0].next = &calls[1];
    struct cancellation cancellation = {.id = id(1), .for_everyone = true};
    for (int repeat = 0; repeat < 2; repeat++)
        take_turn(worker, (struct turn){.calls = calls});
    take_turn(worker, (struct turn){.cancellations = &cancellation});
    take_turn(worker, (struct turn){.keep_results = 1});
    CHECK_TEXT(states(1, 1), "expired");
    CHECK_TEXT(SELECTED("SELECT count(*) FROM asyncgen.joins"), "0");
    SQL("DROP OWNED BY worker; DROP ROLE worker");
}

TEST(the_owner_of_an_empty_schema_can_create_the_tables)
{
    SQL("CREATE ROLE worker LOGIN; CREATE SCHEMA asyncgen AUTHORIZATION worker");
    CHECK_EQ(try_adding(store_of_worker(), 1), STORE_OK);
    SQL("DROP OWNED BY worker CASCADE; DROP ROLE worker");
}

TEST(the_servers_defaults_change_nothing)
{
    static const char *const settings[] = {"default_transaction_isolation = serializable",
                                           "DateStyle = 'German, DMY'",
                                           "TimeZone = 'Pacific/Chatham'",
                                           "client_encoding = LATIN1",
                                           "client_min_messages = debug1",
                                           "search_path = public, pg_catalog",
                                           "enable_indexscan = off",
                                           "bytea_output = escape"};
    SQL("CREATE FUNCTION public.lower(text) RETURNS text LANGUAGE sql AS 'SELECT NULL'");
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        SQL("ALTER ROLE asyncgen SET %s", settings[i]);
    capture_stderr();
    int64_t before = TURN(0).now;
    ADD(1, .key = "\xe2\x82\xac", .arguments = "\"\xe2\x82\xac\"");
    ADD(2, .key = "\xe2\x82\xac");
    CHECK_TEXT(WORK(.wanted = 9), "1");
    SUCCEED(1);
    CHECK_TEXT(states(1, 2), "succeeded ready");
    CHECK_TEXT(look(1).arguments.bytes, "\"\xe2\x82\xac\"");
    CHECK(before <= look(1).created && look(1).ended <= TURN(0).now);
    CHECK_EQ(change(CHANGE_CANCEL, (struct call_filter){.executor = "JOBS"}), 1);
    CHECK_EQ(counted(CALL_CANCELLED), 1);
    char *printed = captured_stderr();
    CHECK_TEXT(printed, "");
    free(printed);
    SQL("ALTER ROLE asyncgen RESET ALL");
}

TEST(commits_are_synchronous_and_never_weakened)
{
    static const char *const cases[][2] = {{"off", "on"}, {"remote_apply", "remote_apply"}};
    TURN(0);
    SQL("CREATE TABLE public.seen (setting text);"
        "CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN"
        " INSERT INTO public.seen VALUES (current_setting('synchronous_commit')); RETURN NULL;"
        " END $$;"
        "CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON @ INITIALLY DEFERRED"
        " FOR EACH ROW EXECUTE FUNCTION note()");
    for (unsigned i = 0; i < 2; i++) {
        const char *address =
            text_of("%s&options=-csynchronous_commit%%3D%s", seam_address(), cases[i][0]);
        CHECK_EQ(try_adding(open_store_at(address, NULL, true), i), STORE_OK);
        CHECK_TEXT(SELECTED("DELETE FROM seen RETURNING setting"), cases[i][1]);
    }
}

TEST(a_database_that_cannot_hold_utf8_is_refused)
{
    SQL("CREATE DATABASE latin ENCODING LATIN1 TEMPLATE template0");
    CHECK_EQ(try_adding(open_store_at(text_of("%s&dbname=latin", seam_address()), NULL, true), 1),
             STORE_UNUSABLE);
    CHECK_CONTAINS(reason.text, "encoding");
}
