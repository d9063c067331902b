#include "engine/turn.h"

#include "engine/claims.h"
#include "engine/cron.h"
#include "engine/health.h"
#include "engine/lease.h"
#include "engine/packed.h"
#include "engine/request.h"

#include <stdlib.h>
#include <string.h>

/* While more runs are queued, a result waits this long for others to share its commit. */
#define RESULT_DELAY (2 * MILLISECOND)
/* For a call that was due in the last turn and is still waiting, perhaps for another worker's lock.
 */
#define OVERDUE_INTERVAL (10 * MILLISECOND)
/* A future in another process needs a moment to learn its outcome. */
#define LEAST_KEPT SECOND

/* The monotonic time at which the store's clock should show this date. */
static int64_t time_of_date(const struct own *own, int64_t date)
{
    return time_add(own->date_read_at, date > own->date ? date - own->date : OVERDUE_INTERVAL);
}

/* Needs the lock. */
static int64_t when_work_is_due(struct engine *engine, int64_t now)
{
    struct own *own = &engine->own;
    struct shared *shared = &engine->shared;
    own->may_have_work |= shared->has_new_room;
    shared->has_new_room = false;
    if (own->has_more || own->must_prune || shared->need_count ||
        (own->may_have_work && async__free_threads(engine, now)))
        return now;
    int64_t date = least(own->next_due_date, async__cron_first_due(engine));
    return least(own->next_reap, date == STORE_NEVER ? date : time_of_date(own, date));
}

