/* The SQLite database. Each worker has a connection of its own. */
#ifndef DATABASE_H
#define DATABASE_H

#include <asyncgen/async.h>

/*
 * Makes the tables that are missing, or exits, and makes this file the store of the durable calls.
 * Call it first. `path` must last until the exit.
 */
void database_set_up(const char *path);
/*
 * In a body: runs one statement, with the texts that are not NULL as ?1 and ?2. If that fails, it
 * fails the call and returns false. `row`, unless it is NULL, gets the new row's id, or 0.
 */
bool database_run(const char *sql, const char *first, const char *second, long *row);

/*
 * In a body: begins a transaction, which the body's durable calls join. If that fails, it fails
 * the call and returns NULL. Otherwise, pass the result to database_end.
 */
async_batch *database_begin(void);
/*
 * Commits the rows and the calls together if `commit` is true, and otherwise rolls both back.
 * Returns whether it committed. If it tried to and could not, it fails the call.
 */
bool database_end(async_batch *calls, bool commit);

#endif
