#include "engine/queries.h"

#include "codec/codec.h"
#include "engine/sweep.h"

#include <stdlib.h>
#include <string.h>

struct finding {
    struct find_query *query;
    size_t result_count;
    bool has_ended;
};

/* The length of a result that is an array comes from the arguments. */
static int read_result_count(const struct async_function *function, const struct call_row *call,
                             size_t *count, struct async_reason *reason)
{
    const struct async_schema *result = function->signature->result;
    if (!result || !result->count_in)
        return 0;
    struct arena arena = {0};
    void *frame;
    int code = async__decode_arguments(function, call->arguments.bytes ? call->arguments.bytes : "",
                                       call->arguments.length, &arena, &frame, reason);
    if (!code)
        *count = async__result_count(function, frame);
    async__arena_free(&arena);
    return code;
}

static void examine(void *context, size_t index, const struct call_row *call)
{
    (void)index;
    struct finding *finding = context;
    struct request *request = &finding->query->request;
    const struct async_function *function = async_remote_function(finding->query->remote);
    finding->has_ended = !call_is_live(call->state);
    if (call->state == CALL_EXPIRED)
        request->code = async__engine_fail(ASYNC_EEXPIRED, request->reason,
                                           "call %s is no longer in the store", call->id);
    else if (call->state == CALL_UNKNOWN)
        request->code = async__engine_fail(ASYNC_EUNKNOWN, request->reason,
                                           "call %s was never stored", call->id);
    else if (strcmp(call->function, function->name) != 0)
        request->code = async__engine_fail(ASYNC_EINVAL, request->reason,
                                           "call %s is not a call of %s", call->id, function->name);
    else
        request->code = read_result_count(function, call, &finding->result_count, request->reason);
}

enum store_status async__query_find(struct engine *engine, struct request *request,
                                    struct async_reason *failure)
{
    struct finding finding = {(struct find_query *)request, 1, false};
    async_remote *remote = finding.query->remote;
    const char *id = async_remote_id(remote);
    enum store_status status =
        engine->store->kind->look_up(engine->store, &id, 1, true, examine, &finding, failure);
    if (status != STORE_OK || request->code)
        return status;
    struct watch *watch = malloc(sizeof *watch);
    if (!watch) {
        request->code = async__engine_lack_memory(request->reason);
        return status;
    }
    *watch = (struct watch){.remote = remote, .result_count = finding.result_count};
    memcpy(watch->id, id, sizeof watch->id);
    async_remote_retain(remote);
    async__watch_add(engine, watch);
    if (finding.has_ended)
        async__sweep_one(engine, watch);
    return status;
}

static void note_state(void *context, size_t index, const struct call_row *call)
{
    (void)index;
    static const enum async_call_state ends[] = {[CALL_SUCCEEDED] = ASYNC_CALL_SUCCEEDED,
                                                 [CALL_CANCELLED] = ASYNC_CALL_CANCELLED,
                                                 [CALL_DEAD] = ASYNC_CALL_DEAD,
                                                 [CALL_EXPIRED] = ASYNC_CALL_EXPIRED,
                                                 [CALL_UNKNOWN] = ASYNC_CALL_UNKNOWN};
    *((struct state_query *)context)->state =
        call_is_live(call->state) ? ASYNC_CALL_PENDING : ends[call->state];
}

enum store_status async__query_state(struct engine *engine, struct request *request,
                                     struct async_reason *failure)
{
    struct state_query *query = (struct state_query *)request;
    return engine->store->kind->look_up(engine->store, &query->id, 1, false, note_state, query,
                                        failure);
}

static void add_count(void *context, const struct call_count *count)
{
    struct async_store_stats *stats = context;
    uint64_t *total = count->state == CALL_DELAYED    ? &stats->delayed
                      : count->state == CALL_RETRYING ? &stats->retrying
                      : count->state == CALL_RUNNING  ? &stats->running
                      : count->state == CALL_DEAD     ? &stats->dead
                                                      : &stats->waiting;
    *total += count->calls;
    stats->oldest.ns = most(stats->oldest.ns, async_micros(count->oldest).ns);
}

enum store_status async__query_count(struct engine *engine, struct request *request,
                                     struct async_reason *failure)
{
    struct async_store_stats *stats = ((struct count_query *)request)->stats;
    struct call_filter filter = {.executor = async_executor_name(engine->executor),
                                 .states = LIVE_STATES | 1U << CALL_DEAD};
    *stats = (struct async_store_stats){0};
    return engine->store->kind->count(engine->store, &filter, add_count, stats, failure);
}
