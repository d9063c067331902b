/*
 * Runs prepared statements on one connection. The first failure is kept, and every statement after
 * it does nothing and gives no row, so a caller checks the status once, at the end.
 */
#ifndef ASYNCGEN_DURABLE_SQLITE_SESSION_H
#define ASYNCGEN_DURABLE_SQLITE_SESSION_H

#include "os/clamp.h"
#include "store/store.h"

#include <sqlite3.h>

enum {
    SESSION_MOST_STATEMENTS = 96
};

struct session {
    sqlite3 *db;
    enum store_status status;
    struct async_reason *reason;
    int64_t now, uptime; /* the date and the monotonic clock, as the transaction began */
    unsigned news;       /* what the transaction has done that others may be waiting for */
    size_t prepared;
    const char *texts[SESSION_MOST_STATEMENTS];
    sqlite3_stmt *statements[SESSION_MOST_STATEMENTS];
};

struct parameter {
    bool is_number;
    int64_t number;
    const char *text; /* NULL is SQL's NULL */
};
#define NUMBER(value) ((struct parameter){.is_number = true, .number = (value)})
#define NUMBER_OR_NULL(value) ((struct parameter){.is_number = (value) != 0, .number = (value)})
#define TEXT(value) ((struct parameter){.text = (value)})
#define PARAMETERS(...)                      \
    (const struct parameter[]){__VA_ARGS__}, \
        sizeof((const struct parameter[]){__VA_ARGS__}) / sizeof(struct parameter)

/*
 * Returns the statement at its first row, or NULL if it gives none. `sql` must be a literal, since
 * its address identifies the prepared statement. Text parameters are not copied.
 */
#define QUERY(session, sql, ...) async__sqlite_query(session, sql, PARAMETERS(__VA_ARGS__))
sqlite3_stmt *async__sqlite_query(struct session *session, const char *sql,
                                  const struct parameter *parameters, size_t count);
/* Returns the statement at its next row, or NULL. */
sqlite3_stmt *async__sqlite_next(struct session *session, sqlite3_stmt *statement);
/* Returns how many rows it changed. If a trigger passed a key on, that is news. */
#define CHANGE(session, sql, ...) async__sqlite_change(session, sql, PARAMETERS(__VA_ARGS__))
int async__sqlite_change(struct session *session, const char *sql,
                         const struct parameter *parameters, size_t count);
/* Runs any number of statements, without keeping them prepared. */
void async__sqlite_script(struct session *session, const char *sql);

/* Resets every statement, so that none keeps a snapshot or a large value. */
void async__sqlite_reset(struct session *session);
void async__sqlite_finalize(struct session *session);
void async__sqlite_read_clocks(struct session *session);

/* These keep a failure, unless there is one already. */
#define FAIL(session, failure, ...) \
    ((session)->status              \
         ? (void)0                  \
         : (void)((session)->status = async__store_fail(failure, (session)->reason, __VA_ARGS__)))
/* Returns whether `result`, which a function of SQLite's returned for this connection, is OK. */
bool async__sqlite_check(struct session *session, int result);

static inline int64_t date_after(const struct session *session, int64_t delay)
{
    return session->now + clamped(delay, 0, STORE_NEVER - session->now);
}

#endif
