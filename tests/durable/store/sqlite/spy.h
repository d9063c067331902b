/* Watches, and can break, what an open connection does to its files. */
#ifndef TESTS_DURABLE_STORE_SQLITE_SPY_H
#define TESTS_DURABLE_STORE_SQLITE_SPY_H

#include "files.h"

extern struct spy {
    unsigned log_writes, log_syncs, database_writes;
    void *rival;                       /* a connection, or NULL */
    unsigned unlocked_database_writes; /* made while the rival could have begun to write */
    int sync_error, write_error;       /* what the WAL's next operations return, or 0 */
} spy;

/* The connection that store() has now. */
sqlite3 *store_connection(void);
/* Connects store(), and spies on it from zero until it disconnects. */
void start_spying(void);

#endif
