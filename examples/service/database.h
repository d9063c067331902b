/* The SQLite database. Each worker has a connection of its own. */
#ifndef DATABASE_H
#define DATABASE_H

#include <stdbool.h>

/* Makes the tables that are missing, or exits. Call it first. `path` must last until the exit. */
void database_set_up(const char *path);
/*
 * In a body: runs one statement, with the texts that are not NULL as ?1 and ?2. If that fails, it
 * fails the call and returns false. `row`, unless it is NULL, gets the new row's id, or 0.
 */
bool database_run(const char *sql, const char *first, const char *second, long *row);

#endif
