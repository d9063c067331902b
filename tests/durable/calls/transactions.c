/* Calls that commit or roll back with the program's own transaction. */
#include "fixture.h"

static struct database *open_shop(const char *address)
{
    struct database *database = database_open(address);
    database_run(database, "CREATE TABLE orders (n integer)");
    return database;
}

static async_batch *begin_order(struct database *database)
{
    database_begin(database);
    database_run(database, "INSERT INTO orders VALUES (1)");
    return async_batch_open();
}

static long orders(struct database *database)
{
    return database_run(database, "SELECT count(*) FROM orders");
}

TEST(calls_commit_with_the_order)
{
    start("");
    struct database *database = open_shop(store_address());
    async_batch *batch = begin_order(database);
    ASYNC_FUTURE(int) first = keyed_async("k", 1, RETURN);
    CHECK_EQ(database_write(database, batch), 0);
    ASYNC_FUTURE(int) second = keyed_async("k", 2, RETURN), joined = once_after(HOUR, 3, RETURN);
    once_fire(3, RETURN);
    CHECK_EQ(database_write(database, batch), 0);
    CHECK_EQ(async_get(first, NULL), ASYNC_EDEADLOCK);
    CHECK_EQ(rows(), 0);
    database_run(database, "COMMIT");
    CHECK_EQ(async_batch_close(batch), 0);
    CHECK_GIVES(first, 1);
    CHECK_GIVES(second, 2);
    CHECK_EQ(state_of(RELEASED(joined)), ASYNC_CALL_PENDING);
    CHECK_TEXT(board_text(), "1 2");
    CHECK(orders(database) == 1 && rows() == 3);
    database_close(database);
}

TEST(calls_roll_back_with_the_order)
{
    start("");
    struct database *database = open_shop(store_address());
    for (int forgets = 0; forgets < 2; forgets++) {
        async_batch *batch = begin_order(database);
        ASYNC_FUTURE(int) call = act_async(1, RETURN);
        struct id id = ID_OF(call);
        CHECK_EQ(database_write(database, batch), 0);
        database_run(database, "ROLLBACK");
        /* A program that closes the batch by mistake must not wait for ever. */
        if (forgets)
            CHECK_EQ(async_batch_close(batch), 0);
        else
            async_batch_discard(batch);
        CHECK_ENDS(call, forgets ? ASYNC_EUNKNOWN : ASYNC_ECANCELLED);
        CHECK_EQ(state_of(id), ASYNC_CALL_UNKNOWN);
    }
    CHECK(orders(database) == 0 && rows() == 0);
    database_close(database);
}

TEST(a_transaction_may_be_the_first_use_of_the_store)
{
    struct database *database = open_shop(store_address());
    for (int commits = 0; commits < 2; commits++) {
        async_batch *batch = begin_order(database);
        ASYNC_FUTURE(int) call = act_async(1, RETURN);
        CHECK_EQ(database_write(database, batch), 0);
        database_run(database, commits ? "COMMIT" : "ROLLBACK");
        if (commits)
            CHECK_EQ(async_batch_close(batch), 0);
        else
            async_batch_discard(batch);
        CHECK_ENDS(call, commits ? 0 : ASYNC_ECANCELLED);
    }
    CHECK_TEXT(board_text(), "1");
    database_close(database);
}

TEST(a_cancel_after_the_write_is_sent_after_the_commit)
{
    start_producer();
    struct database *database = open_shop(store_address());
    async_batch *batch = begin_order(database);
    ASYNC_FUTURE(int) call = act_async(1, RETURN);
    struct id id = ID_OF(call);
    CHECK_EQ(database_write(database, batch), 0);
    CHECK(!async_cancel(call));
    database_run(database, "COMMIT");
    CHECK_EQ(async_batch_close(batch), 0);
    CHECK_ENDS(call, ASYNC_ECANCELLED);
    CHECK_EQ(state_of(id), ASYNC_CALL_CANCELLED);
    database_close(database);
}

static void check_refused(async_batch *batch, ASYNC_FUTURE(int) call, int code)
{
    CHECK(code == ASYNC_EINVAL || code == ASYNC_ESTORE);
    CHECK_EQ(async_batch_close(batch), code);
    CHECK_ENDS(call, code);
}

TEST(a_wrong_connection_is_refused)
{
    start("");
    struct database *own = database_open(store_address());
    async_batch *batch = async_batch_open();
    ASYNC_FUTURE(int) call = act_async(1, RETURN);
    label("no transaction");
    check_refused(batch, call, database_write(own, batch));

    label("another database");
    char other[512];
    (void)snprintf(other, sizeof other, is_postgresql() ? "%s&dbname=template1" : "%s-other",
                   store_address());
    struct database *wrong = database_open(other);
    database_begin(wrong);
    batch = async_batch_open();
    call = act_async(2, RETURN);
    check_refused(batch, call, database_write(wrong, batch));
    database_close(wrong);

    label("no connection");
    batch = async_batch_open();
    call = act_async(3, RETURN);
    check_refused(batch, call,
                  is_postgresql() ? async_batch_write_sqlite(batch, NULL)
                                  : async_batch_write_postgresql(batch, NULL));
    CHECK_EQ(rows(), 0);
    database_close(own);
}

TEST(without_a_batch_a_call_waits_for_the_programs_own_lock)
{
    /* A busy server could never create the tables in so short a time. */
    start_producer();
    struct async_config config = async_executor_config(jobs());
    config.block_timeout = async_millis(100);
    CHECK_EQ(async_executor_configure(jobs(), &config), 0);
    struct database *database = database_open(store_address());
    database_lock(database);
    ASYNC_FUTURE(int) call = act_async(1, RETURN);
    const struct async_error *error = async_error_of(call);
    CHECK(error && (error->code == ASYNC_ESTORE || error->code == ASYNC_EINDOUBT));
    async_release(call);
    note(2);
    CHECK_TEXT(next_uncaught().function, "note");
    database_run(database, "ROLLBACK");
    database_close(database);
}

TEST(with_no_store_a_transaction_still_holds_its_calls_back)
{
    start("[jobs]\ntype = sync\n");
    struct database *database = open_shop(store_address());
    async_batch *batch = begin_order(database);
    note(1);
    CHECK_EQ(database_write(database, batch), 0);
    CHECK_EQ(board->logged, 0);
    database_run(database, "COMMIT");
    CHECK_EQ(async_batch_close(batch), 0);
    CHECK_TEXT(board_text(), "1");
    database_close(database);
}
