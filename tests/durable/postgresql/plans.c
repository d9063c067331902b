/* What a turn costs the server, counted in rows and commits and not in time. */
#include "proxy.h"
#include "server.h"

enum {
    MANY = 10000
};

static void insert_many(const char *state, const char *key, const char *due)
{
    SQL("INSERT INTO @ (id, executor, function, state, key, due) SELECT md5('%s' || i), 'jobs', "
        "'f',"
        " '%s', %s, %s FROM generate_series(1, %d) AS i",
        state, state, key, due, MANY);
}

/* Has the store's own session note how many rows and index entries it has read by each insert. */
static void count_reads(void)
{
    SQL("ALTER TABLE @ SET (autovacuum_enabled = off);"
        "CREATE FUNCTION public.reads() RETURNS numeric LANGUAGE sql AS $$"
        " SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class"
        " WHERE relnamespace = 'asyncgen'::regnamespace $$;"
        "CREATE TABLE public.seen (reads numeric);"
        "CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN"
        " IF TG_WHEN = 'BEFORE' THEN PERFORM set_config('test.reads', public.reads()::text, true);"
        " ELSE INSERT INTO public.seen"
        " VALUES (public.reads() - current_setting('test.reads')::numeric); END IF;"
        " RETURN NULL; END $$");
    SQL("CREATE TRIGGER at_start BEFORE UPDATE ON @ FOR EACH STATEMENT"
        " WHEN (coalesce(current_setting('test.reads', true), '') = '') EXECUTE FUNCTION note();"
        "CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON @ INITIALLY DEFERRED FOR EACH ROW"
        " WHEN (NEW.function = 'counted') EXECUTE FUNCTION note()");
}

/* Takes a turn, and returns how much it read from its first update on. */
static long reads_in(struct turn turn, struct work work)
{
    static unsigned number = 100;
    struct new_call call = new_call(number++, (struct new_call){.function = "counted"});
    call.next = turn.calls;
    turn.calls = &call;
    work_in(turn, work);
    const char *reads = SELECTED("DELETE FROM seen RETURNING reads");
    CHECK(*reads >= '1' && *reads <= '9');
    return strtol(reads, NULL, 10);
}

static long reads_in_every_step(unsigned first)
{
    add_many(first, first + 3, (struct new_call){.key = id(first), .priority = 1});
    WORK(.wanted = 1);
    insert_by_hand(first + 4, "f", "{}");
    struct ending ending = {.id = id(first), .claim = look(first).claim, .state = CALL_SUCCEEDED};
    struct renewal renewal = {.id = id(first), .claim = 1};
    struct new_call unique = new_call(first + 5, (struct new_call){.is_unique = true, .key = "k"});
    struct cancellation cancellation = {.id = id(first + 3)};
    struct need need = {.id = id(first + 2)};
    return reads_in((struct turn){.endings = &ending,
                                  .renewals = &renewal,
                                  .calls = &unique,
                                  .cancellations = &cancellation,
                                  .keep_results = HOUR},
                    (struct work){.reaps = true, .needs = &need, .wanted = 2});
}

TEST(plans_made_for_an_empty_table_suit_a_full_one)
{
    TURN(0);
    count_reads();
    SQL("VACUUM ANALYZE @");
    CHECK(reads_in_every_step(10) < 200);
    insert_many("ready", "NULL", "NULL");
    insert_many("blocked", "'crowded'", "NULL");
    insert_many("delayed", "NULL", "'infinity'");
    insert_many("succeeded", "NULL", "NULL");
    CHECK(reads_in_every_step(20) < 200);
}

static void make_dead_entries(void)
{
    insert_many("ready", "NULL", "NULL");
    SQL("UPDATE @ SET state = 'dead' WHERE state = 'ready'");
}

TEST(an_old_snapshot_does_not_make_every_claim_read_the_old_calls)
{
    TURN(0);
    count_reads();
    PGconn *old = seam_connect();
    CHECK(seam_run(old, "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1"));
    make_dead_entries();
    /* The first turn in each second makes a new bookmark. */
    struct renewal renewal = {.id = id(0), .claim = 1};
    int64_t second;
    long reads;
    do {
        WORK(.wanted = 1);
        second = worked.turn.now / SECOND;
        reads = reads_in((struct turn){.renewals = &renewal}, (struct work){.wanted = 1});
    } while (worked.turn.now / SECOND != second);
    CHECK(reads < MANY / 4);
    PQfinish(old);
}

TEST(a_call_that_is_given_back_is_found_behind_the_bookmark)
{
    ADD(1);
    WORK(.wanted = 1);
    make_dead_entries();
    ADD(2);
    ADD(3);
    CHECK_TEXT(WORK(.wanted = 1), "2");
    struct ending ending = {.id = id(1), .claim = look(1).claim, .state = CALL_READY};
    store()->kind->news(store());
    take_turn(other_store(), (struct turn){.endings = &ending});
    await_news(store(), NEWS_OF_WORK);
    CHECK_TEXT(WORK(.wanted = 1), "1");
    ending.claim = look(1).claim;
    CHECK_TEXT(WORK(.wanted = 1), "3");
    CHECK_TEXT(work_in((struct turn){.endings = &ending}, (struct work){.wanted = 1}), "1");
}

TEST(a_turn_that_changes_nothing_commits_nothing)
{
    ADD(1, .delay = HOUR);
    SQL("ALTER TABLE @ SET (autovacuum_enabled = off)");
    /* Another process, such as autovacuum, may use a transaction id during any one try. */
    long used = -1;
    for (int tries = 0; tries < 20 && used; tries++) {
        long before = strtol(SELECTED("SELECT txid_current()"), NULL, 10);
        work_in((struct turn){.keep_results = HOUR}, (struct work){.reaps = true, .wanted = 9});
        used = strtol(SELECTED("SELECT txid_current()"), NULL, 10) - before - 1;
    }
    CHECK_EQ(used, 0);
}

TEST(a_turn_is_one_round_trip)
{
    struct store *on = open_store_at(proxy_start(), NULL, true);
    CHECK_EQ(try_adding(on, 1), STORE_OK);
    WORK(.wanted = 1);
    unsigned before = proxy_round_trips();
    struct ending ending = {.id = id(1), .claim = look(1).claim, .state = CALL_SUCCEEDED};
    struct new_call call = new_call(2, (struct new_call){.key = "k", .is_unique = true});
    take_turn(on, (struct turn){.endings = &ending, .calls = &call, .work = &worked.work});
    CHECK_EQ(proxy_round_trips() - before, 1);
    CHECK_TEXT(states(1, 2), "succeeded running");
    proxy_stop();
}
