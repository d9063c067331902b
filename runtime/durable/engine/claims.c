#include "engine/claims.h"

#include "engine/lease.h"
#include "engine/watch.h"

#include <stdlib.h>
#include <string.h>

#define WORK_AHEAD (2 * MILLISECOND) /* for each thread */
#define PATIENCE_AHEAD (50 * MILLISECOND)
enum {
    MOST_AHEAD = 512,
    MOST_RUNS = 10000 /* beyond the threads; bodies that return futures could otherwise take all */
};

/* A call that this turn has found to be dead of crashes. */
struct crashed {
    struct crashed *next;
    const struct async_function *function; /* NULL if this process does not know it */
    unsigned crashes;
    char id[ASYNC_ID_SIZE];
};

static size_t left_of(size_t limit, size_t used)
{
    return limit > used ? limit - used : 0;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

size_t async__free_threads(const struct engine *engine, int64_t now)
{
    const struct shared *shared = &engine->shared;
    size_t workers = engine->own.tuning.workers;
    if (!engine->own.is_taking || now < shared->cool_until)
        return 0;
    return smaller(left_of(workers, shared->queued + shared->running),
                   left_of(workers + MOST_RUNS, shared->unended));
}

/* Needs the lock. With one crash allowed, a call that had not even started would be lost to it. */
static size_t calls_ahead(const struct engine *engine)
{
    const struct shared *shared = &engine->shared;
    const struct tuning *tuning = &engine->own.tuning;
    size_t in_time = tuning->workers * (size_t)(WORK_AHEAD / most(shared->usual_body_time, 1));
    return tuning->max_crashes > 1 ? smaller(smaller(in_time, shared->quick_bodies), MOST_AHEAD)
                                   : 0;
}

/* Needs the lock. */
static size_t room_for(const struct function *function)
{
    return smaller(function->concurrency_limit
                       ? left_of(function->concurrency_limit, function->unended)
                       : SIZE_MAX,
                   function->rate_room ? left_of(function->rate_room, function->queued) : SIZE_MAX);
}

static struct function *function_named(const struct claims *claims, const char *name)
{
    for (size_t i = 0; i < claims->work.function_count; i++)
        if (strcmp(claims->known[i].name, name) == 0)
            return claims->functions[i];
    return NULL;
}

static const char *classify(void *context, const struct call_row *call, int64_t *priority)
{
    struct claims *claims = context;
    const struct function *known = function_named(claims, call->function);
    struct arena arena = {0};
    struct async_reason reason;
    void *frame;
    /* One that does not fit is found out when it is claimed. */
    bool fits = known && call->arguments.bytes &&
                async__decode_arguments(known->function, call->arguments.bytes,
                                        call->arguments.length, &arena, &frame, &reason) == 0;
    bool has_key = fits && async__stored_key(known->function, frame, claims->key);
    *priority = fits ? async__stored_priority(known->function, frame) : 0;
    async__arena_free(&arena);
    return has_key ? claims->key : NULL;
}

static void note_claimed(void *context, const struct call_row *call)
{
    struct claims *claims = context;
    struct function *function = function_named(claims, call->function);
    struct run *run = function ? async__run_new(claims->engine, function, call) : NULL;
    claims->lacked_memory |= !run;
    if (!run)
        return;
    run->claim = claims->work.claim;
    run->is_suspect = call->crashes >= claims->work.suspect_crashes;
    TAILQ_INSERT_TAIL(&claims->claimed, run, in_list);
}

static void note_reaped(void *context, const struct call_row *call)
{
    struct claims *claims = context;
    claims->engine->own.watches_are_stale = claims->engine->own.sweep_is_urgent = true;
    const struct function *function =
        call->state == CALL_DEAD ? function_named(claims, call->function) : NULL;
    struct crashed *crashed = call->state == CALL_DEAD ? malloc(sizeof *crashed) : NULL;
    if (!crashed)
        return;
    *crashed =
        (struct crashed){claims->crashed, function ? function->function : NULL, call->crashes, ""};
    (void)snprintf(crashed->id, sizeof crashed->id, "%s", call->id);
    claims->crashed = crashed;
}

/* Needs the lock. Returns false if there is no memory. */
static bool list_functions(struct claims *claims)
{
    const struct engine *engine = claims->engine;
    claims->known = calloc(engine->function_count + 1, sizeof *claims->known);
    claims->functions = calloc(engine->function_count + 1, sizeof(struct function *));
    if (!claims->known || !claims->functions)
        return false;
    for (struct function *function = engine->functions; function; function = function->next) {
        if (!function->is_served)
            continue;
        claims->known[claims->work.function_count] =
            (struct known_function){function->function->name, room_for(function)};
        claims->functions[claims->work.function_count++] = function;
    }
    claims->work.functions = claims->known;
    return true;
}

static void list_needs(struct claims *claims, size_t count)
{
    for (size_t i = count; i--;) {
        const struct wanted_call *call = &claims->wanted_calls[i];
        const struct run *run = async__run_find(claims->engine, call->id);
        if (run) {
            async__watches_await_run(claims->engine, call->id, &run->base);
        } else if (call->has_place || claims->free_threads) {
            claims->needs[i] = (struct need){.next = claims->work.needs, .id = call->id};
            claims->work.needs = &claims->needs[i];
        }
    }
}

/*
 * After a time in which this worker could not reach the store, the others probably could not
 * either, and they get half a lease in which to renew theirs.
 */
static void plan_reaping(struct claims *claims, int64_t now)
{
    struct own *own = &claims->engine->own;
    int64_t half_lease = own->tuning.lease / 2;
    if (now - own->waiting_since >= half_lease)
        own->next_reap = now + half_lease;
    claims->work.reaps = now >= own->next_reap;
    claims->work.latest_date =
        own->date ? own->date + (now - own->date_read_at) + half_lease : STORE_NEVER;
}

bool async__claims_plan(struct engine *engine, struct claims *claims, int64_t now)
{
    struct own *own = &engine->own;
    if (!own->is_taking)
        return false;
    *claims =
        (struct claims){.work = {.context = claims,
                                 .max_crashes = own->tuning.max_crashes,
                                 .reaped = note_reaped,
                                 .classify = classify,
                                 .claim = ++own->claim,
                                 .worker = own->worker,
                                 .suspect_crashes = async__suspect_crashes(own->tuning.max_crashes),
                                 .claimed = note_claimed},
                        .engine = engine};
    TAILQ_INIT(&claims->claimed);
    bool can_work = async__lease_watch_start(engine);
    engine_lock(engine);
    can_work = can_work && list_functions(claims);
    claims->free_threads = async__free_threads(engine, now);
    size_t ahead = calls_ahead(engine), need_count = engine->shared.need_count;
    memcpy(claims->wanted_calls, engine->shared.needs, need_count * sizeof *claims->wanted_calls);
    engine->shared.need_count = 0;
    engine_unlock(engine);
    if (!can_work) {
        free(claims->known);
        free(claims->functions);
        return false;
    }
    list_needs(claims, need_count);
    plan_reaping(claims, now);
    claims->permit =
        claims->free_threads ? async__solitude_ask(engine, own->wants_solitude) : PERMIT_NONE;
    claims->work.takes_suspect = claims->permit == PERMIT_ALONE;
    claims->work.wanted = claims->permit == PERMIT_ORDINARY ? claims->free_threads + ahead
                                                            : claims->work.takes_suspect;
    return true;
}

static bool is_needed(const struct claims *claims, const char *id)
{
    const struct need *need = claims->work.needs;
    while (need && strcmp(need->holder, id) != 0)
        need = need->next;
    return need != NULL;
}

/*
 * The engine may still be running a call whose lease it lost, and must not run that twice at once.
 * So the old run takes over the new claim, to give it back when it has ended.
 */
static void start(struct claims *claims, struct run *run, int64_t began)
{
    struct engine *engine = claims->engine;
    struct run *old = async__run_find(engine, run->base.id);
    if (old) {
        old->claim = run->claim;
        async__run_recall(old);
        async__run_free(run);
        return;
    }
    async__run_start(run, async__lease_end(engine, began));
    async__watches_await_run(engine, run->base.id, &run->base);
}

static void start_all(struct claims *claims, int64_t began)
{
    struct own *own = &claims->engine->own;
    size_t count = 0;
    bool has_suspect = false;
    for (struct run *run; (run = TAILQ_FIRST(&claims->claimed));) {
        TAILQ_REMOVE(&claims->claimed, run, in_list);
        run->is_extra = !is_needed(claims, run->base.id) && ++count > claims->free_threads;
        has_suspect |= run->is_suspect;
        start(claims, run, began);
    }
    for (const struct need *need = claims->work.needs; need; need = need->next) {
        const struct run *holder = async__run_find(claims->engine, need->holder);
        if (holder)
            async__watches_await_run(claims->engine, need->id, &holder->base);
    }
    if (claims->permit != PERMIT_NONE) {
        own->wants_solitude = claims->work.takes_suspect ? has_suspect : claims->work.met_suspect;
        own->runs_suspect = claims->work.takes_suspect && has_suspect;
    }
    own->may_have_work = !claims->free_threads || (count && count >= claims->work.wanted) ||
                         (claims->permit != PERMIT_NONE && claims->work.met_suspect);
    if (!own->wants_solitude)
        async__solitude_give_up(claims->engine);
}

static void report_crashed(const struct claims *claims, const struct crashed *crashed)
{
    struct async_reason message;
    async__engine_fail(0, &message, "call %s is dead, since its worker died %u times", crashed->id,
                       crashed->crashes);
    if (crashed->function)
        async_provider_report(crashed->function, ASYNC_ECRASHED, message.text);
    else
        async__engine_say(claims->engine, "has found that %s", message.text);
}

void async__claims_finish(struct claims *claims, enum store_status status, int64_t began)
{
    struct own *own = &claims->engine->own;
    const struct work *work = &claims->work;
    if (status == STORE_IN_DOUBT || (status == STORE_OK && claims->lacked_memory))
        own->doubtful_claim = work->claim;
    else if (status == STORE_OK)
        start_all(claims, began);
    if (status == STORE_OK) {
        own->next_due_date = work->next_due;
        if (work->reaps)
            own->next_reap = time_now() + least(most(work->next_expiry, MILLISECOND),
                                                least(own->tuning.lease / 2, SECOND));
    }
    if (claims->permit != PERMIT_NONE)
        async__solitude_count(-1);
    for (struct run *run; (run = TAILQ_FIRST(&claims->claimed));) {
        TAILQ_REMOVE(&claims->claimed, run, in_list);
        async__run_free(run);
    }
    for (struct crashed *crashed; (crashed = claims->crashed); free(crashed)) {
        claims->crashed = crashed->next;
        if (status == STORE_OK)
            report_crashed(claims, crashed);
    }
    free(claims->known);
    free(claims->functions);
}

int64_t async__claims_give_back(struct engine *engine)
{
    struct shared *shared = &engine->shared;
    int64_t now = time_now(), next = STORE_NEVER;
    struct run *late = NULL;
    engine_lock(engine);
    bool has_any = shared->queued || !engine->own.is_taking;
    for (struct run *run = TAILQ_LAST(&shared->runs, run_list); run && has_any;
         run = TAILQ_PREV(run, run_list, in_list)) {
        int64_t due = !engine->own.is_taking                  ? now
                      : run->is_extra && !run->waits_for_rate ? run->claimed_at + PATIENCE_AHEAD
                                                              : STORE_NEVER;
        if (run->phase == RUN_QUEUED && due <= now) {
            run->next_chosen = late;
            late = run;
            shared->quick_bodies = 0;
        } else if (run->phase == RUN_QUEUED) {
            next = least(next, due);
        }
    }
    engine_unlock(engine);
    for (; late; late = late->next_chosen)
        async_run_withdraw(&late->base);
    return next;
}
