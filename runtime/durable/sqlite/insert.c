/* Inserts calls: those that programs make, and those that schedules fire. */
#include "sqlite/row.h"
#include "sqlite/steps.h"

static const int64_t most_ahead = INT64_C(3) * 3600 * 1000000;

static void insert(struct session *session, const struct new_call *call)
{
    int64_t due = call->delay > 0 ? date_after(session, call->delay) : 0;
    if (CHANGE(session,
               "INSERT INTO asyncgen_calls"
               " (id, executor, function, arguments, state, key, priority, created, due, is_unique)"
               " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10) ON CONFLICT (id) DO NOTHING",
               TEXT(call->id), TEXT(call->executor), TEXT(call->function), TEXT(call->arguments),
               TEXT(due || call->key ? "delayed" : "ready"), TEXT(call->key),
               NUMBER(call->priority), NUMBER(session->now), NUMBER_OR_NULL(due),
               NUMBER(call->is_unique)))
        session->news |= NEWS_OF_WORK;
}

/* Finds the live, unique call that equals this one, unless this one is in the store itself. */
static bool find_equal(struct session *session, struct new_call *call, bool even_if_stopping)
{
    sqlite3_stmt *row = QUERY(
        session,
        "SELECT id FROM asyncgen_calls INDEXED BY asyncgen_unique WHERE is_unique AND " IS_LIVE
        " AND executor = ?1 AND function = ?2 AND arguments = ?3"
        " AND (?4 OR NOT cancel_requested)"
        " AND NOT EXISTS (SELECT 1 FROM asyncgen_calls WHERE id = ?5)",
        TEXT(call->executor), TEXT(call->function), TEXT(call->arguments), NUMBER(even_if_stopping),
        TEXT(call->id));
    async__sqlite_read_id(row, 0, call->joined);
    sqlite3_reset(row);
    return row != NULL;
}

/* Returns false if the call is to be inserted. It may have joined already, in an earlier try. */
static bool join(struct session *session, struct new_call *call)
{
    sqlite3_stmt *row =
        QUERY(session, "SELECT joined FROM asyncgen_joins WHERE id = ?1", TEXT(call->id));
    async__sqlite_read_id(row, 0, call->joined);
    sqlite3_reset(row);
    if (row)
        return true;
    if (!find_equal(session, call, false))
        return false;
    CHANGE(session, "INSERT INTO asyncgen_joins (id, joined) VALUES (?1, ?2)", TEXT(call->id),
           TEXT(call->joined));
    CHANGE(session,
           "UPDATE asyncgen_calls SET callers = min(max(callers, 1), 1 << 62) + 1 WHERE id = ?1",
           TEXT(call->joined));
    return true;
}

void async__sqlite_insert(struct session *session, struct new_call *calls)
{
    for (struct new_call *call = calls; call; call = call->next) {
        call->joined[0] = '\0';
        if (!call->is_unique || !join(session, call))
            insert(session, call);
    }
}

void async__sqlite_fire(struct session *session, const char *executor, struct schedule *schedule)
{
    sqlite3_stmt *row =
        QUERY(session,
              "SELECT fired_until FROM asyncgen_schedules"
              " WHERE executor = ?1 AND function = ?2 AND expression = ?3",
              TEXT(executor), TEXT(schedule->call.function), TEXT(schedule->expression));
    int64_t date = clamped(sqlite3_column_int64(row, 0), 0, STORE_NEVER);
    sqlite3_reset(row);
    schedule->call.joined[0] = '\0';
    if (row && date - session->now <= most_ahead) {
        schedule->due = schedule->next_firing(schedule->expression, date);
        if (schedule->due > session->now)
            return;
        if (!find_equal(session, &schedule->call, true))
            insert(session, &schedule->call);
    }
    CHANGE(session,
           "REPLACE INTO asyncgen_schedules (executor, function, expression, fired_until)"
           " VALUES (?1, ?2, ?3, ?4)",
           TEXT(executor), TEXT(schedule->call.function), TEXT(schedule->expression),
           NUMBER(session->now));
    schedule->due = schedule->next_firing(schedule->expression, session->now);
}
