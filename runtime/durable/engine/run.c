#include "engine/run.h"

#include "codec/codec.h"
#include "engine/outcome.h"
#include "engine/solitude.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_COOLING (10 * MILLISECOND)
#define LONGEST_COOLING SECOND
#define QUICK_BODY MILLISECOND

static _Thread_local const struct run *current_run;

void async__runs_init(struct runs *runs)
{
    *runs = (struct runs){0};
    TAILQ_INIT(&runs->active);
    TAILQ_INIT(&runs->ended);
}

const struct run *async__current_run(void)
{
    return current_run;
}

void async__runs_forget(void)
{
    current_run = NULL;
}

static bool returns_future(const struct run *run)
{
    return run->base.function->result.carry == ASYNC_CARRY_FUTURE;
}

static void count(struct run *run, size_t change)
{
    struct runs *runs = run->engine->runs;
    if (run->phase == RUN_QUEUED)
        run->function->queued += change;
    if (run->phase == RUN_QUEUED && !run->waits_for_rate)
        runs->queued += change;
    if (run->phase == RUN_STARTED)
        runs->running += change;
    if (run->phase != RUN_ENDED) {
        run->function->unended += change;
        runs->unended += change;
    }
}

/*
 * Whether the run keeps a suspect from starting (see solitude.h). One whose body has returned a
 * future does not, because that future may be waiting for other durable calls.
 */
static bool could_crash(const struct run *run)
{
    return run->phase < (returns_future(run) ? RUN_RETURNED : RUN_ENDED);
}

/* Needs the lock. Returns false if the engine has ended the run already. */
static bool set_phase(struct run *run, enum run_phase phase)
{
    if (run->phase == RUN_ENDED)
        return false;
    bool could = could_crash(run);
    count(run, SIZE_MAX);
    run->phase = phase;
    count(run, 1);
    if (could && !could_crash(run))
        async__solitude_count(run->engine->solitude, -1);
    return true;
}

static void note_new_room(struct engine *engine)
{
    engine->runs->has_new_room = true;
    engine_wake(engine);
}

/* While it was queued, a shutdown may have begun, or another worker may have taken its call. */
static bool may_start(struct async_run *base)
{
    struct run *run = (struct run *)base;
    engine_lock(run->engine);
    bool has_lease = time_now() < run->lease_ends;
    bool is_wanted = run->phase == RUN_QUEUED && !run->is_recalled && !run->is_cancelled;
    engine_unlock(run->engine);
    if (!has_lease)
        async__runs_cool(run->engine, "their leases run out before they can start");
    return has_lease && is_wanted && async_provider_may_take(run->engine->executor);
}

static void on_started(struct async_run *base)
{
    struct run *run = (struct run *)base;
    run->outer = current_run;
    current_run = run;
    engine_lock(run->engine);
    set_phase(run, RUN_STARTED);
    run->started_at = time_now();
    if (run->waits_for_rate)
        note_new_room(run->engine);
    engine_unlock(run->engine);
}

/* The estimate rises faster than it falls, since claiming too many ahead is the worse mistake. */
static void note_body_time(struct runs *runs, int64_t time)
{
    runs->usual_body_time +=
        (time - runs->usual_body_time) / (time > runs->usual_body_time ? 2 : 4);
    runs->quick_bodies = runs->usual_body_time < QUICK_BODY ? runs->quick_bodies + 1 : 0;
}

static void on_returned(struct async_run *base)
{
    struct run *run = (struct run *)base;
    bool heard_stop = async_cancel_requested();
    current_run = run->outer;
    engine_lock(run->engine);
    run->heard_stop = heard_stop;
    set_phase(run, RUN_RETURNED);
    note_body_time(run->engine->runs, time_now() - run->started_at);
    if (returns_future(run))
        note_new_room(run->engine);
    engine_unlock(run->engine);
}

static void free_ending(const struct ending *ending)
{
    free((char *)ending->result);
    free((char *)ending->message);
}

void async__run_free(struct run *run)
{
    free_ending(&run->ending);
    free(run->arguments);
    free(run->key);
    free(run);
}

static void release(struct run *run)
{
    engine_lock(run->engine);
    bool is_last = --run->holders == 0;
    engine_unlock(run->engine);
    if (is_last)
        async__run_free(run);
}

/* Takes over the ending's text. */
static void end(struct run *run, struct ending ending)
{
    struct engine *engine = run->engine;
    struct runs *runs = engine->runs;
    engine_lock(engine);
    bool is_first = set_phase(run, RUN_ENDED);
    if (is_first) {
        bool starts_wait = TAILQ_EMPTY(&runs->ended);
        run->ending = ending;
        runs->has_new_room = true;
        TAILQ_REMOVE(&runs->active, run, in_list);
        TAILQ_INSERT_TAIL(&runs->ended, run, in_list);
        if (starts_wait)
            runs->first_ended_at = time_now();
        if (starts_wait || !runs->queued)
            engine_wake(engine);
    }
    engine_unlock(engine);
    if (!is_first)
        free_ending(&ending);
}

void async__runs_cool(struct engine *engine, const char *cause)
{
    struct runs *runs = engine->runs;
    engine_lock(engine);
    int64_t now = time_now();
    int64_t last = runs->cooling;
    if (now >= runs->cool_until) {
        bool persists = runs->cooling && now - runs->cool_until < LONGEST_COOLING;
        runs->cooling = persists ? least(2 * runs->cooling, LONGEST_COOLING) : FIRST_COOLING;
        runs->cool_until = now + runs->cooling;
    }
    bool is_news = runs->cooling == LONGEST_COOLING && last != LONGEST_COOLING;
    engine_unlock(engine);
    if (is_news)
        async__engine_say(engine, "cannot start calls, and will keep trying: %s", cause);
}

