#include "engine/claims.h"

#include "engine/calendar.h"
#include "engine/cron.h"
#include "engine/health.h"
#include "engine/lease.h"
#include "engine/reap.h"
#include "engine/reaped.h"
#include "engine/room.h"
#include "engine/watch.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STREAM_PAUSE (4 * MILLISECOND)

/* Different engines must use different claims, so each thread counts up from a random number. */
void async__claims_identify(struct engine *engine)
{
    struct claims *claims = engine->claims;
    char id[ASYNC_ID_SIZE], host[64] = "";
    async_provider_new_id(id);
    claims->last_claim = (int64_t)strtoull(id + ASYNC_ID_SIZE - 16, NULL, 16);
    gethostname(host, sizeof host - 1);
    char *name = async__storable_text(host, sizeof host);
    (void)snprintf(claims->worker, sizeof claims->worker, "%s:%ld", name ? name : "",
                   (long)getpid());
    free(name);
}

void async__claims_note_news(struct engine *engine, bool is_tick)
{
    struct claims *claims = engine->claims;
    claims->may_have_work = true;
    if (is_tick && claims->suspect == SUSPECT_MET)
        claims->suspect = SUSPECT_UNSURE;
}

void async__claims_note_settings(struct engine *engine)
{
    engine->claims->has_new_settings = true;
}

void async__claims_review_solitude(struct engine *engine)
{
    struct claims *claims = engine->claims;
    bool can_claim = engine->view.is_taking && !async__health_is_failing(engine, ACCESS_WRITE);
    if (claims->suspect == SUSPECT_NONE || can_claim ||
        (claims->suspect == SUSPECT_CLAIMED && async__solitude_has_runs(engine->solitude)))
        return;
    claims->suspect = SUSPECT_NONE;
    async__solitude_give_up(engine->solitude);
}

int64_t async__claims_due(struct engine *engine, int64_t now)
{
    struct claims *claims = engine->claims;
    const struct runs *runs = engine->runs;
    if (claims->loose_claim)
        return now;
    if (!engine->view.is_taking)
        return STORE_NEVER;
    claims->may_have_work |= async__solitude_is_invited(engine->solitude);
    bool may_claim = claims->may_have_work || claims->has_new_settings || runs->has_new_room;
    int64_t date = least(claims->next_due_date, async__cron_first_due(engine));
    int64_t due =
        async__needs_exist(engine) || (may_claim && async__free_threads(engine))
            ? now
            : least(async__reap_due(engine), async__calendar_time_of(engine->calendar, date));
    return most(due, runs->cool_until);
}

int64_t async__claims_pause_end(struct engine *engine)
{
    const struct claims *claims = engine->claims;
    bool may_pause = engine->view.is_taking && !claims->loose_claim && !async__needs_exist(engine);
    return may_pause ? claims->paused_until : 0;
}

int64_t async__claims_loose(const struct engine *engine)
{
    return engine->claims->loose_claim;
}

static void set_loose(struct engine *engine, int64_t claim)
{
    engine_lock(engine);
    engine->claims->loose_claim = claim;
    engine_unlock(engine);
}

void async__claims_drop_loose(struct engine *engine)
{
    set_loose(engine, 0);
}

static struct function *function_named(const struct claiming *claiming, const char *name)
{
    for (size_t i = 0; i < claiming->work.function_count; i++)
        if (strcmp(claiming->known[i].name, name) == 0)
            return claiming->functions[i];
    return NULL;
}

static const char *classify(void *context, const struct call_row *call, int64_t *priority)
{
    struct claiming *claiming = context;
    const struct function *known = function_named(claiming, call->function);
    struct arena arena = {0};
    struct async_reason reason;
    void *frame;
    /* If the arguments do not fit the function, the call fails later, when it is claimed. */
    bool fits = known && call->arguments.bytes &&
                async__decode_arguments(known->function, call->arguments.bytes,
                                        call->arguments.length, &arena, &frame, &reason) == 0;
    bool has_key = fits && async__stored_key(known->function, frame, claiming->key);
    *priority = fits ? async__stored_priority(known->function, frame) : 0;
    async__arena_free(&arena);
    return has_key ? claiming->key : NULL;
}

static void note_claimed(void *context, const struct call_row *call)
{
    struct claiming *claiming = context;
    struct function *function = function_named(claiming, call->function);
    struct run *run = function ? async__run_new(claiming->engine, function, call) : NULL;
    claiming->lacked_memory |= !run;
    if (!run)
        return;
    run->claim = claiming->work.claim;
    TAILQ_INSERT_TAIL(&claiming->claimed, run, in_list);
}

static void note_reaped(void *context, const struct call_row *call)
{
    struct claiming *claiming = context;
    const struct function *known = function_named(claiming, call->function);
    async__reaped_add(&claiming->reaped, known ? known->function : NULL, call);
}

/* Needs the lock. Returns false if there is no memory. */
static bool list_functions(struct claiming *claiming)
{
    const struct engine *engine = claiming->engine;
    claiming->known = calloc(engine->function_count + 1, sizeof *claiming->known);
    claiming->functions = calloc(engine->function_count + 1, sizeof(struct function *));
    if (!claiming->known || !claiming->functions)
        return false;
    for (struct function *function = engine->functions; function; function = function->next) {
        if (!function->is_served)
            continue;
        claiming->known[claiming->work.function_count] =
            (struct known_function){function->function->name, async__room_for(function)};
        claiming->functions[claiming->work.function_count++] = function;
    }
    claiming->work.functions = claiming->known;
    return true;
}

