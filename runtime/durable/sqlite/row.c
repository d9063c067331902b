#include "sqlite/row.h"

#include <limits.h>

/* In the order of ALL_COLUMNS. */
enum column {
    POSITION,
    ID,
    EXECUTOR,
    FUNCTION,
    STATE,
    KEY,
    PRIORITY,
    FAILURES,
    CRASHES,
    CODE,
    CANCEL_REQUESTED,
    CLAIM,
    WORKER,
    CREATED,
    DUE,
    ENDED,
    MESSAGE,
    RESULT,
    ARGUMENTS
};

static const char *text_or(struct session *session, sqlite3_value *value, const char *if_null)
{
    if (sqlite3_value_type(value) == SQLITE_NULL)
        return if_null;
    const char *text = (const char *)sqlite3_value_text(value);
    if (!text)
        async__sqlite_check(session, SQLITE_NOMEM);
    return text ? text : "";
}

static struct stored_text stored_text(struct session *session, sqlite3_value *value)
{
    const char *bytes = text_or(session, value, NULL);
    return (struct stored_text){bytes, (size_t)sqlite3_value_bytes(value)};
}

static int64_t within(sqlite3_value *value, int64_t lowest, int64_t highest)
{
    return clamped(sqlite3_value_int64(value), lowest, highest);
}

static bool read_values(struct session *session, sqlite3_value *const *values,
                        struct call_row *call)
{
    enum call_state state = async__call_state_named(text_or(session, values[STATE], ""));
    *call = (struct call_row){
        .id = text_or(session, values[ID], ""),
        .executor = text_or(session, values[EXECUTOR], ""),
        .function = text_or(session, values[FUNCTION], ""),
        .state = state,
        .arguments = stored_text(session, values[ARGUMENTS]),
        .result = stored_text(session, values[RESULT]),
        .key = text_or(session, values[KEY], NULL),
        .priority = sqlite3_value_int64(values[PRIORITY]),
        .failures = (unsigned)within(values[FAILURES], 0, INT_MAX),
        .crashes = (unsigned)within(values[CRASHES], 0, INT_MAX),
        .code = (int)within(values[CODE], INT_MIN, INT_MAX),
        .message = text_or(session, values[MESSAGE], NULL),
        .cancel_requested = sqlite3_value_int64(values[CANCEL_REQUESTED]) != 0,
        .claim = state == CALL_RUNNING ? sqlite3_value_int64(values[CLAIM]) : 0,
        .worker = text_or(session, values[WORKER], NULL),
        .created = within(values[CREATED], 0, STORE_NEVER),
        .due = within(values[DUE], 0, STORE_NEVER),
        .ended = within(values[ENDED], 0, STORE_NEVER),
    };
    return !session->status;
}

/* These values are "unprotected", which is safe because no other thread has the connection. */
bool async__sqlite_read_row(struct session *session, sqlite3_stmt *row, struct call_row *call)
{
    sqlite3_value *values[ROW_COLUMNS];
    for (int i = 0; i < ROW_COLUMNS; i++)
        values[i] = sqlite3_column_value(row, i);
    return read_values(session, values, call);
}

bool async__sqlite_copy_row(struct session *session, sqlite3_stmt *row, struct row_copy *copy)
{
    for (int i = 0; i < ROW_COLUMNS; i++)
        if (!(copy->values[i] = sqlite3_value_dup(sqlite3_column_value(row, i))))
            async__sqlite_check(session, SQLITE_NOMEM);
    return !session->status && read_values(session, copy->values, &copy->call);
}

void async__sqlite_free_row(struct row_copy *copy)
{
    for (int i = 0; i < ROW_COLUMNS; i++)
        sqlite3_value_free(copy->values[i]);
}

void async__sqlite_read_id(sqlite3_stmt *row, int column, char id[ASYNC_ID_SIZE])
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    (void)snprintf(id, ASYNC_ID_SIZE, "%s", text ? text : "");
}
