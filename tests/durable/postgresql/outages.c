/* Servers that go away or fall silent, and commits whose fate is unknown. */
#include "errand.h"
#include "proxy.h"

#include "require.h"

#include <fcntl.h>
#include <sys/wait.h>

#define END_SESSIONS \
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'asyncgen'"
#define HAS_NO_SESSIONS \
    "SELECT count(*) = 0 FROM pg_stat_activity WHERE application_name = 'asyncgen'"

/* Makes every insert run a statement, at once or as it commits. */
static void on_insert(const char *statement, const char *when)
{
    TURN(0);
    SQL("CREATE FUNCTION fault() RETURNS trigger LANGUAGE plpgsql AS"
        " $$ BEGIN %s; RETURN NULL; END $$;"
        "CREATE CONSTRAINT TRIGGER fault AFTER INSERT ON @ INITIALLY %s"
        " FOR EACH ROW EXECUTE FUNCTION fault()",
        statement, when);
}

TEST(an_idle_connection_that_has_died_is_replaced_silently)
{
    ADD(1);
    SQL(END_SESSIONS);
    AWAIT_SQL(HAS_NO_SESSIONS);
    ADD(2);
    store()->kind->news(store());
    SQL(END_SESSIONS);
    await_news(store(), NEWS_OF_WORK | NEWS_OF_ENDS);
    CHECK_EQ(store()->kind->descriptor(store()), -1);
    CHECK_TEXT(LIST(0), "1 2");
    store()->kind->news(store());
    CHECK_EQ(try_adding(other_store(), 3), STORE_OK);
    await_news(store(), NEWS_OF_WORK);
}

/* At the first call, it ends the store's session and makes the store refuse a new one. */
static void count_and_cut_off(void *context, const struct call_row *call)
{
    (void)call;
    unsigned *shown = context;
    if (++*shown > 1)
        return;
    seam_set_format(connection(), 999);
    SQL(END_SESSIONS);
    AWAIT_SQL(HAS_NO_SESSIONS);
}

static void count_and_cut_off_at(void *context, size_t index, const struct call_row *call)
{
    (void)index;
    count_and_cut_off(context, call);
}

TEST(a_read_that_cannot_reconnect_for_its_next_page_shows_no_call_twice)
{
    enum {
        PAGE = 1000
    };
    static const char *ids[2 * PAGE];
    for (unsigned i = 0; i < 2 * PAGE; i++)
        ids[i] = id(i + 1);
    add_many(1, 2 * PAGE, (struct new_call){0});
    struct store *on = store();
    unsigned shown = 0;
    CHECK_EQ(
        on->kind->list(on, &(struct call_filter){0}, SIZE_MAX, count_and_cut_off, &shown, &reason),
        STORE_UNUSABLE);
    CHECK_EQ(shown, PAGE);

    seam_set_format(connection(), STORE_FORMAT);
    shown = 0;
    CHECK_EQ(on->kind->look_up(on, ids, sizeof ids / sizeof *ids, false, count_and_cut_off_at,
                               &shown, &reason),
             STORE_UNUSABLE);
    CHECK_EQ(shown, PAGE);
}

TEST(a_store_is_away_while_its_server_is_down)
{
    ADD(1);
    CHECK(SERVER("stop"));
    CHECK_EQ(try_adding(store(), 2), STORE_AWAY);
    CHECK(SERVER("start"));
    ADD(3);
    CHECK_TEXT(LIST(0), "1 3");
}

TEST(errors_from_the_server_are_told_apart)
{
    static const struct {
        const char *statement, *when;
        enum store_status status;
    } cases[] = {
        {"RAISE disk_full", "IMMEDIATE", STORE_UNUSABLE},
        {"RAISE deadlock_detected", "IMMEDIATE", STORE_BUSY},
        {"RAISE serialization_failure", "IMMEDIATE", STORE_BUSY},
        {"PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(60)", "IMMEDIATE", STORE_AWAY},
        {"PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(60)", "DEFERRED",
         STORE_IN_DOUBT}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        label("%s, %s", cases[i].statement, cases[i].when);
        on_insert(cases[i].statement, cases[i].when);
        CHECK_EQ(try_adding(store(), 1), cases[i].status);
        SQL("DROP FUNCTION fault CASCADE");
        CHECK_TEXT(LIST(0), "");
    }
}

