/* Claims READY calls: first those that blocked workers need, and then the next in order. */
#include "sqlite/candidates.h"
#include "sqlite/group.h"
#include "sqlite/row.h"
#include "sqlite/steps.h"

#include <stdlib.h>
#include <string.h>

struct claiming {
    struct session *session;
    const struct turn *turn;
    size_t claimed;
    struct group unmarked; /* claimed calls whose rows still say READY */
    size_t *needed; /* for each known function, how many of its calls were claimed for needs */
};

/* The call's text lasts until the next load. */
static bool load(struct session *session, int64_t position, struct call_row *call)
{
    sqlite3_stmt *row =
        QUERY(session, "SELECT " ALL_COLUMNS " FROM asyncgen_calls WHERE position = ?1",
              NUMBER(position));
    return row && async__sqlite_read_row(session, row, call);
}

static void mark(struct claiming *claiming)
{
    const struct turn *turn = claiming->turn;
    async__sqlite_group_update(
        claiming->session, &claiming->unmarked,
        "UPDATE asyncgen_calls SET state = 'running', claim = ?17, worker = ?18, renewed = ?19,"
        " lease = ?20 WHERE " IS_IN_GROUP,
        PARAMETERS(NUMBER(turn->work->claim), TEXT(turn->work->worker),
                   NUMBER(claiming->session->uptime), NUMBER(turn->lease)));
}

static void claim(struct claiming *claiming, int64_t position, struct call_row *call)
{
    struct session *session = claiming->session;
    const struct work *work = claiming->turn->work;
    /* Someone has switched the table's checks off. No worker could report on this call. */
    if (!async__is_call_id(call->id)) {
        CHANGE(session,
               "UPDATE asyncgen_calls SET state = 'dead', ended = ?2, code = ?3,"
               " message = 'its id is not 32 lower-case hexadecimal digits' WHERE position = ?1",
               NUMBER(position), NUMBER(session->now), NUMBER(ASYNC_EINVAL));
        return;
    }
    if (async__sqlite_group_add(&claiming->unmarked, position))
        mark(claiming);
    call->state = CALL_RUNNING;
    call->claim = work->claim;
    call->worker = work->worker;
    claiming->claimed++;
    work->claimed(work->context, call);
}

static void meet_need(struct claiming *claiming, struct need *need)
{
    const struct work *work = claiming->turn->work;
    sqlite3_stmt *row =
        QUERY(claiming->session,
              "SELECT id, position, state = 'ready' AND executor = ?2 FROM asyncgen_calls"
              " WHERE " IS_LIVE " AND position = (SELECT CASE WHEN state = 'blocked' THEN ("
              "SELECT position FROM asyncgen_calls INDEXED BY asyncgen_holders WHERE " HOLDS_KEY
              " AND executor = needed.executor AND key = needed.key) ELSE position END"
              " FROM asyncgen_calls AS needed WHERE id = ?1)",
              TEXT(need->id), TEXT(claiming->turn->executor));
    async__sqlite_read_id(row, 0, need->holder);
    int64_t position = sqlite3_column_int64(row, 1);
    bool is_ready = sqlite3_column_int(row, 2);
    sqlite3_reset(row);
    struct call_row call;
    if (!is_ready || !load(claiming->session, position, &call))
        return;
    for (size_t i = 0; i < work->function_count; i++)
        if (strcmp(work->functions[i].name, call.function) == 0) {
            claiming->needed[i]++;
            claim(claiming, position, &call);
            mark(claiming);
            return;
        }
}

static struct candidates first_ready(const struct claiming *claiming)
{
    const struct work *work = claiming->turn->work;
    struct candidates calls = {0};
    for (size_t i = 0; i < work->function_count; i++) {
        size_t needed = claiming->needed ? claiming->needed[i] : 0;
        if (work->functions[i].room <= needed)
            continue;
        size_t room = work->functions[i].room - needed;
        async__sqlite_gather(
            claiming->session, &calls,
            QUERY(claiming->session,
                  "SELECT position, priority FROM asyncgen_calls INDEXED BY asyncgen_ready"
                  " WHERE state = 'ready' AND executor = ?1 AND function = ?2"
                  " ORDER BY priority DESC, position",
                  TEXT(claiming->turn->executor), TEXT(work->functions[i].name)),
            room < work->wanted ? room : work->wanted);
    }
    async__sqlite_sort(&calls);
    return calls;
}

static void claim_in_order(struct claiming *claiming)
{
    struct work *work = claiming->turn->work;
    struct candidates calls = first_ready(claiming);
    for (size_t i = 0; i < calls.count && i < work->wanted; i++) {
        struct call_row call;
        if (!load(claiming->session, calls.items[i].position, &call))
            break;
        bool is_suspect = call.crashes >= work->suspect_crashes;
        work->met_suspect = is_suspect && (!work->takes_suspect || claiming->claimed);
        if (!work->met_suspect)
            claim(claiming, calls.items[i].position, &call);
        if (is_suspect)
            break;
    }
    mark(claiming);
    free(calls.items);
}

void async__sqlite_claim(struct session *session, struct turn *turn)
{
    struct work *work = turn->work;
    struct claiming claiming = {.session = session, .turn = turn};
    work->met_suspect = false;
    if (work->needs && !(claiming.needed = calloc(work->function_count + 1, sizeof(size_t)))) {
        async__sqlite_check(session, SQLITE_NOMEM);
        return;
    }
    for (struct need *need = work->needs; need; need = need->next)
        meet_need(&claiming, need);
    if (work->wanted)
        claim_in_order(&claiming);
    free(claiming.needed);
}
