/*
 * Retries, cancels or purges the calls that match a filter. It searches for a batch without any
 * lock, and then changes those of the batch that still match.
 */
#include "sqlite/filter.h"
#include "sqlite/operations.h"
#include "sqlite/row.h"
#include "sqlite/steps.h"
#include "sqlite/transaction.h"

enum {
    BATCH = 500
};

struct sweep {
    enum store_change change;
    struct call_filter filter;
    int64_t start, last; /* the date and the last position when it began */
    int64_t from;        /* the position at which the search goes on */
    bool has_begun, is_done;
    size_t count;
    int64_t positions[BATCH];
};

/*
 * Calls that arrive meanwhile are left alone, and so are those that this sweep has retried. But a
 * call that falls due and moves to the end must not escape being cancelled.
 */
static void search(struct session *session, struct sweep *sweep)
{
    if (!sweep->has_begun) {
        sweep->has_begun = true;
        sweep->start = session->now;
        sweep->last = sqlite3_column_int64(
            async__sqlite_query(session, "SELECT max(position) FROM asyncgen_calls", NULL, 0), 0);
    }
    sqlite3_stmt *row = QUERY(session, SELECT_MATCHING(&sweep->filter, "position, created"),
                              FILTER_PARAMETERS(&sweep->filter, sweep->start), NUMBER(sweep->from));
    for (sweep->count = 0; row; row = async__sqlite_next(session, row)) {
        sweep->from = sqlite3_column_int64(row, 0);
        if (sweep->count == BATCH)
            return;
        if (sweep->from <= sweep->last ||
            (sweep->change == CHANGE_CANCEL && sqlite3_column_int64(row, 1) <= sweep->start))
            sweep->positions[sweep->count++] = sweep->from;
    }
    sweep->is_done = true;
}

static void retry(struct session *session, int64_t position, const char *id, bool is_live)
{
    if (!is_live) {
        CHANGE(session, "DELETE FROM asyncgen_joins WHERE joined = ?1", TEXT(id));
        CHANGE(session, "DELETE FROM asyncgen_departures WHERE departed = ?1", TEXT(id));
    }
    CHANGE(session,
           is_live ? "UPDATE asyncgen_calls SET due = min(due, ?2) WHERE position = ?1"
                   : "UPDATE asyncgen_calls SET state = 'new', position = " LAST_POSITION
                     ", created = ?2, due = NULL, ended = NULL, failures = 0, crashes = 0,"
                     " code = NULL, message = NULL, result = NULL, is_unique = 0, callers = 1,"
                     " cancel_requested = 0 WHERE position = ?1",
           NUMBER(position), NUMBER(session->now));
    session->news |= NEWS_OF_WORK;
}

static bool change_one(struct session *session, const struct sweep *sweep, int64_t position)
{
    sqlite3_stmt *row =
        QUERY(session, "SELECT id, " IS_LIVE " FROM asyncgen_calls WHERE position = ?6 AND " FILTER,
              FILTER_PARAMETERS(&sweep->filter, sweep->start), NUMBER(position));
    if (!row)
        return false;
    char id[ASYNC_ID_SIZE];
    async__sqlite_read_id(row, 0, id);
    bool is_live = sqlite3_column_int(row, 1);
    sqlite3_reset(row);
    switch (sweep->change) {
    case CHANGE_RETRY:
        retry(session, position, id, is_live);
        break;
    case CHANGE_CANCEL:
        async__sqlite_cancel(session, &(struct cancellation){.id = id, .for_everyone = true});
        break;
    case CHANGE_PURGE:
        QUERY(session, "DELETE FROM asyncgen_calls WHERE position = ?1", NUMBER(position));
        break;
    }
    return true;
}

static enum store_status change_batch(struct store *store, const struct sweep *sweep,
                                      uint64_t *changed, struct async_reason *reason)
{
    struct sqlite_store *self = async__sqlite_enter(store, reason);
    uint64_t count = 0;
    async__sqlite_begin_writing(self);
    for (size_t i = 0; i < sweep->count; i++)
        count += change_one(&self->session, sweep, sweep->positions[i]);
    async__sqlite_commit(self);
    if (!self->session.status)
        *changed += count;
    return async__sqlite_leave(self);
}

enum store_status async__sqlite_change_calls(struct store *store, enum store_change change,
                                             const struct call_filter *filter, uint64_t *changed,
                                             struct async_reason *reason)
{
    struct sweep sweep = {.change = change, .filter = *filter, .from = INT64_MIN};
    sweep.filter.states = states_to_change(change, filter->states);
    sweep.is_done = !sweep.filter.states;
    enum store_status status;
    do {
        struct sqlite_store *self = async__sqlite_enter(store, reason);
        async__sqlite_begin_reading(self);
        if (!sweep.is_done)
            search(&self->session, &sweep);
        status = async__sqlite_leave(self);
        if (!status && sweep.count)
            status = change_batch(store, &sweep, changed, reason);
    } while (!status && !sweep.is_done);
    return status;
}
