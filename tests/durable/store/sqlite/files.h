/* The scratch folder and the store's files, for SQLite's own tests. */
#ifndef TESTS_DURABLE_STORE_SQLITE_FILES_H
#define TESTS_DURABLE_STORE_SQLITE_FILES_H

#include "../fixture.h"

#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

/* These paths last for the next seven calls of either function. */
const char *in_folder(const char *name);
const char *store_file(const char *suffix);
/* All zero if there is no such file. */
struct stat status_of(const char *path);
/* The first value that a query gives on the program's own connection, until the next call. */
const char *selected(const char *sql);
/* Waits for a child, and checks that it succeeded. */
void check_child(pid_t child);
/* Inserts a call in a turn. It asserts nothing, so a child may use it. */
enum store_status try_adding(struct store *on, unsigned number);

#endif
