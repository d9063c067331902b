#include "sqlite/schema.h"
#include "sqlite/steps.h"

static void work(struct session *session, struct turn *turn)
{
    if (turn->work->reaps)
        async__sqlite_reap(session, turn);
    async__sqlite_admit(session, turn);
    async__sqlite_claim(session, turn);
    turn->work->next_due = async__sqlite_next_due(session, turn->executor);
    turn->work->next_expiry =
        turn->work->reaps ? async__sqlite_next_expiry(session, turn->executor) : STORE_NEVER;
}

static void prune(struct session *session, struct turn *turn)
{
    QUERY(session,
          "DELETE FROM asyncgen_calls WHERE position IN ("
          "SELECT position FROM asyncgen_calls INDEXED BY asyncgen_finished WHERE " IS_FINISHED
          " AND executor = ?1 AND coalesce(ended, created) < ?2 LIMIT ?3)",
          TEXT(turn->executor), NUMBER(session->now - turn->keep_results), NUMBER(TURN_MOST_ROWS));
    turn->has_more |= sqlite3_changes(session->db) == TURN_MOST_ROWS;
}

void async__sqlite_take_steps(struct session *session, struct turn *turn)
{
    turn->now = session->now;
    turn->has_more = false;
    if (turn->doubtful_claim)
        async__sqlite_give_back(session, turn->executor, turn->doubtful_claim);
    async__sqlite_end(session, turn->endings);
    for (struct renewal *renewal = turn->renewals; renewal; renewal = renewal->next)
        async__sqlite_renew(session, renewal, turn->lease);
    async__sqlite_insert(session, turn->calls);
    for (struct cancellation *each = turn->cancellations; each; each = each->next)
        async__sqlite_cancel(session, each);
    for (struct schedule *schedule = turn->schedules; schedule; schedule = schedule->next)
        async__sqlite_fire(session, turn->executor, schedule);
    if (turn->work)
        work(session, turn);
    if (turn->keep_results != STORE_NEVER)
        prune(session, turn);
    if (turn->announces)
        session->news |= NEWS_OF_WORK;
}
