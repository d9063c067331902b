/*
 * Ends, renews and cancels attempts. A claim is known by the call's id and the claim's number, and
 * never by a position, since SQLite gives the position of a deleted row to a later one.
 */
#include "sqlite/group.h"
#include "sqlite/row.h"
#include "sqlite/steps.h"

#define UNCLAIM "claim = NULL, renewed = NULL, lease = NULL"
#define IS_CLAIMED "id = ?1 AND claim = ?2 AND state = 'running'"
#define ONE_MORE(column) "min(max(" column ", 0), 2147483646) + 1"
#define RUNNING_CALLS \
    "asyncgen_calls INDEXED BY asyncgen_running WHERE state = 'running' AND executor = ?1"
/*
 * ?2 is the monotonic clock. If `renewed` is later than that, it was written before the machine
 * last started, and the lease has run out.
 */
#define LEASE_LEFT "coalesce(CASE WHEN renewed <= ?2 THEN max(lease - (?2 - renewed), 0) END, 0)"

static void finish(struct session *session, int64_t position, enum call_state state, int code,
                   const char *message)
{
    CHANGE(session,
           "UPDATE asyncgen_calls SET state = ?2, code = ?3, message = ?4, ended = ?5, " UNCLAIM
           " WHERE position = ?1",
           NUMBER(position), TEXT(async__call_state_name(state)), NUMBER_OR_NULL(code),
           TEXT(message), NUMBER(session->now));
    session->news |= NEWS_OF_ENDS;
}

static enum call_state give_back(struct session *session, int64_t position, bool cancel_requested)
{
    if (cancel_requested) {
        finish(session, position, CALL_CANCELLED, ASYNC_ECANCELLED, NULL);
        return CALL_CANCELLED;
    }
    CHANGE(session, "UPDATE asyncgen_calls SET state = 'ready', " UNCLAIM " WHERE position = ?1",
           NUMBER(position));
    session->news |= NEWS_OF_WORK;
    return CALL_READY;
}

/* SQLite lets a query go on after its current row has been changed, here and in reaping. */
void async__sqlite_give_back(struct session *session, const char *executor, int64_t claim)
{
    for (sqlite3_stmt *row = QUERY(
             session, "SELECT position, cancel_requested FROM " RUNNING_CALLS " AND claim = ?2",
             TEXT(executor), NUMBER(claim));
         row; row = async__sqlite_next(session, row))
        give_back(session, sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1));
}

struct successes {
    struct group group;
    struct parameter values[GROUP_SIZE + 1]; /* each one's result, and then the date */
};

static void store_successes(struct session *session, struct successes *successes)
{
    successes->values[GROUP_SIZE] = NUMBER(session->now);
    async__sqlite_group_update(session, &successes->group,
                               "UPDATE asyncgen_calls SET state = 'succeeded', result = " OWN_VALUE
                               ", ended = ?33,"
                               " code = NULL, message = NULL, " UNCLAIM " WHERE " IS_IN_GROUP,
                               successes->values, GROUP_SIZE + 1);
}

static void succeed(struct session *session, struct successes *successes, int64_t position,
                    const char *result)
{
    successes->values[successes->group.count] = TEXT(result);
    if (async__sqlite_group_add(&successes->group, position))
        store_successes(session, successes);
    session->news |= NEWS_OF_ENDS;
}

static void fail(struct session *session, int64_t position, const struct ending *ending)
{
    bool retries = ending->state == CALL_RETRYING;
    CHANGE(session,
           "UPDATE asyncgen_calls SET state = ?2, code = ?3, message = ?4, due = coalesce(?5, due),"
           " ended = ?6, failures = " ONE_MORE("failures") ", " UNCLAIM " WHERE position = ?1",
           NUMBER(position), TEXT(retries ? "retrying" : "dead"), NUMBER_OR_NULL(ending->code),
           TEXT(ending->message), retries ? NUMBER(date_after(session, ending->delay)) : TEXT(NULL),
           retries ? TEXT(NULL) : NUMBER(session->now));
    session->news |= retries ? NEWS_OF_WORK : NEWS_OF_ENDS;
}

static void end(struct session *session, struct ending *ending, struct successes *successes)
{
    sqlite3_stmt *row =
        QUERY(session, "SELECT position, cancel_requested FROM asyncgen_calls WHERE " IS_CLAIMED,
              TEXT(ending->id), NUMBER(ending->claim));
    int64_t position = sqlite3_column_int64(row, 0);
    bool cancel_requested = sqlite3_column_int64(row, 1);
    sqlite3_reset(row);
    ending->is_refused = !row || async__sqlite_group_has(&successes->group, position);
    if (ending->is_refused)
        return;
    if (ending->state == CALL_SUCCEEDED) {
        succeed(session, successes, position, ending->result);
    } else if (ending->state == CALL_READY || (cancel_requested && !ending->message)) {
        ending->state = give_back(session, position, cancel_requested);
    } else if (ending->state == CALL_CANCELLED || cancel_requested) {
        ending->state = CALL_CANCELLED;
        finish(session, position, CALL_CANCELLED, ending->code, ending->message);
    } else {
        fail(session, position, ending);
    }
}