TEST(a_read_only_server_is_away)
{
    TURN(0);
    const char *address =
        text_of("%s&options=-cdefault_transaction_read_only%%3Don", seam_address());
    CHECK_EQ(try_adding(open_store_at(address, NULL, true), 1), STORE_AWAY);
    CHECK_CONTAINS(reason.text, "read-only");
}

/* A busy machine can use up so short a patience even when the server is well. */
static void await_adding(struct store *on, unsigned number)
{
    AWAIT(try_adding(on, number) == STORE_OK);
}

TEST(silence_is_bounded_and_every_host_gets_its_try)
{
    TURN(0);
    struct store *on = make_store(proxy_start(), SECOND / 10);
    await_adding(on, 1);
    proxy_set(PROXY_IS_SILENT);
    CHECK_EQ(try_adding(on, 2), STORE_IN_DOUBT);
    CHECK_EQ(try_adding(on, 2), STORE_AWAY);
    CHECK_CONTAINS(reason.text, "has not answered");
    on->kind->free(on);

    const char *folder = server_folder();
    on = make_store(text_of("%s&host=%s,%s,%s&port=" PROXY_PORT ",1,%s", seam_address(), folder,
                            folder, folder, PQport(connection())),
                    SECOND / 10);
    await_adding(on, 3);
    on->kind->free(on);
    proxy_stop();
    CHECK_TEXT(LIST(0), "1 3");
}

TEST(sending_is_bounded_too)
{
    TURN(0);
    struct store *on = make_store(proxy_start(), SECOND / 10);
    await_adding(on, 1);
    proxy_set(PROXY_IS_SILENT);
    char *large = calloc(1, 8 << 20);
    REQUIRE(large);
    struct new_call call = new_call(2, (struct new_call){.arguments = memset(large, '1', 7 << 20)});
    CHECK_EQ(try_turn(on, &(struct turn){.calls = &call}), STORE_IN_DOUBT);
    CHECK_CONTAINS(reason.text, "has not answered");
    free(large);
    on->kind->free(on);
    proxy_stop();
}

TEST(a_turn_whose_reply_was_lost_is_stored_once)
{
    struct store *on = open_store_at(proxy_start(), NULL, true);
    take_turn(on, (struct turn){0});
    ADD(1, .is_unique = true);
    struct new_call calls[] = {new_call(2, (struct new_call){.is_unique = true}),
                               new_call(3, (struct new_call){0})};
    calls[0].next = &calls[1];
    proxy_set(PROXY_DROPS_REPLY);
    CHECK_EQ(try_turn(on, &(struct turn){.calls = calls}), STORE_IN_DOUBT);
    take_turn(on, (struct turn){.calls = calls});
    CHECK_TEXT(calls[0].joined, id(1));
    CHECK_TEXT(LIST(0), "1 3");
    CHECK_EQ(cancel(1, false), CANCEL_LEFT_TO_OTHERS);
    CHECK_EQ(cancel(1, false), CANCEL_BEFORE_START);
    proxy_stop();
}

TEST(a_repeat_waits_for_the_turn_that_is_still_in_progress)
{
    struct store *on = open_store_at(proxy_start(), NULL, true);
    WORK(0);
    take_turn(on, (struct turn){0});
    on_insert("PERFORM pg_advisory_xact_lock(7)", "DEFERRED");
    SQL("SELECT pg_advisory_lock(7)");
    struct new_call call = new_call(1, (struct new_call){0});
    worked.work.wanted = 1;
    proxy_set(PROXY_DROPS_CLIENT);
    CHECK_EQ(try_turn(on, &(struct turn){.calls = &call, .work = &worked.work}), STORE_IN_DOUBT);
    await_waiting(1, "advisory");

    struct errand repeat = {on, .turn.doubtful_claim = worked.work.claim};
    errand_start(&repeat);
    await_waiting(2, "advisory");
    SQL("SELECT pg_advisory_unlock(7)");
    CHECK_EQ(errand_finish(&repeat), STORE_OK);
    CHECK_TEXT(states(1, 1), "ready");
    proxy_stop();
}

