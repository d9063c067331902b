/* The frame around each operation on a store: its mutex, its locks and its transaction. */
#ifndef ASYNCGEN_DURABLE_SQLITE_TRANSACTION_H
#define ASYNCGEN_DURABLE_SQLITE_TRANSACTION_H

#include "sqlite/connection.h"

/* Takes the store's mutex, and clears the last failure. */
struct sqlite_store *async__sqlite_enter(struct store *store, struct async_reason *reason);
/* Connects, and begins to read from one snapshot. */
void async__sqlite_begin_reading(struct sqlite_store *store);
/* Connects, waits in line and takes SQLite's write lock, as far as it has not done so already. */
void async__sqlite_begin_writing(struct sqlite_store *store);
/* Commits, rings the bell and checkpoints. */
void async__sqlite_commit(struct sqlite_store *store);
/* Rolls back what has not been committed, and releases the locks and the mutex. */
enum store_status async__sqlite_leave(struct sqlite_store *store);

#endif
