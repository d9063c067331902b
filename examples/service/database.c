#include "database.h"

#include "log.h"

#include <errno.h>
#include <sqlite3.h>
#include <stdlib.h>

static const char schema[] =
    "CREATE TABLE IF NOT EXISTS orders"
    " (id INTEGER PRIMARY KEY AUTOINCREMENT, customer, item, placed DEFAULT CURRENT_TIMESTAMP);"
    "CREATE TABLE IF NOT EXISTS invoices (id INTEGER PRIMARY KEY, customer, items);"
    "CREATE TABLE IF NOT EXISTS outbox (call_id TEXT PRIMARY KEY, order_id INTEGER)";

static const char *database_path;

void database_set_up(const char *path)
{
    database_path = path;
    sqlite3 *connection;
    bool ready = sqlite3_open(path, &connection) == SQLITE_OK &&
                 sqlite3_exec(connection, schema, NULL, NULL, NULL) == SQLITE_OK;
    require(ready, sqlite3_errmsg(connection));
    sqlite3_close(connection);
    require(setenv("ASYNC_BILLING_STORE", path, 1) == 0, "out of memory");
}

/* SQLite calls this while another connection has the lock. A cancel or a timeout ends the wait. */
static int wait_for_lock(void *unused, int tries)
{
    (void)unused, (void)tries;
    return async_sleep(async_millis(5)) == 0;
}

static void *open_connection(void *unused)
{
    (void)unused;
    sqlite3 *connection;
    if (sqlite3_open_v2(database_path, &connection, SQLITE_OPEN_READWRITE, NULL) != SQLITE_OK) {
        async_fail(EIO, "%s: %s", database_path, sqlite3_errmsg(connection));
        sqlite3_close(connection);
        return NULL;
    }
    sqlite3_busy_handler(connection, wait_for_lock, NULL);
    sqlite3_wal_autocheckpoint(connection, 0); /* the runtime makes the checkpoints */
    return connection;
}

static void close_connection(void *connection, void *unused)
{
    (void)unused;
    sqlite3_close(connection);
}

static const struct async_resource database = {"database", open_connection, close_connection, NULL};

static bool execute(sqlite3 *connection, const char *sql, const char *first, const char *second)
{
    sqlite3_stmt *statement;
    bool done = sqlite3_prepare_v2(connection, sql, -1, &statement, NULL) == SQLITE_OK &&
                (!first || sqlite3_bind_text(statement, 1, first, -1, NULL) == SQLITE_OK) &&
                (!second || sqlite3_bind_text(statement, 2, second, -1, NULL) == SQLITE_OK) &&
                sqlite3_step(statement) == SQLITE_DONE;
    if (!done)
        async_fail(EIO, "%s", sqlite3_errmsg(connection));
    sqlite3_finalize(statement);
    return done;
}

bool database_run(const char *sql, const char *first, const char *second, long *row)
{
    sqlite3 *connection = async_resource_get(&database);
    bool done = connection && execute(connection, sql, first, second);
    if (row)
        *row = done ? (long)sqlite3_last_insert_rowid(connection) : 0;
    return done;
}

async_batch *database_begin(void)
{
    return database_run("BEGIN IMMEDIATE", NULL, NULL, NULL) ? async_batch_open() : NULL;
}

bool database_end(async_batch *calls, bool commit)
{
    sqlite3 *connection = async_resource_get(&database);
    if (commit && async_batch_write_sqlite(calls, connection) != 0)
        async_fail(EIO, "%s", async_last_error());
    else if (commit && execute(connection, "COMMIT", NULL, NULL))
        return async_batch_close(calls) == 0; /* this wakes the worker */
    sqlite3_exec(connection, "ROLLBACK", NULL, NULL, NULL);
    async_batch_discard(calls);
    return false;
}
