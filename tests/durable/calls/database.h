/*
 * The store as the program's own database. It is the PostgreSQL database that TEST_STORE names, or
 * without that variable, an SQLite file. For the test's own thread.
 */
#ifndef TESTS_DURABLE_DATABASE_H
#define TESTS_DURABLE_DATABASE_H

#include <asyncgen/durable.h>

struct database;

bool is_postgresql(void);
/* The name of the table of calls. */
const char *calls_table(void);
/* The address of an empty store. An SQLite file goes in `folder`. The caller frees it. */
char *database_new_store(const char *folder);

struct database *database_open(const char *address);
void database_close(struct database *database);
/* Runs a statement, which must succeed. Returns the first column of its first row, or 0. */
long database_run(struct database *database, const char *format, ...) ASYNC_PRINTF(2, 3);
void database_begin(struct database *database);
/* Begins a transaction that keeps the runtime from writing. */
void database_lock(struct database *database);
/* async_batch_write_sqlite or async_batch_write_postgresql. */
int database_write(struct database *database, async_batch *batch);

#endif
