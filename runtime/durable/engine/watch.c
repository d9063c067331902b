#include "engine/watch.h"

#include "codec/codec.h"
#include "engine/health.h"
#include "engine/run.h"

#include <stdlib.h>
#include <string.h>

enum {
    PART_SIZE = 256,
    /* How many times as long as a part took, it pauses before the next. */
    URGENT_PAUSE = 3,
    IDLE_PAUSE = 30
};

static struct watch *next_with_id(struct engine *engine, const char *id, const struct watch *after)
{
    struct id_entry *entry =
        async__id_table_find(&engine->own.watches, id, after ? &after->entry : NULL);
    return entry ? CONTAINER_OF(entry, struct watch, entry) : NULL;
}

void async__watch_add(struct engine *engine, struct watch *watch)
{
    watch->entry.id = watch->id;
    async__id_table_add(&engine->own.watches, &watch->entry);
    TAILQ_INSERT_TAIL(&engine->own.watch_queue, watch, in_queue);
    const struct run *run = async__run_find(engine, watch->id);
    if (run)
        async_remote_await_run(watch->remote, &run->base);
}

void async__watches_adopt(struct engine *engine)
{
    struct watch_list watches = TAILQ_HEAD_INITIALIZER(watches);
    engine_lock(engine);
    TAILQ_CONCAT(&watches, &engine->shared.new_watches, in_queue);
    engine_unlock(engine);
    for (struct watch *watch; (watch = TAILQ_FIRST(&watches));) {
        TAILQ_REMOVE(&watches, watch, in_queue);
        async__watch_add(engine, watch);
        engine->own.watches_are_stale = engine->own.sweep_is_urgent = true;
    }
}

void async__watches_await_run(struct engine *engine, const char *id, const struct async_run *run)
{
    for (struct watch *watch = NULL; (watch = next_with_id(engine, id, watch));)
        async_remote_await_run(watch->remote, run);
}

/* Returns its future, whose reference the caller must give up. */
static async_remote *end_watch(struct engine *engine, struct watch *watch)
{
    async_remote *remote = watch->remote;
    async__id_table_remove(&engine->own.watches, &watch->entry);
    TAILQ_REMOVE(&engine->own.watch_queue, watch, in_queue);
    free(watch);
    return remote;
}

static void succeed(async_remote *remote, struct stored_text json, size_t count)
{
    struct arena arena = {0};
    struct async_reason reason;
    void *result;
    int code = async__decode_result(async_remote_function(remote), json.bytes ? json.bytes : "",
                                    json.length, count, &arena, &result, &reason);
    if (code)
        async_remote_fail(remote, code, reason.text);
    else
        async_remote_succeed(remote, result, count);
    async__arena_free(&arena);
}

static void settle(struct engine *engine, struct watch *watch, const struct call_row *call)
{
    size_t count = watch->result_count;
    async_remote *remote = end_watch(engine, watch);
    if (!async_remote_is_wanted(remote))
        async_remote_release(remote);
    else if (call->state == CALL_SUCCEEDED)
        succeed(remote, call->result, count);
    else if (call->state == CALL_EXPIRED || call->state == CALL_UNKNOWN)
        async_remote_fail(remote, call->state == CALL_EXPIRED ? ASYNC_EEXPIRED : ASYNC_EUNKNOWN,
                          NULL);
    else if (call->code)
        async_remote_fail(remote, call->code, call->message);
    else
        async_remote_fail(remote, call->state == CALL_CANCELLED ? ASYNC_ECANCELLED : ASYNC_EFAILED,
                          call->message);
}

bool async__watches_settle(struct engine *engine, const struct call_row *call)
{
    bool was_wanted = false;
    for (struct watch *watch; (watch = next_with_id(engine, call->id, NULL));) {
        was_wanted |= async_remote_is_wanted(watch->remote);
        settle(engine, watch, call);
    }
    return was_wanted;
}

