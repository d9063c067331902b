/*
 * SQLite's record of which locks the process holds is wrong in the child of a fork, and commits can
 * then be lost. So a fork waits for each store's current operation and closes its connection, and
 * the store connects again when it is next used.
 */
#ifndef ASYNCGEN_DURABLE_SQLITE_FORK_H
#define ASYNCGEN_DURABLE_SQLITE_FORK_H

#include "sqlite/connection.h"

/*
 * A store is registered from its first use until it is disconnected. So making one, or freeing one
 * that is disconnected, never waits for a fork, whose other handlers may want the caller's locks.
 * Returns false if there is no memory.
 */
bool async__sqlite_register(struct sqlite_store *store);
void async__sqlite_unregister(struct sqlite_store *store);
/* It takes no lock, so another handler may call it before this file's own has run. */
void async__sqlite_forget(struct store *store);

#endif
