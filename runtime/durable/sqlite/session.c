#include "sqlite/session.h"

#include "os/micros.h"

#include <string.h>

bool async__sqlite_check(struct session *session, int result)
{
    int system_error = sqlite3_system_errno(session->db);
    switch (result & 0xff) {
    case SQLITE_OK:
        return true;
    case SQLITE_BUSY:
    case SQLITE_PROTOCOL:
        FAIL(session, STORE_BUSY, "another connection has the database locked");
        break;
    case SQLITE_NOMEM:
        FAIL(session, STORE_AWAY, "out of memory");
        break;
    case SQLITE_FULL:
        FAIL(session, STORE_UNUSABLE, "the disk is full");
        break;
    case SQLITE_READONLY:
        FAIL(session, STORE_UNUSABLE, "the file or its folder is read-only");
        break;
    case SQLITE_CORRUPT:
        FAIL(session, STORE_UNUSABLE, "the database is corrupt");
        break;
    case SQLITE_NOTADB:
        FAIL(session, STORE_UNUSABLE, "the file is not an SQLite database");
        break;
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
        FAIL(session, STORE_UNUSABLE, "%s%s%s", sqlite3_errstr(result), system_error ? ": " : "",
             system_error ? strerror(system_error) : "");
        break;
    default:
        FAIL(session, STORE_UNUSABLE, "%s", sqlite3_errmsg(session->db));
    }
    return false;
}

static sqlite3_stmt *prepared(struct session *session, const char *sql)
{
    for (size_t i = 0; i < session->prepared; i++)
        if (session->texts[i] == sql) {
            sqlite3_reset(session->statements[i]);
            return session->statements[i];
        }
    if (session->prepared == SESSION_MOST_STATEMENTS) {
        FAIL(session, STORE_UNUSABLE, "too many prepared statements");
        return NULL;
    }
    sqlite3_stmt *statement;
    if (!async__sqlite_check(
            session,
            sqlite3_prepare_v3(session->db, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL)))
        return NULL;
    session->texts[session->prepared] = sql;
    return session->statements[session->prepared++] = statement;
}

sqlite3_stmt *async__sqlite_query(struct session *session, const char *sql,
                                  const struct parameter *parameters, size_t count)
{
    sqlite3_stmt *statement = session->status ? NULL : prepared(session, sql);
    for (int i = 0; statement && i < (int)count; i++) {
        int result =
            parameters[i].is_number
                ? sqlite3_bind_int64(statement, i + 1, parameters[i].number)
                : sqlite3_bind_text(statement, i + 1, parameters[i].text, -1, SQLITE_STATIC);
        if (result != SQLITE_OK)
            async__sqlite_check(session, result);
    }
    return async__sqlite_next(session, statement);
}

sqlite3_stmt *async__sqlite_next(struct session *session, sqlite3_stmt *statement)
{
    if (session->status)
        return NULL;
    int result = sqlite3_step(statement);
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        async__sqlite_check(session, result);
    return result == SQLITE_ROW ? statement : NULL;
}

int async__sqlite_change(struct session *session, const char *sql,
                         const struct parameter *parameters, size_t count)
{
    if (session->status)
        return 0;
    int64_t before = sqlite3_total_changes64(session->db);
    async__sqlite_query(session, sql, parameters, count);
    int changed = session->status ? 0 : sqlite3_changes(session->db);
    if (sqlite3_total_changes64(session->db) - before > changed)
        session->news |= NEWS_OF_WORK;
    return changed;
}

void async__sqlite_script(struct session *session, const char *sql)
{
    if (!session->status)
        async__sqlite_check(session, sqlite3_exec(session->db, sql, NULL, NULL, NULL));
}

void async__sqlite_reset(struct session *session)
{
    for (size_t i = 0; i < session->prepared; i++)
        if (sqlite3_stmt_busy(session->statements[i]))
            sqlite3_reset(session->statements[i]);
}

void async__sqlite_finalize(struct session *session)
{
    while (session->prepared)
        sqlite3_finalize(session->statements[--session->prepared]);
}

void async__sqlite_read_clocks(struct session *session)
{
    session->now = date_now();
    session->uptime = time_now();
}
