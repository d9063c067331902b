#include "engine/run.h"

#include "codec/codec.h"
#include "engine/solitude.h"

#include <stdlib.h>
#include <string.h>

#define COOLING_TIME SECOND
#define QUICK_BODY MILLISECOND
enum {
    LONGEST_MESSAGE = 4096
};

static _Thread_local const struct run *current_run;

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
    struct shared *shared = &run->engine->shared;
    if (run->phase == RUN_QUEUED)
        run->function->queued += change;
    if (run->phase == RUN_QUEUED && !run->waits_for_rate)
        shared->queued += change;
    if (run->phase == RUN_STARTED)
        shared->running += change;
    if (run->phase != RUN_ENDED) {
        run->function->unended += change;
        shared->unended += change;
    }
}

/* The future that a body has returned may need other durable calls, so it must not keep them out.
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
        async__solitude_count(-1);
    return true;
}

static void note_new_room(struct engine *engine)
{
    engine->shared.has_new_room = true;
    async__engine_wake(engine);
}

static void on_started(struct async_run *base)
{
    struct run *run = (struct run *)base;
    current_run = run;
    engine_lock(run->engine);
    set_phase(run, RUN_STARTED);
    run->started_at = time_now();
    if (run->waits_for_rate)
        note_new_room(run->engine);
    engine_unlock(run->engine);
}

/* The estimate rises quickly and falls slowly, since claiming too many ahead is the worse mistake.
 */
static void note_body_time(struct shared *shared, int64_t time)
{
    shared->usual_body_time +=
        (time - shared->usual_body_time) / (time > shared->usual_body_time ? 2 : 4);
    shared->quick_bodies = shared->usual_body_time < QUICK_BODY ? shared->quick_bodies + 1 : 0;
}

static void on_returned(struct async_run *base)
{
    struct run *run = (struct run *)base;
    bool heard_stop = async_cancel_requested();
    current_run = NULL;
    engine_lock(run->engine);
    run->heard_stop = heard_stop;
    set_phase(run, RUN_RETURNED);
    note_body_time(&run->engine->shared, time_now() - run->started_at);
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
    struct shared *shared = &engine->shared;
    engine_lock(engine);
    bool is_first = set_phase(run, RUN_ENDED);
    if (is_first) {
        bool starts_wait = TAILQ_EMPTY(&shared->ended);
        run->ending = ending;
        TAILQ_REMOVE(&shared->runs, run, in_list);
        TAILQ_INSERT_TAIL(&shared->ended, run, in_list);
        if (starts_wait)
            shared->first_ended_at = time_now();
        if (starts_wait || !shared->queued)
            async__engine_wake(engine);
    }
    engine_unlock(engine);
    if (!is_first)
        free_ending(&ending);
}

static struct ending failed(enum call_state state, int code, const char *message)
{
    return (struct ending){
        .state = state, .code = code, .message = async__storable_text(message, LONGEST_MESSAGE)};
}

static struct ending retried_or_dead(const struct run *run, int code, const char *message)
{
    async_duration delay;
    if (!async_provider_retry(run->base.function, run->engine->executor, run->failures + 1, code,
                              &delay))
        return failed(CALL_DEAD, code, message);
    struct ending ending = failed(CALL_RETRYING, code, message);
    ending.delay = micros_of(delay);
    return ending;
}

static struct ending succeeded(const struct run *run, const void *result)
{
    char *json;
    struct async_reason reason;
    int code = async__encode_result(run->base.function, result, run->result_count, &json, &reason);
    return !code                  ? (struct ending){.state = CALL_SUCCEEDED, .result = json}
           : code == ASYNC_ENOMEM ? retried_or_dead(run, code, reason.text)
                                  : failed(CALL_DEAD, code, reason.text);
}

/* The fault is this process's, so the call goes back, and the engine takes no other for a while. */
static struct ending given_back_for_now(struct engine *engine)
{
    engine_lock(engine);
    engine->shared.cool_until = time_now() + COOLING_TIME;
    engine_unlock(engine);
    return (struct ending){.state = CALL_READY};
}

static struct ending ending_of(struct run *run, const struct async_error *error, const void *result)
{
    struct engine *engine = run->engine;
    bool is_shutting_down = !async_provider_may_take(engine->executor);
    engine_lock(engine);
    bool has_started = run->phase != RUN_QUEUED, is_cancelled = run->is_cancelled;
    bool was_interrupted = !is_cancelled && (run->is_recalled || is_shutting_down);
    bool may_have_heard = run->heard_stop || (run->is_recalled && returns_future(run));
    engine_unlock(engine);

    int code = error ? error->code : 0;
    bool says_it_stopped = code == ASYNC_ECANCELLED || code == ASYNC_ESHUTDOWN;
    if (says_it_stopped && (!has_started || was_interrupted))
        return (struct ending){.state = CALL_READY};
    /* A body that was asked to stop may have returned with its work half done, and without failing.
     */
    if (was_interrupted && may_have_heard && code != ASYNC_ETIMEOUT)
        return (struct ending){.state = CALL_READY};
    if (code == ASYNC_ENOTHREAD && !has_started)
        return given_back_for_now(engine);
    if (!error)
        return succeeded(run, result);
    return is_cancelled ? failed(CALL_CANCELLED, code, error->message)
                        : retried_or_dead(run, code, error->message);
}

static void on_ended(struct async_run *base, const struct async_error *error, const void *result)
{
    struct run *run = (struct run *)base;
    end(run, ending_of(run, error, result));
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
                                 .started = on_started,
                                 .returned = on_returned,
                                 .ended = on_ended},
                        .engine = engine,
                        .function = function,
                        .key = call->key ? strdup(call->key) : NULL,
                        .failures = call->failures,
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
    async__id_table_add(&engine->own.runs, &run->entry);
    async__solitude_count(1);

    engine_lock(engine);
    run->lease_ends = lease_ends;
    run->waits_for_rate = run->function->rate_room > 0;
    run->holders += !code;
    engine->shared.held_runs++;
    count(run, 1);
    TAILQ_INSERT_TAIL(&engine->shared.runs, run, in_list);
    engine_unlock(engine);

    if (code)
        end(run, code == ASYNC_ENOMEM ? given_back_for_now(engine)
                                      : failed(CALL_DEAD, code, reason.text));
    else
        hand_to_runtime(run, frame);
    async__arena_free(&arena);
}

struct run *async__run_find(struct engine *engine, const char *id)
{
    struct id_entry *entry = async__id_table_find(&engine->own.runs, id, NULL);
    return entry ? CONTAINER_OF(entry, struct run, entry) : NULL;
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

void async__run_drop(struct run *run)
{
    async__id_table_remove(&run->engine->own.runs, &run->entry);
    async_future_release(run->base.future);
    engine_lock(run->engine);
    run->engine->shared.held_runs--;
    engine_unlock(run->engine);
    release(run);
}
