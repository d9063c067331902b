/* Looks calls up, lists them and counts them, without waiting for any writer. */
#include "sqlite/filter.h"
#include "sqlite/operations.h"
#include "sqlite/row.h"
#include "sqlite/transaction.h"

#define UNLESS_LIVE(value) "CASE WHEN NOT (" IS_LIVE ") THEN " value " END"
#define OUTCOME_COLUMNS \
    SHORT_COLUMNS ", " UNLESS_LIVE("message") ", " UNLESS_LIVE(RESULT_COLUMN) ", NULL"

static enum call_state state_of_missing(struct session *session, const char *id)
{
    return async__is_call_id(id) && QUERY(session,
                                          "SELECT 1 FROM asyncgen_store"
                                          " WHERE ?1 BETWEEN lowest_removed AND highest_removed",
                                          TEXT(id))
               ? CALL_EXPIRED
               : CALL_UNKNOWN;
}

enum store_status async__sqlite_look_up(struct store *store, const char *const *ids, size_t count,
                                        bool with_arguments,
                                        void (*found)(void *context, size_t index,
                                                      const struct call_row *call),
                                        void *context, struct async_reason *reason)
{
    struct sqlite_store *self = async__sqlite_enter(store, reason);
    struct session *session = &self->session;
    const char *select = with_arguments ? "SELECT " ALL_COLUMNS " FROM asyncgen_calls WHERE id = ?1"
                                        : "SELECT " OUTCOME_COLUMNS
                                          " FROM asyncgen_calls WHERE id = ?1";
    async__sqlite_begin_reading(self);
    for (size_t i = 0; i < count && !session->status; i++) {
        sqlite3_stmt *row = QUERY(session, select, TEXT(ids[i]));
        struct call_row call = {.id = ids[i]};
        if (row)
            async__sqlite_read_row(session, row, &call);
        else
            call.state = state_of_missing(session, ids[i]);
        if (!session->status)
            found(context, i, &call);
    }
    return async__sqlite_leave(self);
}

/* No snapshot is open while `found` runs. If it waited for a pager, the WAL would keep growing. */
enum store_status async__sqlite_list(struct store *store, const struct call_filter *filter,
                                     size_t limit,
                                     void (*found)(void *context, const struct call_row *call),
                                     void *context, struct async_reason *reason)
{
    struct sqlite_store *self = async__sqlite_enter(store, reason);
    struct session *session = &self->session;
    async__sqlite_begin_reading(self);
    async__sqlite_script(session, "COMMIT");
    for (int64_t from = INT64_MIN; limit; limit--) {
        sqlite3_stmt *row = QUERY(session, SELECT_MATCHING(filter, ALL_COLUMNS),
                                  FILTER_PARAMETERS(filter, session->now), NUMBER(from));
        if (!row)
            break;
        int64_t position = sqlite3_column_int64(row, 0);
        struct row_copy copy;
        bool is_copied = async__sqlite_copy_row(session, row, &copy);
        sqlite3_reset(row);
        if (is_copied)
            found(context, &copy.call);
        async__sqlite_free_row(&copy);
        if (position == INT64_MAX)
            break;
        from = position + 1;
    }
    return async__sqlite_leave(self);
}

/* Each part reads one partial index, and only if the filter has one of that index's states. */
#define COUNT_PART(index, condition, bits, shown, groups)                                      \
    "SELECT executor, function, " shown " AS shown, count(*), min(coalesce(due, created))"     \
    " FROM asyncgen_calls INDEXED BY " index " WHERE (?4 = 0 OR ?4 & " bits ") AND " condition \
    " AND " FILTER " GROUP BY executor, function" groups
#define BY_DATE \
    "CASE WHEN state = 'retrying' THEN state WHEN due > ?6 THEN 'delayed' ELSE 'ready' END"

// clang-format off
static const char count_calls[] =
    COUNT_PART("asyncgen_new", "state = 'new'", "1", BY_DATE, ", shown") " UNION ALL "
    COUNT_PART("asyncgen_due", AWAITS_DATE, "34", BY_DATE, ", shown") " UNION ALL "
    COUNT_PART("asyncgen_blocked", "state = 'blocked'", "4", "'blocked'", "") " UNION ALL "
    COUNT_PART("asyncgen_ready", "state = 'ready'", "8", "'ready'", "") " UNION ALL "
    COUNT_PART("asyncgen_running", "state = 'running'", "16", "'running'", "") " UNION ALL "
    COUNT_PART("asyncgen_finished", IS_FINISHED, "192", "state", ", shown") " UNION ALL "
    COUNT_PART("asyncgen_dead", "state = 'dead'", "256", "'dead'", "") " ORDER BY 1, 2";
// clang-format on

static const char *name_in(sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text ? text : "";
}

enum store_status async__sqlite_count(struct store *store, const struct call_filter *filter,
                                      void (*found)(void *context, const struct call_count *count),
                                      void *context, struct async_reason *reason)
{
    struct sqlite_store *self = async__sqlite_enter(store, reason);
    struct session *session = &self->session;
    async__sqlite_begin_reading(self);
    for (sqlite3_stmt *row = QUERY(session, count_calls, FILTER_PARAMETERS(filter, session->now),
                                   NUMBER(session->now));
         row; row = async__sqlite_next(session, row)) {
        struct call_count count = {.executor = name_in(row, 0),
                                   .function = name_in(row, 1),
                                   .state = async__call_state_named(name_in(row, 2)),
                                   .calls = (uint64_t)sqlite3_column_int64(row, 3)};
        if (count.state == CALL_READY || count.state == CALL_BLOCKED)
            count.oldest = session->now - clamped(sqlite3_column_int64(row, 4), 0, session->now);
        found(context, &count);
    }
    return async__sqlite_leave(self);
}
