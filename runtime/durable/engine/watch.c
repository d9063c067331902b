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

bool async__watches_recheck(struct engine *engine, const char *id)
{
    bool is_wanted = false;
    for (struct watch *watch = NULL; (watch = next_with_id(engine, id, watch));) {
        is_wanted |= async_remote_is_wanted(watch->remote);
        move_to_end(engine->watches, watch, true);
    }
    return is_wanted;
}

void async__watches_ask_for_pass(struct engine *engine, enum pass pass)
{
    if (pass > engine->watches->next_pass)
        engine->watches->next_pass = pass;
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

/* What a look-up has found. Its futures settle afterwards, when the store is no longer in use. */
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

/* A call that is running here needs no look-up, since the engine learns how it ends. */
static void choose(struct engine *engine, struct part *part, struct watch *watch)
{
    move_to_end(engine->watches, watch, false);
    if (!async_remote_is_wanted(watch->remote)) {
        async_remote_release(end_watch(engine, watch));
    } else if (!async__run_find(engine, watch->id)) {
        part->ids[part->count] = watch->id;
        part->watches[part->count++] = watch;
    }
}

/*
 * The urgent watches may take only half of a part while there is a pass. They are chosen last,
 * since they join the end of the other queue, where the pass must not meet them again.
 */
static void choose_part(struct engine *engine, struct part *part)
{
    struct watches *watches = engine->watches;
    size_t share = TAILQ_EMPTY(&watches->urgent) ? PART_SIZE : PART_SIZE / 2;
    const struct watch *last = TAILQ_LAST(&watches->others, watch_list);
    for (; last && watches->left_in_pass && share; watches->left_in_pass--, share--) {
        struct watch *watch = TAILQ_FIRST(&watches->others);
        last = watch == last ? NULL : last;
        choose(engine, part, watch);
    }
    watches->left_in_pass = last ? watches->left_in_pass : 0;
    for (size_t i = part->count; i < PART_SIZE && !TAILQ_EMPTY(&watches->urgent); i++)
        choose(engine, part, TAILQ_FIRST(&watches->urgent));
}

static void look_up(struct engine *engine, struct part *part)
{
    bool succeeded = async__health_look_up(engine, part->ids, part->count, copy_if_ended, part);
    for (size_t i = 0; i < part->count; i++) {
        if (part->ends[i])
            settle(engine, part->watches[i], part->ends[i]);
        free(part->ends[i]);
    }
    if (!succeeded)
        async__watches_ask_for_pass(engine, PASS_URGENT);
}

void async__watch_look_up(struct engine *engine, struct watch *watch)
{
    look_up(engine, &(struct part){.watches = {watch}, .ids = {watch->id}, .count = 1});
}

static int64_t when_due(const struct engine *engine)
{
    const struct watches *watches = engine->watches;
    bool is_urgent = !TAILQ_EMPTY(&watches->urgent) || watches->pass == PASS_URGENT ||
                     watches->next_pass == PASS_URGENT;
    if (!is_urgent && !watches->pass && !watches->next_pass)
        return STORE_NEVER;
    int64_t pause = least(watches->part_took * (is_urgent ? URGENT_PAUSE : IDLE_PAUSE), SECOND);
    return most(watches->part_ended + pause, async__health_next_try(engine, ACCESS_READ, false));
}

int64_t async__watches_sweep(struct engine *engine)
{
    struct watches *watches = engine->watches;
    if (!watches->table.count)
        watches->pass = watches->next_pass = PASS_NONE;
    int64_t began = time_now(), due = when_due(engine);
    if (began < due)
        return due;
    if (!watches->pass) {
        watches->pass = watches->next_pass;
        watches->next_pass = PASS_NONE;
        watches->left_in_pass = watches->pass ? watches->table.count : 0;
    }
    struct part part = {0};
    choose_part(engine, &part);
    if (!watches->left_in_pass)
        watches->pass = PASS_NONE;
    if (part.count)
        look_up(engine, &part);
    watches->part_ended = time_now();
    watches->part_took = watches->part_ended - began;
    return watches->part_ended;
}
