/* Reads a row of asyncgen_calls, whatever another program has put in it. */
#ifndef ASYNCGEN_DURABLE_SQLITE_ROW_H
#define ASYNCGEN_DURABLE_SQLITE_ROW_H

#include "sqlite/schema.h"

/* One byte more than the codec accepts, so that it refuses what was cut. */
#define CUT(column, if_empty) \
    "coalesce(substr(CAST(" column " AS BLOB), 1, 16777217), " if_empty ")"
#define RESULT_COLUMN CUT("result", "result")

#define SHORT_COLUMNS                                                                   \
    "position, id, executor, function, state, key, priority, failures, crashes, code, " \
    "cancel_requested, claim, worker, created, due, ended"
#define ALL_COLUMNS SHORT_COLUMNS ", message, " RESULT_COLUMN ", " CUT("arguments", "''")
#define COLUMNS_WITHOUT_ARGUMENTS SHORT_COLUMNS ", message, NULL, NULL"
enum {
    ROW_COLUMNS = 19
};

/* The text in `call` lasts until the statement moves on. Returns false after a failure. */
bool async__sqlite_read_row(struct session *session, sqlite3_stmt *row, struct call_row *call);

/* A row that outlasts its statement. */
struct row_copy {
    struct call_row call;
    sqlite3_value *values[ROW_COLUMNS];
};
/* Free the copy even after a failure. */
bool async__sqlite_copy_row(struct session *session, sqlite3_stmt *row, struct row_copy *copy);
void async__sqlite_free_row(struct row_copy *copy);

/* Copies a column that holds an id. */
void async__sqlite_read_id(sqlite3_stmt *row, int column, char id[ASYNC_ID_SIZE]);

#endif
