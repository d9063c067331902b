/* What a turn costs, counted in steps and pages, and how long the WAL gets. */
#include "spy.h"

#include "sqlite/connection.h"

#include <stdatomic.h>

enum {
    FRAME = 4096 + 24 /* bytes of the WAL for each page */
};

static void add_backlog(unsigned each)
{
    static const char *const kinds[] = {
        "'f', 'ready', NULL, NULL, 0",       "'stranger', 'ready', NULL, NULL, 1",
        "'stranger', 'new', NULL, NULL, 0",  "'f', 'delayed', NULL, 1 << 62, 1",
        "'f', 'retrying', NULL, 1 << 62, 0", "'f', 'blocked', 'k', NULL, 0",
        "'f', 'succeeded', 'k', NULL, 1",    "'f', 'dead', 'k', NULL, 1"};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        SQL("WITH RECURSIVE counter (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counter LIMIT %u)"
            " INSERT INTO @ (executor, priority, arguments, function, state, key, due, is_unique)"
            " SELECT 'jobs', -1, n, %s FROM counter",
            each, kinds[i]);
}

static int take_steps(void)
{
    int steps = 0;
    for (sqlite3_stmt *each = NULL; (each = sqlite3_next_stmt(store_connection(), each));) {
        steps += sqlite3_stmt_status(each, SQLITE_STMTSTATUS_VM_STEP, true);
        CHECK_EQ(sqlite3_stmt_status(each, SQLITE_STMTSTATUS_SORT, true), 0);
    }
    return steps;
}

static int64_t at_once(const char *expression, int64_t after)
{
    (void)expression;
    return after;
}

/* Takes every step of a turn, with a backlog of every kind. */
static int steps_with_backlog(unsigned each)
{
    close_all();
    seam_empty();
    ADD(1, .key = "k");
    WORK();
    add_backlog(each);
    take_steps();

    ADD(2, .is_unique = true);
    ADD(3, .is_unique = true);
    ADD(4, .key = "k");
    ADD(5, .key = "other", .delay = 1);
    insert_by_hand(6, "g", "{}");
    sleep_micros(2);
    struct need need = {.id = id(4)};
    CHECK_TEXT(WORK(.wanted = 3, .needs = &need, .reaps = true), "1 2 6 5");
    struct schedule schedule = {.expression = "",
                                .next_firing = at_once,
                                .call = new_call(7, (struct new_call){.is_unique = true})};
    TURN(.schedules = &schedule);
    TURN(.schedules = &schedule);
    renew(1, 0);
    SUCCEED(1);
    FAIL_FOR_GOOD(5);
    cancel(4, true);
    SQL("UPDATE @ SET lease = 0 WHERE id = '%s'; UPDATE @ SET ended = 1 WHERE id = '%s'", id(6),
        id(1));
    int64_t claim = worked.work.claim;
    WORK(.reaps = true);
    TURN(.doubtful_claim = claim, .keep_results = HOUR);
    CHECK_TEXT(states(1, 6), "expired ready unknown cancelled dead ready");
    return take_steps();
}

TEST(a_turn_takes_as_many_steps_whatever_is_waiting)
{
    CHECK_EQ(steps_with_backlog(2000), steps_with_backlog(10));
}

TEST(a_turn_that_changes_nothing_neither_writes_nor_rings)
{
    ADD(1, .delay = HOUR);
    ADD(2, .function = "stranger");
    take_turn(other_store(), (struct turn){0});
    start_spying();
    work_in((struct turn){.keep_results = 1, .doubtful_claim = 9},
            (struct work){.wanted = 9, .reaps = true});
    ADD(1);
    renew(1, 9);
    cancel(3, true);
    END(2, CALL_SUCCEEDED, .claim = 9);
    CHECK(!spy.log_writes && !spy.log_syncs && !spy.database_writes);
    CHECK_EQ(other_store()->kind->news(other_store()), 0);
}

TEST(a_commit_of_one_call_writes_three_pages_and_syncs_once)
{
    start_spying();
    ADD(1);
    WORK(.wanted = 1);
    SUCCEED(1);
    CHECK_EQ(spy.log_writes, 3 * 3 * 2); /* a header and the contents for each page */
    CHECK_EQ(spy.log_syncs, 3);
}

TEST(checkpoints_come_early_and_only_under_the_write_lock)
{
    start_spying();
    spy.rival = connection();
    for (unsigned number = 1; number < 1000; number++)
        ADD(number);
    spy.rival = NULL;
    CHECK(spy.database_writes > 0);
    CHECK_EQ(spy.unlocked_database_writes, 0);
    CHECK(status_of(store_file("-wal")).st_size < 1000 * FRAME);
}

TEST(a_reader_that_stays_holds_no_writer_up_and_the_log_shrinks_after_it)
{
    static char large[1 << 20];
    memset(large, ' ', sizeof large - 1);
    start_spying();
    SQL("BEGIN; SELECT count(*) FROM @");
    for (unsigned number = 1; number <= 20; number++)
        ADD(number, .arguments = large);
    off_t longest = status_of(store_file("-wal")).st_size;
    CHECK(longest > 20 << 20);
    SQL("COMMIT");
    ADD(21, .arguments = large);
    ADD(22);
    CHECK(status_of(store_file("-wal")).st_size <= 16 << 20);
    CHECK_EQ(counted(CALL_READY), 22);
}

static atomic_bool stops_reading;

/* Each of two connections begins to read before the other has finished. */
static void *read_in_relay(void *context)
{
    void *readers[] = {context, seam_connect()};
    for (unsigned i = 1; !stops_reading; i++) {
        seam_run(readers[i % 2], "BEGIN; SELECT * FROM asyncgen_store");
        seam_run(readers[1 - i % 2], "COMMIT");
        sleep_micros(2000);
    }
    seam_disconnect(readers[1]);
    return NULL;
}

TEST(readers_that_overlap_do_not_keep_the_log_from_starting_afresh)
{
    static char large[1 << 17];
    memset(large, ' ', sizeof large - 1);
    start_spying();
    SQL("BEGIN; SELECT * FROM asyncgen_store");
    pthread_t thread;
    CHECK_EQ(pthread_create(&thread, NULL, read_in_relay, connection()), 0);
    const int *pages = &((struct sqlite_store *)store())->checkpointer.pages;
    int before = -1;
    for (unsigned number = 1; number < 2000 && *pages > before; number++) {
        before = *pages;
        ADD(number, .arguments = large);
    }
    CHECK(*pages <= before);
    stops_reading = true;
    pthread_join(thread, NULL);
}

static void add_while_listing(void *context, const struct call_row *call)
{
    (void)call;
    for (unsigned number = 2; number < 500; number++)
        CHECK_EQ(try_adding(context, number), STORE_OK);
}

TEST(a_slow_listing_does_not_make_the_log_grow)
{
    start_spying();
    ADD(1);
    CHECK(!store()->kind->list(other_store(), &(struct call_filter){0}, 1, add_while_listing,
                               store(), &reason));
    CHECK(status_of(store_file("-wal")).st_size < 1000 * FRAME);
}
