/*
 * Keeps the WAL short. Before SQLite 3.51.3, a checkpoint can lose commits if another connection
 * starts the WAL afresh at the same moment. So automatic checkpoints are off, and these run only
 * while that cannot happen. They come before the 1,000 pages at which other programs start theirs.
 */
#ifndef ASYNCGEN_DURABLE_SQLITE_CHECKPOINT_H
#define ASYNCGEN_DURABLE_SQLITE_CHECKPOINT_H

#include <sqlite3.h>

enum {
    BUSY_MILLISECONDS = 100 /* that a connection waits for another program */
};

struct checkpointer {
    sqlite3 *db;
    sqlite3 *second; /* another connection, which holds a lock meanwhile; or NULL */
    /* The WAL's length in pages: after the last commit, and when each kind was last tried. */
    int pages, pages_at_copy, pages_at_restart;
};

void async__sqlite_checkpointer_start(struct checkpointer *checkpointer, sqlite3 *db);
/* Call it before closing `db`. */
void async__sqlite_checkpointer_stop(struct checkpointer *checkpointer);
/* Call it between transactions. A checkpoint that fails is tried again later. */
void async__sqlite_checkpoint_if_due(struct checkpointer *checkpointer);

#endif
