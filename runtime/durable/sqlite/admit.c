/* Classifies NEW calls, and makes those that are due READY or BLOCKED. */
#include "sqlite/candidates.h"
#include "sqlite/row.h"
#include "sqlite/steps.h"

#include <stdlib.h>

#define DATED_CALLS "asyncgen_calls INDEXED BY asyncgen_due WHERE " AWAITS_DATE " AND executor = ?1"
#define READY_OR_BLOCKED                                                                  \
    "CASE WHEN state = 'delayed' AND key IS NOT NULL AND EXISTS ("                        \
    "SELECT 1 FROM asyncgen_calls AS holder INDEXED BY asyncgen_holders WHERE " HOLDS_KEY \
    " AND executor = asyncgen_calls.executor AND key = asyncgen_calls.key)"               \
    " THEN 'blocked' ELSE 'ready' END"

static void classify(struct session *session, const struct work *work, int64_t position)
{
    sqlite3_stmt *row =
        QUERY(session, "SELECT " ALL_COLUMNS " FROM asyncgen_calls WHERE position = ?1",
              NUMBER(position));
    struct call_row call;
    if (!row || !async__sqlite_read_row(session, row, &call))
        return;
    int64_t priority = 0;
    const char *key = work->classify(work->context, &call, &priority);
    CHANGE(session,
           "UPDATE asyncgen_calls SET state = 'delayed', key = ?2, priority = ?3"
           " WHERE position = ?1",
           NUMBER(position), TEXT(key), NUMBER(priority));
    sqlite3_reset(row);
    session->news |= NEWS_OF_WORK;
}

/* Returns the position of the first NEW call that it had to leave, or INT64_MAX. */
static int64_t classify_all(struct session *session, struct turn *turn)
{
    const struct work *work = turn->work;
    struct candidates calls = {0};
    for (size_t i = 0; i < work->function_count; i++)
        async__sqlite_gather(
            session, &calls,
            QUERY(session,
                  "SELECT position, 0 FROM asyncgen_calls INDEXED BY asyncgen_new"
                  " WHERE state = 'new' AND executor = ?1 AND function = ?2 ORDER BY position",
                  TEXT(turn->executor), TEXT(work->functions[i].name)),
            TURN_MOST_ROWS + 1);
    async__sqlite_sort(&calls);
    for (size_t i = 0; i < calls.count && i < TURN_MOST_ROWS; i++)
        classify(session, work, calls.items[i].position);
    turn->has_more |= calls.count > TURN_MOST_ROWS;
    int64_t first_left =
        calls.count > TURN_MOST_ROWS ? calls.items[TURN_MOST_ROWS].position : INT64_MAX;
    free(calls.items);
    return first_left;
}

/* Releases the calls that a query gives, until one lies beyond `barrier` or no `room` is left. */
static void release(struct session *session, sqlite3_stmt *row, const char *update, int64_t barrier,
                    size_t *room)
{
    struct candidates calls = {0};
    async__sqlite_gather(session, &calls, row, *room);
    for (size_t i = 0; i < calls.count && calls.items[i].position <= barrier; i++, --*room) {
        CHANGE(session, update, NUMBER(calls.items[i].position));
        session->news |= NEWS_OF_WORK;
    }
    free(calls.items);
}

void async__sqlite_admit(struct session *session, struct turn *turn)
{
    int64_t barrier = classify_all(session, turn);
    size_t room = TURN_MOST_ROWS;
    release(session,
            QUERY(session,
                  "SELECT position, 0 FROM " DATED_CALLS " AND due IS NULL ORDER BY position",
                  TEXT(turn->executor)),
            "UPDATE asyncgen_calls SET state = " READY_OR_BLOCKED " WHERE position = ?1", barrier,
            &room);
    release(session,
            QUERY(session,
                  "SELECT position, 0 FROM " DATED_CALLS " AND due <= ?2 ORDER BY due, position",
                  TEXT(turn->executor), NUMBER(session->now)),
            "UPDATE asyncgen_calls SET state = " READY_OR_BLOCKED
            ", position = CASE state WHEN 'delayed' THEN " LAST_POSITION " ELSE position END"
            " WHERE position = ?1",
            barrier, &room);
    turn->has_more |= !room;
}

int64_t async__sqlite_next_due(struct session *session, const char *executor)
{
    sqlite3_stmt *row = QUERY(session,
                              "SELECT CASE WHEN due IS NULL THEN ?2 WHEN due <= ?2 THEN max(due, 0)"
                              " WHEN typeof(due) = 'integer' THEN due ELSE ?3 END FROM " DATED_CALLS
                              " ORDER BY due LIMIT 1",
                              TEXT(executor), NUMBER(session->now), NUMBER(STORE_NEVER));
    return row ? sqlite3_column_int64(row, 0) : STORE_NEVER;
}
