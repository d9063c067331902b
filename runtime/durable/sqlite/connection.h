/*
 * A store's connection to its file, and its place in the line of writers.
 *
 * The locks are taken in this order: the bell's, the store's mutex, SQLite's. The mutex is there
 * for forks, which close the connection. It is held during each operation, but not while waiting
 * for the bell's lock, nor between `begin` and `turn`. The functions here need it.
 */
#ifndef ASYNCGEN_DURABLE_SQLITE_CONNECTION_H
#define ASYNCGEN_DURABLE_SQLITE_CONNECTION_H

#include "sqlite/bell.h"
#include "sqlite/checkpoint.h"
#include "sqlite/guard.h"
#include "sqlite/session.h"

#include <limits.h>
#include <pthread.h>

enum {
    SIDE_PATH_SIZE = PATH_MAX + sizeof "-bell"
};

struct sqlite_store {
    struct store base;
    struct sqlite_store *next; /* in fork.c's list */
    bool is_registered;        /* whether it is in that list */
    bool may_create, wants_news;

    pthread_mutex_t mutex;
    struct session session; /* its `db` is NULL while it is disconnected */
    struct checkpointer checkpointer;
    struct guard *database_guard, *index_guard;
    struct bell bell;
    bool has_lock; /* the bell's */
    /* With symbolic links resolved, as of the last connection. */
    char path[PATH_MAX], bell_path[SIDE_PATH_SIZE];
};

/* Makes sure that it is connected to the file that now has the store's name. */
void async__sqlite_connect(struct sqlite_store *store, bool to_write);
/* Closes the connection and the bell. */
void async__sqlite_disconnect(struct sqlite_store *store);
/*
 * Closes the connection, but not the bell. With `tidies`, SQLite checkpoints and removes the WAL if
 * this was the file's last connection.
 */
void async__sqlite_close(struct sqlite_store *store, bool tidies);
bool async__sqlite_has_moved(sqlite3 *db);

/* Waits for the bell's lock unless it has it. A fork may close the connection meanwhile. */
void async__sqlite_lock(struct sqlite_store *store);
void async__sqlite_unlock(struct sqlite_store *store);

#endif
