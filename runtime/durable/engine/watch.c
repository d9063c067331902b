#include "engine/watch.h"

#include "codec/codec.h"
#include "engine/run.h"

#include <stdlib.h>

void async__watches_init(struct watches *watches)
{
    *watches = (struct watches){0};
    TAILQ_INIT(&watches->arrivals);
    TAILQ_INIT(&watches->urgent);
    TAILQ_INIT(&watches->others);
}

static struct watch_list *queue_of(struct watches *watches, const struct watch *watch)
{
    return watch->is_urgent ? &watches->urgent : &watches->others;
}

static void move_to_end(struct watches *watches, struct watch *watch, bool is_urgent)
{
    TAILQ_REMOVE(queue_of(watches, watch), watch, in_queue);
    watch->is_urgent = is_urgent;
    TAILQ_INSERT_TAIL(queue_of(watches, watch), watch, in_queue);
}

static struct watch *next_with_id(struct engine *engine, const char *id, const struct watch *after)
{
    struct id_entry *entry =
        async__id_table_find(&engine->watches->table, id, after ? &after->entry : NULL);
    return entry ? CONTAINER_OF(entry, struct watch, entry) : NULL;
}

void async__watch_add(struct engine *engine, struct watch *watch)
{
    watch->entry.id = watch->id;
    async__id_table_add(&engine->watches->table, &watch->entry);
    TAILQ_INSERT_TAIL(queue_of(engine->watches, watch), watch, in_queue);
    const struct run *run = async__run_find(engine, watch->id);
    if (run)
        async_remote_await_run(watch->remote, &run->base);
}

/* Its call may end before the engine's thread has heard of it. */
void async__watch_hand_over(struct engine *engine, struct watch *watch)
{
    watch->is_urgent = true;
    TAILQ_INSERT_TAIL(&engine->watches->arrivals, watch, in_queue);
    engine_wake(engine);
}

void async__watches_adopt(struct engine *engine)
{
    struct watch_list watches = TAILQ_HEAD_INITIALIZER(watches);
    engine_lock(engine);
    TAILQ_CONCAT(&watches, &engine->watches->arrivals, in_queue);
    engine_unlock(engine);
    for (struct watch *watch; (watch = TAILQ_FIRST(&watches));) {
        TAILQ_REMOVE(&watches, watch, in_queue);
        async__watch_add(engine, watch);
    }
}

bool async__watches_exist(const struct engine *engine)
{
    return engine->watches->table.count > 0;
}

bool async__watches_have_arrived(const struct engine *engine)
{
    return !TAILQ_EMPTY(&engine->watches->arrivals);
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
    async__id_table_remove(&engine->watches->table, &watch->entry);
    TAILQ_REMOVE(queue_of(engine->watches, watch), watch, in_queue);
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

void async__watch_settle(struct engine *engine, struct watch *watch, const struct call_row *call)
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
        async__watch_settle(engine, watch, call);
    }
    return was_wanted;
}

bool async__watches_recheck(struct engine *engine, const char *id)
{
    bool is_wanted = false;
    for (struct watch *watch = NULL; (watch = next_with_id(engine, id, watch));) {
        is_wanted |= async_remote_is_wanted(watch->remote);
        move_to_end(engine->watches, watch, true);
    }
    return is_wanted;
}

bool async__watch_visit(struct engine *engine, struct watch *watch)
{
    if (!async_remote_is_wanted(watch->remote)) {
        async_remote_release(end_watch(engine, watch));
        return false;
    }
    move_to_end(engine->watches, watch, false);
    return !async__run_find(engine, watch->id);
}

static void leave(struct engine *engine, const struct watch_list *queue)
{
    for (struct watch *watch = TAILQ_FIRST(queue), *next; watch; watch = next) {
        next = TAILQ_NEXT(watch, in_queue);
        if (!async__run_find(engine, watch->id))
            async_remote_fail(end_watch(engine, watch), ASYNC_ESHUTDOWN,
                              "this process is shutting down, and the call remains in the store");
    }
}

void async__watches_leave(struct engine *engine)
{
    leave(engine, &engine->watches->urgent);
    leave(engine, &engine->watches->others);
}
