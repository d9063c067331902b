#include "engine/packed.h"

#include "codec/codec.h"
#include "engine/run.h"

#include <stdlib.h>
#include <string.h>

static bool is_unique(struct engine *engine, const struct async_function *function)
{
    engine_lock(engine);
    const struct function *known = async__engine_function(engine, function);
    bool is_unique = known && known->is_unique;
    engine_unlock(engine);
    return is_unique;
}

/* A body that makes a call with its own key must not then wait for it, or return its future. */
static void note_own_key(const struct engine *engine, async_remote *remote, const char *key)
{
    const struct run *run = async__current_run();
    if (run && run->engine == engine && run->key && strcmp(run->key, key) == 0)
        async_remote_await_run(remote, &run->base);
}

int async__pack(struct engine *engine, struct async_outgoing *call, const void *frame,
                struct async_reason *reason)
{
    const struct async_function *function = call->function;
    char *arguments, key[CODEC_KEY_SIZE] = "";
    int code = async__encode_arguments(function, frame, &arguments, reason);
    if (code)
        return code;
    bool has_key = async__stored_key(function, frame, key);
    size_t arguments_size = strlen(arguments) + 1, key_size = strlen(key) + 1;
    struct packed *packed = malloc(sizeof *packed + arguments_size + key_size);
    if (packed) {
        *packed = (struct packed){.watch.result_count = async__result_count(function, frame),
                                  .engine = engine,
                                  .call = {.id = call->id,
                                           .executor = async_executor_name(engine->executor),
                                           .function = function->name,
                                           .arguments = packed->text,
                                           .key = has_key ? packed->text + arguments_size : NULL,
                                           .priority = async__stored_priority(function, frame),
                                           .delay = micros_of(call->delay),
                                           .is_unique = is_unique(engine, function)}};
        memcpy(packed->text, arguments, arguments_size);
        memcpy(packed->text + arguments_size, key, key_size);
    }
    free(arguments);
    if (!packed)
        return async__engine_lack_memory(reason);
    if (has_key && call->remote)
        note_own_key(engine, call->remote, key);
    call->packed = packed;
    return 0;
}

struct new_call *async__packed_chain(struct async_outgoing *calls, struct new_call *rest)
{
    for (struct async_outgoing *call = calls; call; call = call->next)
        ((struct packed *)call->packed)->call.next =
            call->next ? &((struct packed *)call->next->packed)->call : rest;
    return calls ? &((struct packed *)calls->packed)->call : rest;
}

void async__packed_update_ids(struct async_outgoing *calls)
{
    for (struct async_outgoing *call = calls; call; call = call->next) {
        const char *joined = ((struct packed *)call->packed)->call.joined;
        if (joined[0])
            memcpy(call->id, joined, sizeof call->id);
    }
}

struct engine *async__packed_into_watch(struct async_outgoing *call, struct watch **watch)
{
    struct engine *engine = ((struct packed *)call->packed)->engine;
    struct watch *smaller = realloc(call->packed, sizeof *smaller);
    *watch = smaller ? smaller : call->packed;
    call->packed = NULL;
    async_remote_retain(call->remote);
    (*watch)->remote = call->remote;
    memcpy((*watch)->id, call->id, sizeof call->id);
    return engine;
}