TEST(a_client_that_stops_reading_holds_no_lock)
{
    struct store *on = open_store_at(proxy_start(), NULL, true);
    WORK(0);
    take_turn(on, (struct turn){0});
    SQL("INSERT INTO @ (id, executor, function, state, key, arguments)"
        " VALUES ('%s', 'jobs', 'f', 'delayed', 'k', repeat('1', 2000000))",
        id(1));
    worked.work.wanted = 1;
    proxy_set(PROXY_HOLDS_REPLIES);
    struct errand paused = {on, .turn.work = &worked.work};
    errand_start(&paused);
    await_waiting(1, "ClientWrite");
    CHECK_EQ(cancel(1, true), CANCEL_ASKED_TO_STOP);
    proxy_set(PROXY_PASSES);
    CHECK_EQ(errand_finish(&paused), STORE_OK);
    proxy_stop();
}

static void require_standby(const char *name)
{
    SQL("ALTER SYSTEM SET synchronous_standby_names = '%s'", name);
    CHECK(SERVER("restart"));
    PQreset(connection());
}

TEST(a_commit_that_no_standby_has_confirmed_is_in_doubt_and_so_is_its_repeat)
{
    TURN(0);
    require_standby("absent");
    struct new_call call = new_call(1, (struct new_call){0});
    /* The third has nothing to write, and the fourth comes from a store that has had no doubt. */
    struct errand tries[] = {{store(), .turn.calls = &call},
                             {store(), .turn.calls = &call},
                             {store(), .turn.calls = NULL},
                             {other_store(), .turn.calls = &call}};
    /* Commits wait only once the checkpointer has read the setting, which this makes sure of. */
    SQL("CHECKPOINT");
    for (size_t i = 0; i < sizeof tries / sizeof *tries; i++) {
        errand_start(&tries[i]);
        await_waiting(1, "SyncRep");
        SQL("SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'");
        CHECK_EQ(errand_finish(&tries[i]), STORE_IN_DOUBT);
        CHECK_CONTAINS(tries[i].reason.text, "standby");
    }
    require_standby("");
    TURN(.calls = &call);
    CHECK_TEXT(LIST(0), "1");
}

TEST(a_child_closes_its_copy_of_the_socket_and_the_session_goes_on)
{
    TURN(0);
    const char *sessions = "SELECT string_agg(pid::text, ' ') FROM pg_stat_activity "
                           "WHERE application_name = 'asyncgen' AND backend_start > '%s'";
    const char *start = SELECTED("SELECT now()");
    store()->kind->disconnect(store());
    TURN(0);
    const char *before = SELECTED(sessions, start);
    int socket = store()->kind->descriptor(store());
    pid_t child = fork();
    if (child == 0) {
        store()->kind->forget(store());
        store()->kind->disconnect(store());
        _exit(socket < 0 || fcntl(socket, F_GETFD) != -1);
    }
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    ADD(1);
    CHECK_TEXT(SELECTED(sessions, start), before);
}

TEST(no_lease_runs_out_while_the_servers_clock_seems_to_have_been_stepped)
{
    ADD(1);
    claim_and_die();
    worked.work.reaps = true;
    worked.work.wanted = 0;
    worked.work.latest_date = TURN(0).now - SECOND;
    TURN(.work = &worked.work);
    CHECK_TEXT(states(1, 1), "running");
    worked.work.latest_date += HOUR;
    TURN(.work = &worked.work);
    CHECK_TEXT(states(1, 1), "ready");
}