void async__sqlite_end(struct session *session, struct ending *endings)
{
    struct successes successes = {0};
    for (struct ending *ending = endings; ending; ending = ending->next)
        end(session, ending, &successes);
    store_successes(session, &successes);
}

void async__sqlite_renew(struct session *session, struct renewal *renewal, int64_t lease)
{
    sqlite3_stmt *row =
        QUERY(session,
              "UPDATE asyncgen_calls SET renewed = ?3, lease = ?4 WHERE " IS_CLAIMED
              " RETURNING cancel_requested",
              TEXT(renewal->id), NUMBER(renewal->claim), NUMBER(session->uptime), NUMBER(lease));
    renewal->is_lost = !row;
    renewal->cancel_requested = sqlite3_column_int64(row, 0);
    if (row)
        async__sqlite_next(session, row);
}

static void depart(struct session *session, const struct cancellation *cancellation)
{
    CHANGE(session, "UPDATE asyncgen_calls SET callers = callers - 1 WHERE id = ?1",
           TEXT(cancellation->id));
    if (cancellation->token)
        CHANGE(session, "INSERT INTO asyncgen_departures (departed, token) VALUES (?1, ?2)",
               TEXT(cancellation->id), TEXT(cancellation->token));
}

void async__sqlite_cancel(struct session *session, struct cancellation *cancellation)
{
    sqlite3_stmt *row =
        QUERY(session,
              "SELECT position, callers, state = 'running', failures OR crashes,"
              " EXISTS (SELECT 1 FROM asyncgen_departures WHERE departed = ?1 AND token = ?2)"
              " FROM asyncgen_calls WHERE id = ?1 AND " IS_LIVE,
              TEXT(cancellation->id), TEXT(cancellation->token));
    int64_t position = sqlite3_column_int64(row, 0), callers = sqlite3_column_int64(row, 1);
    bool is_running = sqlite3_column_int(row, 2), was_attempted = sqlite3_column_int(row, 3);
    bool has_departed = sqlite3_column_int(row, 4);
    sqlite3_reset(row);
    if (!row) {
        cancellation->effect = CANCEL_FOUND_NO_LIVE_CALL;
    } else if ((has_departed || callers > 1) && !cancellation->for_everyone) {
        cancellation->effect = CANCEL_LEFT_TO_OTHERS;
        if (!has_departed)
            depart(session, cancellation);
    } else if (is_running) {
        cancellation->effect = CANCEL_ASKED_TO_STOP;
        if (CHANGE(session,
                   "UPDATE asyncgen_calls SET cancel_requested = 1"
                   " WHERE position = ?1 AND cancel_requested IS NOT 1",
                   NUMBER(position)))
            session->news |= NEWS_OF_ENDS;
    } else {
        cancellation->effect = was_attempted ? CANCEL_BETWEEN_ATTEMPTS : CANCEL_BEFORE_START;
        finish(session, position, CALL_CANCELLED, ASYNC_ECANCELLED, NULL);
    }
}

static void reap(struct session *session, const struct work *work, int64_t position,
                 int64_t crashes, bool cancel_requested)
{
    CHANGE(session, "UPDATE asyncgen_calls SET crashes = ?2 WHERE position = ?1", NUMBER(position),
           NUMBER(crashes));
    if (cancel_requested || crashes < work->max_crashes)
        give_back(session, position, cancel_requested);
    else
        finish(session, position, CALL_DEAD, ASYNC_ECRASHED,
               "its worker died as often as max-crashes allows");

    sqlite3_stmt *row = QUERY(
        session, "SELECT " COLUMNS_WITHOUT_ARGUMENTS " FROM asyncgen_calls WHERE position = ?1",
        NUMBER(position));
    struct call_row call;
    if (row && work->reaped && async__sqlite_read_row(session, row, &call))
        work->reaped(work->context, &call);
    sqlite3_reset(row);
}

void async__sqlite_reap(struct session *session, struct turn *turn)
{
    size_t reaped = 0;
    for (sqlite3_stmt *row =
             QUERY(session,
                   "SELECT position, " ONE_MORE("crashes") ", cancel_requested FROM " RUNNING_CALLS
                                                           " AND " LEASE_LEFT " = 0 LIMIT ?3",
                   TEXT(turn->executor), NUMBER(session->uptime), NUMBER(TURN_MOST_ROWS));
         row; row = async__sqlite_next(session, row), reaped++)
        reap(session, turn->work, sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
             sqlite3_column_int64(row, 2));
    turn->has_more |= reaped == TURN_MOST_ROWS;
}

int64_t async__sqlite_next_expiry(struct session *session, const char *executor)
{
    sqlite3_stmt *row =
        QUERY(session, "SELECT coalesce(min(" LEASE_LEFT "), ?3) FROM " RUNNING_CALLS,
              TEXT(executor), NUMBER(session->uptime), NUMBER(STORE_NEVER));
    return sqlite3_column_int64(row, 0);
}