void async__watches_leave(struct engine *engine)
{
    for (struct watch *watch = TAILQ_FIRST(&engine->own.watch_queue), *next; watch; watch = next) {
        next = TAILQ_NEXT(watch, in_queue);
        if (!async__run_find(engine, watch->id))
            async_remote_fail(end_watch(engine, watch), ASYNC_ESHUTDOWN,
                              "this process is shutting down, and the call remains in the store");
    }
}

/* What a look-up has found. Futures settle afterwards, so that none does while the store is in use.
 */
struct part {
    struct watch *watches[PART_SIZE];
    const char *ids[PART_SIZE];
    struct call_row *ends[PART_SIZE]; /* each is one block, or NULL */
    size_t count;
};

/* With no memory, the next pass finds it again. */
static void copy_if_ended(void *context, size_t index, const struct call_row *call)
{
    struct part *part = context;
    size_t message_size = call->message ? strlen(call->message) + 1 : 0;
    struct call_row *copy = call_is_live(call->state)
                                ? NULL
                                : malloc(sizeof *copy + call->result.length + 1 + message_size);
    if (!copy)
        return;
    char *result = (char *)(copy + 1), *message = result + call->result.length + 1;
    memcpy(result, call->result.bytes ? call->result.bytes : "", call->result.length + 1);
    *copy = (struct call_row){
        .state = call->state,
        .result = {result, call->result.length},
        .code = call->code,
        .message = call->message ? memcpy(message, call->message, message_size) : NULL};
    free(part->ends[index]);
    part->ends[index] = copy;
}

static void choose_part(struct engine *engine, struct part *part)
{
    struct own *own = &engine->own;
    if (own->watches_to_sweep > own->watches.count)
        own->watches_to_sweep = own->watches.count;
    for (; own->watches_to_sweep && part->count < PART_SIZE; own->watches_to_sweep--) {
        struct watch *watch = TAILQ_FIRST(&own->watch_queue);
        TAILQ_REMOVE(&own->watch_queue, watch, in_queue);
        TAILQ_INSERT_TAIL(&own->watch_queue, watch, in_queue);
        if (!async_remote_is_wanted(watch->remote)) {
            async_remote_release(end_watch(engine, watch));
        } else if (!async__run_find(engine, watch->id)) {
            part->ids[part->count] = watch->id;
            part->watches[part->count++] = watch;
        }
    }
}

static void look_up(struct engine *engine, struct part *part)
{
    struct async_reason reason;
    struct store *store = engine->store;
    enum store_status status =
        store->kind->look_up(store, part->ids, part->count, false, copy_if_ended, part, &reason);
    if (!async__health_note(engine, USE_READ, status, &reason))
        engine->own.watches_are_stale = true;
    for (size_t i = 0; i < part->count; i++) {
        if (part->ends[i])
            settle(engine, part->watches[i], part->ends[i]);
        free(part->ends[i]);
    }
}

void async__watch_look_up(struct engine *engine, struct watch *watch)
{
    look_up(engine, &(struct part){.watches = {watch}, .ids = {watch->id}, .count = 1});
}

int64_t async__watches_sweep(struct engine *engine)
{
    struct own *own = &engine->own;
    if (!own->watches.count) {
        own->watches_to_sweep = 0;
        own->watches_are_stale = own->sweep_is_urgent = false;
    }
    if (!own->watches_to_sweep && !own->watches_are_stale)
        return STORE_NEVER;
    int64_t due =
        own->sweep_ended +
        own->sweep_took * (own->sweep_is_urgent || own->pass_is_urgent ? URGENT_PAUSE : IDLE_PAUSE);
    due = most(least(due, own->sweep_ended + SECOND), async__health_next_try(engine, false));
    int64_t began = time_now();
    if (began < due)
        return due;
    if (!own->watches_to_sweep) {
        own->watches_to_sweep = own->watches.count;
        own->pass_is_urgent = own->sweep_is_urgent;
        own->watches_are_stale = own->sweep_is_urgent = false;
    }
    struct part part = {0};
    choose_part(engine, &part);
    if (part.count)
        look_up(engine, &part);
    own->sweep_ended = time_now();
    own->sweep_took = own->sweep_ended - began;
    return own->sweep_ended;
}
