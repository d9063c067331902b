/* Merges the first calls of several functions, each found with one probe of an index. */
#ifndef ASYNCGEN_DURABLE_SQLITE_CANDIDATES_H
#define ASYNCGEN_DURABLE_SQLITE_CANDIDATES_H

#include "sqlite/session.h"

struct candidates {
    struct candidate {
        int64_t position, priority;
    } * items; /* the caller frees this */
    size_t count, capacity;
};

/* Adds up to `most` rows, each a position and a priority, from a query's current row on. */
void async__sqlite_gather(struct session *session, struct candidates *candidates, sqlite3_stmt *row,
                          size_t most);
/* By priority, highest first, and then by position. */
void async__sqlite_sort(struct candidates *candidates);

#endif