static int64_t when_due(struct engine *engine, int64_t now)
{
    struct own *own = &engine->own;
    struct shared *shared = &engine->shared;
    engine_lock(engine);
    bool has_requests = !TAILQ_EMPTY(&shared->writes);
    int64_t due = has_requests || shared->must_announce || own->doubtful_claim ? now : STORE_NEVER;
    if (!TAILQ_EMPTY(&shared->ended))
        due = least(due, shared->queued ? shared->first_ended_at + RESULT_DELAY : now);
    if (own->runs.count)
        due = least(due, own->next_renewal);
    if (own->is_taking)
        due = least(due, when_work_is_due(engine, now));
    engine_unlock(engine);
    return most(due, async__health_next_try(engine, has_requests));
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

/* The turn gets copies, since the store writes into them even if it then fails. */
static void add_endings(struct engine *engine, struct turn *turn, struct run_list *ended)
{
    TAILQ_INIT(ended);
    engine_lock(engine);
    TAILQ_CONCAT(ended, &engine->shared.ended, in_list);
    turn->announces = engine->shared.must_announce;
    engine->shared.must_announce = false;
    engine_unlock(engine);
    for (struct run *run = TAILQ_LAST(ended, run_list); run;
         run = TAILQ_PREV(run, run_list, in_list)) {
        run->recorded = run->ending;
        run->recorded.id = run->base.id;
        run->recorded.claim = run->claim;
        run->recorded.next = turn->endings;
        turn->endings = &run->recorded;
    }
}

static void put_back(struct engine *engine, const struct turn *turn, struct run_list *ended,
                     enum store_status status)
{
    for (struct run *run = TAILQ_FIRST(ended); run; run = TAILQ_NEXT(run, in_list))
        run->is_in_doubt |= status == STORE_IN_DOUBT;
    engine_lock(engine);
    TAILQ_CONCAT(&engine->shared.ended, ended, in_list);
    engine->shared.must_announce |= turn->announces;
    engine_unlock(engine);
}

static void report_dead(const struct run *run)
{
    const struct ending *ending = &run->recorded;
    char *text;
    if (asprintf(&text, "call %s is dead: %s", run->base.id,
                 ending->message ? ending->message : async_strerror(ending->code)) < 0)
        text = NULL;
    async_provider_report(run->base.function, ending->code, text ? text : run->base.id);
    free(text);
}

static void note_recorded(struct engine *engine, struct run *run)
{
    const struct ending *ending = &run->recorded;
    if (ending->is_refused) {
        engine->own.watches_are_stale = engine->own.sweep_is_urgent = true;
        if (!run->is_in_doubt)
            async__engine_say(engine,
                              "had lost its claim on call %s of %s, so that attempt does not count",
                              run->base.id, run->base.function->name);
    } else if (!call_is_live(ending->state)) {
        struct call_row call = {
            .id = run->base.id,
            .state = ending->state,
            .code = ending->code,
            .message = ending->message,
            .result = {ending->result, ending->result ? strlen(ending->result) : 0}};
        if (!async__watches_settle(engine, &call) && ending->state == CALL_DEAD)
            report_dead(run);
    }
    async__run_drop(run);
}

static void note_done(struct engine *engine, struct request *request)
{
    async__packed_update_ids(request->calls);
    for (struct async_outgoing *call = request->calls; call; call = call->next) {
        struct packed *packed = call->packed;
        if (!call->remote || packed->engine != engine)
            continue;
        struct watch *watch;
        async__packed_into_watch(call, &watch);
        async__watch_add(engine, watch);
        /* An earlier try may have stored it, and it may have ended since. */
        engine->own.watches_are_stale |= request->is_in_doubt;
    }
    const struct cancellation *cancellation = request->cancellation;
    if (!cancellation)
        return;
    engine->own.watches_are_stale = engine->own.sweep_is_urgent = true;
    struct run *run = async__run_find(engine, cancellation->id);
    if (run && cancellation->effect == CANCEL_ASKED_TO_STOP)
        async__run_cancel(run);
}

/* If the store's clock has been stepped, leases may seem to have run out that are about to be
 * renewed. */
static void note_date(struct engine *engine, int64_t date, int64_t began)
{
    struct own *own = &engine->own;
    int64_t now = time_now();
    int64_t step = date - own->date - (now - own->date_read_at);
    if (own->date && llabs(step) > own->tuning.lease / 2 + own->turn_took + (now - began)) {
        own->next_reap = now + own->tuning.lease / 2;
        async__cron_start_afresh(engine);
    }
    own->date = date;
    own->date_read_at = now;
    own->turn_took = now - began;
}

static void note_success(struct engine *engine, struct turn *turn, struct run_list *ended,
                         const struct request_list *requests, int64_t began)
{
    struct own *own = &engine->own;
    own->doubtful_claim = own->waiting_since = 0;
    own->has_more = turn->has_more;
    own->must_prune &= turn->has_more;
    for (struct run *run; (run = TAILQ_FIRST(ended));) {
        TAILQ_REMOVE(ended, run, in_list);
        note_recorded(engine, run);
    }
    async__leases_renewed(engine, turn->renewals, began);
    for (struct request *request = TAILQ_FIRST(requests); request;
         request = TAILQ_NEXT(request, in_list))
        note_done(engine, request);
}

/* Everything is gathered only once the store has let the engine in, so that more shares the commit.
 */
static enum store_status take(struct engine *engine, struct request_list *requests,
                              struct async_reason *reason)
{
    struct own *own = &engine->own;
    int64_t began = time_now();
    struct turn turn = {.executor = async_executor_name(engine->executor),
                        .lease = own->tuning.lease,
                        .doubtful_claim = own->doubtful_claim,
                        .keep_results = own->must_prune ? most(own->tuning.keep_results, LEAST_KEPT)
                                                        : STORE_NEVER};
    struct run_list ended;
    struct claims claims;
    add_requests(&turn, requests);
    bool works = async__claims_plan(engine, &claims, began);
    add_endings(engine, &turn, &ended);
    turn.renewals = async__leases_to_renew(engine, began);
    if (works) {
        turn.work = &claims.work;
        turn.schedules = async__cron_plan(engine, own->date + (began - own->date_read_at));
    } else if (own->is_taking) { /* it has no memory or no thread, and will try again at a tick */
        own->may_have_work = false;
        own->next_reap = began + SECOND;
        own->next_due_date = STORE_NEVER;
    }

    enum store_status status = engine->store->kind->turn(engine->store, &turn, reason);
    if (status == STORE_OK)
        note_success(engine, &turn, &ended, requests, began);
    else
        put_back(engine, &turn, &ended, status);
    async__requests_answer(engine, &engine->shared.writes, requests, status, reason);
    async__cron_finish(engine, turn.schedules, status == STORE_OK);
    if (works)
        async__claims_finish(&claims, status, began);
    if (status == STORE_OK)
        note_date(engine, turn.now, began);
    return status;
}

int64_t async__turn_take_if_due(struct engine *engine)
{
    struct own *own = &engine->own;
    int64_t now = time_now(), due = when_due(engine, now);
    if (due > now)
        return due;
    own->waiting_since = own->waiting_since ? own->waiting_since : now;
    struct async_reason reason;
    struct request_list requests;
    enum store_status status = engine->store->kind->begin(engine->store, &reason);
    async__requests_take(engine, &engine->shared.writes, &requests);
    enum store_use use = TAILQ_EMPTY(&requests) ? USE_WRITE : USE_WRITE_REQUEST;
    if (status == STORE_OK)
        status = take(engine, &requests, &reason);
    else
        async__requests_answer(engine, &engine->shared.writes, &requests, status, &reason);
    async__health_note(engine, use, status, &reason);
    return now;
}
