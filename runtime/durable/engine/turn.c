#include "engine/turn.h"

#include "engine/calendar.h"
#include "engine/claims.h"
#include "engine/cron.h"
#include "engine/lease.h"
#include "engine/packed.h"
#include "engine/reap.h"
#include "engine/record.h"
#include "engine/request.h"
#include "engine/sweep.h"

void async__turns_start_afresh(struct engine *engine)
{
    engine->turns->waiting_since = 0;
    async__calendar_start_afresh(engine->calendar);
    async__health_start_afresh(engine);
    async__reap_start_afresh(engine);
}

void async__turn_announce(struct engine *engine)
{
    engine->turns->must_announce = true;
    engine_wake(engine);
}

bool async__turn_owes_announcement(const struct engine *engine)
{
    return engine->turns->must_announce && !async__health_is_failing(engine, ACCESS_WRITE);
}

void async__turn_ask_for_pruning(struct engine *engine)
{
    engine->turns->must_prune = true;
}

static int64_t when_due(struct engine *engine, int64_t now)
{
    const struct turns *turns = engine->turns;
    bool has_chores = engine->view.is_taking && (turns->has_more || turns->must_prune);
    engine_lock(engine);
    bool has_requests = async__requests_are_waiting(engine, ACCESS_WRITE);
    int64_t due = has_requests || has_chores || turns->must_announce
                      ? now
                      : most(least(async__record_due(engine, now), async__claims_due(engine, now)),
                             async__claims_pause_end(engine));
    engine_unlock(engine);
    bool is_awaited = has_requests || engine->view.stop_began;
    return most(least(due, async__leases_due(engine)),
                async__health_next_try(engine, ACCESS_WRITE, is_awaited));
}

static void add_requests(struct turn *turn, const struct request_list *requests)
{
    for (struct request *request = TAILQ_LAST(requests, request_list); request;
         request = TAILQ_PREV(request, request_list, in_list)) {
        turn->calls = async__packed_chain(request->calls, turn->calls);
        if (request->cancellation) {
            request->cancellation->next = turn->cancellations;
            turn->cancellations = request->cancellation;
        }
    }
}

static void note_stored(struct engine *engine, const struct request *request)
{
    async__packed_update_ids(request->calls);
    for (struct async_outgoing *call = request->calls; call; call = call->next) {
        const struct packed *packed = call->packed;
        if (!call->remote || packed->engine != engine)
            continue;
        struct watch *watch;
        async__packed_into_watch(call, &watch);
        /* An earlier try may have stored it, and it may have ended since. */
        watch->is_urgent = request->is_in_doubt;
        async__watch_add(engine, watch);
    }
}

static void note_cancelled(struct engine *engine, const struct cancellation *cancellation)
{
    async__watches_recheck(engine, cancellation->id);
    struct run *run = async__run_find(engine, cancellation->id);
    if (run && cancellation->effect == CANCEL_ASKED_TO_STOP)
        async__run_cancel(run);
}

static void note_success(struct engine *engine, const struct turn *turn,
                         const struct request_list *requests, int64_t began)
{
    struct turns *turns = engine->turns;
    turns->waiting_since = 0;
    turns->has_more = turn->has_more;
    turns->must_prune &= turn->has_more;
    bool was_stepped =
        async__calendar_note(engine->calendar, turn->now, began, engine->view.tuning.lease / 2);
    if (was_stepped)
        async__cron_start_afresh(engine);
    async__reap_finish(engine, turn->work, began, was_stepped);
    async__leases_renewed(engine, turn->renewals, began);
    if (turn->doubtful_claim) {
        async__claims_drop_loose(engine);
        /* Those of its calls that had been asked to stop are now cancelled. */
        async__sweep_ask_for_pass(engine, PASS_URGENT);
    }
    for (const struct request *request = TAILQ_FIRST(requests); request;
         request = TAILQ_NEXT(request, in_list)) {
        note_stored(engine, request);
        if (request->cancellation)
            note_cancelled(engine, request->cancellation);
    }
}

static bool exchange_announcement(struct engine *engine, bool must_announce)
{
    engine_lock(engine);
    bool had_to = engine->turns->must_announce;
    engine->turns->must_announce = must_announce;
    engine_unlock(engine);
    return had_to;
}

/*
 * Call this once the store has granted the right to write. The work is gathered only then, so that
 * more of it shares the commit.
 */
static enum store_status take(struct engine *engine, struct request_list *requests,
                              struct async_reason *reason)
{
    async__engine_catch_up(engine);
    const struct tuning *tuning = &engine->view.tuning;
    bool prunes = engine->turns->must_prune && engine->view.is_taking;
    int64_t began = time_now();
    struct turn turn = {.executor = async_executor_name(engine->executor),
                        .lease = tuning->lease,
                        .doubtful_claim = async__claims_loose(engine),
                        .keep_results = prunes ? tuning->keep_results : STORE_NEVER,
                        .announces = exchange_announcement(engine, false)};
    add_requests(&turn, requests);
    struct claiming claiming;
    if (async__claims_plan(engine, &claiming, began)) {
        turn.work = &claiming.work;
        async__reap_plan(engine, turn.work, engine->turns->waiting_since, began);
        turn.schedules = async__cron_plan(engine, async__calendar_date_at(engine->calendar, began));
    }
    /* These come after the claims, so that a suspect starts with every earlier run recorded. */
    struct run_list ended;
    turn.endings = async__record_plan(engine, &ended);
    claiming.follows_runs = turn.endings != NULL;
    turn.renewals = async__leases_to_renew(engine, began);

    enum store_status status = engine->store->kind->turn(engine->store, &turn, reason);
    async__record_finish(engine, &ended, status);
    async__cron_finish(engine, turn.schedules, status == STORE_OK);
    if (status == STORE_OK)
        note_success(engine, &turn, requests, began);
    /* A commit in doubt may have woken nobody, and repeating it may find nothing to tell. */
    else if (turn.announces || status == STORE_IN_DOUBT)
        exchange_announcement(engine, true);
    async__requests_answer(engine, requests, status, reason);
    if (turn.work)
        async__claims_finish(&claiming, status, began);
    return status;
}

int64_t async__turn_take_if_due(struct engine *engine)
{
    struct turns *turns = engine->turns;
    int64_t now = time_now(), due = when_due(engine, now);
    if (due > now)
        return due;
    turns->waiting_since = turns->waiting_since ? turns->waiting_since : now;
    /* A failure here is ignored, because async__claims_plan tries again and deals with it. */
    if (engine->view.is_taking)
        async__lease_watch_start(engine);
    struct async_reason reason;
    struct request_list requests;
    enum store_status status = async__health_begin(engine, &reason);
    async__requests_take(engine, ACCESS_WRITE, &requests);
    bool is_requested = !TAILQ_EMPTY(&requests);
    if (status == STORE_OK)
        status = take(engine, &requests, &reason);
    else
        async__requests_answer(engine, &requests, status, &reason);
    async__health_note(engine, ACCESS_WRITE, is_requested, status, &reason);
    return now;
}