static void on_ended(struct async_run *base, const struct async_error *error, const void *result)
{
    struct run *run = (struct run *)base;
    struct engine *engine = run->engine;
    struct outcome outcome = {.executor = engine->executor,
                              .function = base->function,
                              .failures = run->failures,
                              .error = error,
                              .result = result,
                              .result_count = run->result_count,
                              .was_interrupted = !async_provider_may_take(engine->executor)};
    engine_lock(engine);
    bool is_abandoned = run->phase == RUN_ENDED;
    outcome.has_started = run->phase != RUN_QUEUED;
    if (!outcome.has_started) /* too many may have been claimed ahead */
        engine->runs->quick_bodies = 0;
    outcome.is_cancelled = run->is_cancelled;
    outcome.was_interrupted |= run->is_recalled;
    outcome.may_have_heard = run->heard_stop || (run->is_recalled && returns_future(run));
    engine_unlock(engine);
    if (error && async__outcome_is_shortage(&outcome))
        async__runs_cool(engine, async_strerror(error->code));
    if (!is_abandoned)
        end(run, async__outcome_ending(&outcome));
    release(run);
}

struct run *async__run_new(struct engine *engine, struct function *function,
                           const struct call_row *call)
{
    struct run *run = malloc(sizeof *run);
    if (!run)
        return NULL;
    *run = (struct run){.base = {.function = function->function,
                                 .attempt = call->failures + call->crashes + 1,
                                 .may_start = may_start,
                                 .started = on_started,
                                 .returned = on_returned,
                                 .ended = on_ended},
                        .engine = engine,
                        .function = function,
                        .key = call->key ? strdup(call->key) : NULL,
                        .failures = call->failures,
                        .crashes = call->crashes,
                        .holders = 1,
                        .entry.id = run->base.id,
                        .arguments = calloc(call->arguments.length + 1, 1),
                        .arguments_length = call->arguments.length};
    (void)snprintf(run->base.id, sizeof run->base.id, "%s", call->id);
    if (!run->arguments || (call->key && !run->key)) {
        async__run_free(run);
        return NULL;
    }
    if (call->arguments.bytes)
        memcpy(run->arguments, call->arguments.bytes, call->arguments.length);
    return run;
}

static void hand_to_runtime(struct run *run, void *frame)
{
    struct engine *engine = run->engine;
    run->result_count = async__result_count(run->base.function, frame);
    async_run_start(engine->executor, &run->base, frame);
    engine_lock(engine);
    run->future = run->base.future;
    engine_unlock(engine);
}

void async__run_start(struct run *run, int64_t lease_ends)
{
    struct engine *engine = run->engine;
    struct arena arena = {0};
    struct async_reason reason;
    void *frame;
    int code = async__decode_arguments(run->base.function, run->arguments, run->arguments_length,
                                       &arena, &frame, &reason);
    free(run->arguments);
    run->arguments = NULL;
    run->claimed_at = time_now();
    async__id_table_add(&engine->runs->table, &run->entry);
    async__solitude_count(engine->solitude, 1);

    engine_lock(engine);
    run->lease_ends = lease_ends;
    run->waits_for_rate = run->function->rate_room > 0;
    run->holders++;
    engine->runs->unrecorded++;
    count(run, 1);
    TAILQ_INSERT_TAIL(&engine->runs->active, run, in_list);
    engine_unlock(engine);

    if (code)
        on_ended(&run->base, &(struct async_error){.code = code, .message = reason.text}, NULL);
    else
        hand_to_runtime(run, frame);
    async__arena_free(&arena);
}

struct run *async__run_find(struct engine *engine, const char *id)
{
    struct id_entry *entry = async__id_table_find(&engine->runs->table, id, NULL);
    return entry ? CONTAINER_OF(entry, struct run, entry) : NULL;
}

bool async__run_has_ended(const struct run *run)
{
    engine_lock(run->engine);
    bool has_ended = run->phase == RUN_ENDED;
    engine_unlock(run->engine);
    return has_ended;
}

static void ask_to_stop(struct run *run, bool *cause)
{
    engine_lock(run->engine);
    bool is_news = !*cause && run->phase != RUN_ENDED;
    *cause = true;
    engine_unlock(run->engine);
    if (is_news)
        async_run_stop(&run->base);
}

void async__run_recall(struct run *run)
{
    ask_to_stop(run, &run->is_recalled);
}

void async__run_cancel(struct run *run)
{
    ask_to_stop(run, &run->is_cancelled);
}

void async__run_abandon(struct run *run)
{
    end(run, (struct ending){.state = CALL_READY});
}

void async__runs_take_ended(struct engine *engine, struct run_list *taken)
{
    TAILQ_INIT(taken);
    engine_lock(engine);
    TAILQ_CONCAT(taken, &engine->runs->ended, in_list);
    engine_unlock(engine);
}

void async__runs_put_back(struct engine *engine, struct run_list *taken)
{
    engine_lock(engine);
    TAILQ_CONCAT(&engine->runs->ended, taken, in_list);
    engine_unlock(engine);
}

void async__runs_note_planned(struct engine *engine)
{
    engine->runs->has_new_room = false;
}

void async__run_drop(struct run *run)
{
    async__id_table_remove(&run->engine->runs->table, &run->entry);
    async_future_release(run->base.future);
    engine_lock(run->engine);
    run->engine->runs->unrecorded--;
    engine_unlock(run->engine);
    release(run);
}
