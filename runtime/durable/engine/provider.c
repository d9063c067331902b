/* The provider's functions, as the program's threads call them, and the library's public ones. */
#include "engine/configure.h"
#include "engine/life.h"
#include "engine/need.h"
#include "engine/packed.h"
#include "engine/queries.h"
#include "engine/thread.h"
#include "engine/token.h"
#include "engine/turn.h"

#include <stdlib.h>
#include <string.h>

static int ask(struct engine *engine, struct request *request)
{
    if (async__is_engine_thread())
        return async__engine_fail(ASYNC_EDEADLOCK, request->reason,
                                  "the store's own thread cannot wait for the store");
    engine_lock(engine);
    int code = async__engine_thread_ensure(engine, request->reason);
    if (!code)
        code = async__request_await(engine, request);
    engine_unlock(engine);
    return code;
}

static void *create(async_executor *executor)
{
    return async__engine_new(executor);
}

static int configure(void *engine, const struct async_store_settings *settings,
                     struct async_reason *reason)
{
    return async__engine_configure(engine, settings, reason);
}

static int check(void *engine, struct async_reason *reason)
{
    struct request request = {.tries_once = true, .reason = reason};
    int code = ask(engine, &request);
    return request.status == STORE_OK || request.status == STORE_UNUSABLE ? code : 0;
}

static int pack(void *engine, struct async_outgoing *call, const void *frame,
                struct async_reason *reason)
{
    return async__pack(engine, call, frame, reason);
}

/* Leaves a watch with its own engine for each future that has none yet. */
static void follow(struct async_outgoing *calls)
{
    for (struct async_outgoing *call = calls; call; call = call->next) {
        if (!call->remote || !call->packed)
            continue;
        struct watch *watch;
        struct engine *engine = async__packed_into_watch(call, &watch);
        struct async_reason reason;
        engine_lock(engine);
        int code = async__engine_thread_ensure(engine, &reason);
        if (!code)
            async__watch_hand_over(engine, watch);
        engine_unlock(engine);
        if (code) {
            async_remote_fail(
                watch->remote, code,
                "the call is stored, but this process cannot start a thread to follow it");
            free(watch);
        }
    }
}

static int store(void *engine, struct async_outgoing *calls, struct async_reason *reason)
{
    int code = ask(engine, &(struct request){.calls = calls, .reason = reason});
    if (!code)
        follow(calls);
    return code;
}

static const struct store *count_writer(struct engine *engine, size_t change)
{
    engine_lock(engine);
    engine->writers += change;
    const struct store *store = engine->store;
    engine_unlock(engine);
    return store;
}

static int write_calls(void *engine, struct async_outgoing *calls,
                       struct async_connection connection, struct async_reason *reason)
{
    const struct store *store = count_writer(engine, 1);
    struct async_reason cause;
    int code = 0;
    if (!connection.handle || strcmp(connection.kind, store->kind->name) != 0)
        code = async__engine_fail(ASYNC_EINVAL, reason, "%s needs a %s connection", store->name,
                                  store->kind->name);
    else if (store->kind->write(store, connection.handle, async__packed_chain(calls, NULL),
                                &cause) != STORE_OK)
        code = async__engine_fail(ASYNC_ESTORE, reason, "%s: %s", store->name, cause.text);
    else
        async__packed_update_ids(calls);
    count_writer(engine, SIZE_MAX);
    return code;
}

/* If no thread can be started to tell them, the workers find the calls at their next poll. */
static void announce(struct engine *engine)
{
    struct async_reason reason;
    engine_lock(engine);
    async__turn_announce(engine);
    async__engine_thread_ensure(engine, &reason);
    engine_unlock(engine);
}

static void committed(void *state, struct async_outgoing *calls)
{
    (void)state;
    const struct engine *told = NULL;
    for (const struct async_outgoing *call = calls; call; call = call->next) {
        struct engine *engine = ((struct packed *)call->packed)->engine;
        if (engine != told)
            announce(engine);
        told = engine;
    }
    follow(calls);
}

static int find(void *engine, async_remote *remote, struct async_reason *reason)
{
    if (!async__is_call_id(async_remote_id(remote)))
        return async__engine_fail(ASYNC_EUNKNOWN, reason,
                                  "the id of a call has only the digits 0 to 9 and a to f");
    struct find_query query = {{.query = async__query_find, .reason = reason}, remote};
    return ask(engine, &query.request);
}

static int state_of(void *engine, const char *id, enum async_call_state *state,
                    struct async_reason *reason)
{
    struct state_query query = {{.query = async__query_state, .reason = reason}, id, state};
    *state = ASYNC_CALL_UNKNOWN;
    return async__is_call_id(id) ? ask(engine, &query.request) : 0;
}

/* Metrics must not wait for a store that is away. */
static int count(void *engine, struct async_store_stats *stats, struct async_reason *reason)
{
    struct count_query query = {{.query = async__query_count, .tries_once = true, .reason = reason},
                                stats};
    return ask(engine, &query.request);
}

static int cancel(void *engine, const char *id, bool for_everyone, enum async_cancel_effect *effect,
                  struct async_reason *reason)
{
    static const enum async_cancel_effect effects[] = {
        [CANCEL_FOUND_NO_LIVE_CALL] = ASYNC_CANCEL_TOO_LATE,
        [CANCEL_LEFT_TO_OTHERS] = ASYNC_CANCEL_DETACHED,
        [CANCEL_ASKED_TO_STOP] = ASYNC_CANCEL_TOO_LATE,
        [CANCEL_BETWEEN_ATTEMPTS] = ASYNC_CANCEL_DETACHED,
        [CANCEL_BEFORE_START] = ASYNC_CANCEL_PREVENTED};
    struct token *token = for_everyone ? NULL : async__token_take(engine, id);
    if (!for_everyone && !token)
        return async__engine_lack_memory(reason);
    struct cancellation cancellation = {
        .id = id, .for_everyone = for_everyone, .token = token ? token->text : NULL};
    int code = ask(engine, &(struct request){.cancellation = &cancellation, .reason = reason});
    if (token)
        async__token_return(engine, token, code);
    *effect = effects[cancellation.effect];
    return code;
}

static void need(void *engine, const char *id, bool has_place)
{
    async__needs_add(engine, id, has_place);
}

static void wind_down(void *state)
{
    struct engine *engine = state;
    engine_lock(engine);
    engine->orders.is_taking = false;
    engine->orders.is_winding_down = true;
    engine_wake(engine);
    engine_unlock(engine);
}

static void stop(void *engine)
{
    async__engine_thread_stop(engine);
}

static void forget(void *engine)
{
    async__engines_forget_process();
    async__engine_forget(engine, false);
}

const struct async_provider async_durable_executors_need_libasyncgen_durable = {
    .accepts = async__store_accepts,
    .create = create,
    .configure = configure,
    .check = check,
    .pack = pack,
    .store = store,
    .write = write_calls,
    .committed = committed,
    .find = find,
    .state_of = state_of,
    .count = count,
    .cancel = cancel,
    .need = need,
    .wind_down = wind_down,
    .stop = stop,
    .forget = forget};

int async_batch_write_sqlite(async_batch *batch, struct sqlite3 *connection)
{
    return async_batch_write(batch, (struct async_connection){"sqlite", connection});
}

int async_batch_write_postgresql(async_batch *batch, struct pg_conn *connection)
{
    return async_batch_write(batch, (struct async_connection){"postgresql", connection});
}
