#include "database.h"

#include "require.h"

#include <sqlite3.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#ifdef WITH_POSTGRESQL
#include <libpq-fe.h>
#endif

struct database_kind {
    const char *table, *begin;
    void *(*open)(const char *address);
    void (*close)(void *connection);
    long (*run)(void *connection, const char *sql);
    int (*write)(void *connection, async_batch *batch);
};

struct database {
    void *connection;
};

static void *open_sqlite(const char *address)
{
    sqlite3 *connection;
    REQUIRE(sqlite3_open(address, &connection) == SQLITE_OK);
    sqlite3_busy_timeout(connection, 60000);
    return connection;
}

static void close_sqlite(void *connection)
{
    REQUIRE(sqlite3_close(connection) == SQLITE_OK);
}

static int keep_number(void *number, int count, char **values, char **names)
{
    (void)names;
    *(long *)number = count && values[0] ? strtol(values[0], NULL, 10) : 0;
    return 0;
}

static long run_sqlite(void *connection, const char *sql)
{
    long number = 0;
    if (sqlite3_exec(connection, sql, keep_number, &number, NULL) != SQLITE_OK)
        unmet(sql, 0, sqlite3_errmsg(connection));
    return number;
}

static int write_sqlite(void *connection, async_batch *batch)
{
    return async_batch_write_sqlite(batch, connection);
}

#ifdef WITH_POSTGRESQL
static long run_postgresql(void *connection, const char *sql)
{
    PGresult *result = PQexec(connection, sql);
    if (PQresultStatus(result) != PGRES_COMMAND_OK && PQresultStatus(result) != PGRES_TUPLES_OK)
        unmet(sql, 0, PQerrorMessage(connection));
    long number = PQntuples(result) ? strtol(PQgetvalue(result, 0, 0), NULL, 10) : 0;
    PQclear(result);
    return number;
}

static void *open_postgresql(const char *address)
{
    PGconn *connection = PQconnectdb(address);
    REQUIRE(PQstatus(connection) == CONNECTION_OK);
    run_postgresql(connection, "SET client_min_messages = error");
    return connection;
}

static void close_postgresql(void *connection)
{
    PQfinish(connection);
}

static int write_postgresql(void *connection, async_batch *batch)
{
    return async_batch_write_postgresql(batch, connection);
}
#endif

bool is_postgresql(void)
{
    return getenv("TEST_STORE") != NULL;
}

static const struct database_kind *kind(void)
{
    static const struct database_kind sqlite = {"asyncgen_calls", "BEGIN IMMEDIATE", open_sqlite,
                                                close_sqlite,     run_sqlite,        write_sqlite};
#ifdef WITH_POSTGRESQL
    static const struct database_kind postgresql = {"asyncgen.calls", "BEGIN",
                                                    open_postgresql,  close_postgresql,
                                                    run_postgresql,   write_postgresql};
    if (is_postgresql())
        return &postgresql;
#endif
    return &sqlite;
}

const char *calls_table(void)
{
    return kind()->table;
}

char *database_new_store(const char *folder)
{
    static unsigned files;
    const char *server = getenv("TEST_STORE");
    char *address;
    if (!server) {
        REQUIRE(asprintf(&address, "%s/%u.db", folder, ++files) > 0);
        return address;
    }
    struct database *database = database_open(server);
    database_run(database, "DROP SCHEMA IF EXISTS asyncgen CASCADE; DROP TABLE IF EXISTS orders");
    database_close(database);
    REQUIRE((address = strdup(server)));
    return address;
}

struct database *database_open(const char *address)
{
    struct database *database = malloc(sizeof *database);
    REQUIRE(database);
    database->connection = kind()->open(address);
    return database;
}

void database_close(struct database *database)
{
    kind()->close(database->connection);
    free(database);
}

long database_run(struct database *database, const char *format, ...)
{
    char sql[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(sql, sizeof sql, format, arguments);
    va_end(arguments);
    return kind()->run(database->connection, sql);
}

void database_begin(struct database *database)
{
    kind()->run(database->connection, kind()->begin);
}

void database_lock(struct database *database)
{
    database_begin(database);
    if (is_postgresql())
        database_run(database, "LOCK TABLE %s", calls_table());
}

int database_write(struct database *database, async_batch *batch)
{
    return kind()->write(database->connection, batch);
}