bool async__claims_plan(struct engine *engine, struct claiming *claiming, int64_t now)
{
    struct claims *claims = engine->claims;
    engine_lock(engine);
    bool is_cooling = now < engine->runs->cool_until;
    engine_unlock(engine);
    if (!engine->view.is_taking || claims->loose_claim || is_cooling)
        return false;
    *claiming = (struct claiming){
        .work = {.context = claiming,
                 .reaped = note_reaped,
                 .classify = classify,
                 .claim = ++claims->last_claim,
                 .worker = claims->worker,
                 .suspect_crashes = async__suspect_crashes(engine->view.tuning.max_crashes),
                 .claimed = note_claimed},
        .engine = engine};
    TAILQ_INIT(&claiming->claimed);
    bool can_work = async__lease_watch_start(engine);
    engine_lock(engine);
    can_work = can_work && list_functions(claiming);
    claiming->free_threads = async__free_threads(engine);
    size_t ahead = async__calls_ahead(engine);
    async__runs_note_planned(engine);
    claims->has_new_settings = false;
    engine_unlock(engine);
    claims->may_have_work = true; /* until the store has said otherwise */
    if (!can_work) {
        free(claiming->known);
        free(claiming->functions);
        async__runs_cool(engine, "it is out of threads or memory");
        return false;
    }

    struct work *work = &claiming->work;
    bool wants_to_be_alone = claims->suspect == SUSPECT_MET || claims->suspect == SUSPECT_CLAIMED;
    if (claiming->free_threads)
        claiming->permit = async__solitude_ask(engine->solitude, wants_to_be_alone);
    work->needs = async__needs_plan(engine, &claiming->need_plan, claiming->free_threads > 0);
    work->takes_suspect = claiming->permit == PERMIT_ALONE;
    work->wanted =
        claiming->permit == PERMIT_ORDINARY ? claiming->free_threads + ahead : work->takes_suspect;
    if (work->wanted || work->needs)
        set_loose(engine, work->claim);
    return true;
}

/*
 * The engine may still be running a call whose lease it lost, and must not run that twice at once.
 * So the old run takes over the new claim, to give it back when it has ended.
 */
static void start(struct engine *engine, struct run *run, int64_t lease_ends)
{
    struct run *old = async__run_find(engine, run->base.id);
    if (old) {
        old->claim = run->claim;
        async__run_recall(old);
        async__run_free(run);
        return;
    }
    async__run_start(run, lease_ends);
    async__watches_await_run(engine, run->base.id, &run->base);
}

/*
 * Whether the run's function has a limit. If so, the store may have more of its calls than the turn
 * claimed.
 */
static bool is_limited(const struct claiming *claiming, const struct run *run)
{
    size_t i = 0;
    while (claiming->functions[i] != run->function)
        i++;
    return claiming->known[i].room != SIZE_MAX;
}

static void start_all(struct claiming *claiming, int64_t lease_ends)
{
    struct engine *engine = claiming->engine;
    struct claims *claims = engine->claims;
    const struct work *work = &claiming->work;
    bool has_claimed = !TAILQ_EMPTY(&claiming->claimed), has_suspect = false;
    size_t count = 0;
    bool is_stream = claiming->follows_runs && work->wanted > claiming->free_threads;
    for (struct run *run; (run = TAILQ_FIRST(&claiming->claimed));) {
        is_stream &=
            !run->key && !run->base.function->signature->result && !is_limited(claiming, run);
        TAILQ_REMOVE(&claiming->claimed, run, in_list);
        run->is_extra =
            !async__needs_include(work->needs, run->base.id) && ++count > claiming->free_threads;
        has_suspect |= run->crashes >= work->suspect_crashes;
        start(engine, run, lease_ends);
    }
    if (has_claimed)
        async__leases_note_end(engine, lease_ends);
    async__needs_finish(engine, work->needs);

    claims->paused_until =
        is_stream && count && count < work->wanted ? time_now() + STREAM_PAUSE : 0;
    bool met_suspect = work->wanted && work->met_suspect;
    if (work->takes_suspect && has_suspect)
        claims->suspect = SUSPECT_CLAIMED;
    else if (work->wanted)
        claims->suspect = met_suspect ? SUSPECT_MET : SUSPECT_NONE;
    claims->may_have_work =
        !claiming->free_threads || (count && count >= work->wanted) || met_suspect;
}

void async__claims_finish(struct claiming *claiming, enum store_status status, int64_t began)
{
    struct engine *engine = claiming->engine;
    struct claims *claims = engine->claims;
    bool starts = status == STORE_OK && !claiming->lacked_memory;
    if (claiming->lacked_memory)
        async__runs_cool(engine, async_strerror(ASYNC_ENOMEM));
    if (starts)
        start_all(claiming, async__lease_end(engine, began));
    if (starts || (status != STORE_OK && status != STORE_IN_DOUBT))
        set_loose(engine, 0);
    if (status == STORE_OK)
        claims->next_due_date = claiming->work.next_due;

    if (claiming->permit != PERMIT_NONE)
        async__solitude_count(engine->solitude, -1);
    if (claims->suspect == SUSPECT_NONE)
        async__solitude_give_up(engine->solitude);
    for (struct run *run; (run = TAILQ_FIRST(&claiming->claimed));) {
        TAILQ_REMOVE(&claiming->claimed, run, in_list);
        async__run_free(run);
    }
    async__reaped_finish(engine, claiming->reaped, status == STORE_OK);
    free(claiming->known);
    free(claiming->functions);
}
