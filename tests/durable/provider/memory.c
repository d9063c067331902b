#include "memory.h"

#include "memory_worker.h"

#include <stdlib.h>
#include <string.h>

static int refuse(int code, struct async_reason *reason, const char *text)
{
    (void)snprintf(reason->text, sizeof reason->text, "%s", text);
    return code;
}

static bool accepts(const char *address)
{
    return strncmp(address, "memory://", strlen("memory://")) == 0;
}

static void forget(void *state)
{
    struct memory_store *store = state;
    *store = (struct memory_store){.executor = store->executor, .end = &store->first};
    pthread_mutex_init(&store->lock, NULL);
    pthread_cond_init(&store->changed, NULL);
}

static void *create(async_executor *executor)
{
    struct memory_store *store = malloc(sizeof *store);
    if (store) {
        store->executor = executor;
        forget(store);
    }
    return store;
}

static struct memory_store *locked(void *state)
{
    struct memory_store *store = state;
    pthread_mutex_lock(&store->lock);
    return store;
}

static int unlocked(struct memory_store *store, int code)
{
    pthread_cond_signal(&store->changed);
    pthread_mutex_unlock(&store->lock);
    return code;
}

static int configure(void *state, const struct async_store_settings *settings,
                     struct async_reason *reason)
{
    for (size_t i = 0; i < settings->function_count; i++)
        if (settings->functions[i].is_unique || settings->functions[i].cron)
            return refuse(ASYNC_ESETTINGS, reason, "it has no `unique` or `cron`");
    struct memory_store *store = locked(state);
    store->workers = settings->workers;
    store->is_winding_down = false;
    return unlocked(store, memory_wake(store, reason));
}

static int check(void *state, struct async_reason *reason)
{
    struct memory_store *store = locked(state);
    return unlocked(store, memory_wake(store, reason));
}

static bool has_only_integers(const struct async_signature *signature)
{
    bool has = !signature->result || signature->result->sort == ASYNC_SORT_INTEGER;
    for (size_t i = 0; i < signature->arguments->count; i++)
        has &= signature->arguments->members[i].schema->sort == ASYNC_SORT_INTEGER;
    return has;
}

static int pack(void *state, struct async_outgoing *outgoing, const void *frame,
                struct async_reason *reason)
{
    struct async_function *function = outgoing->function;
    if (!has_only_integers(function->signature))
        return refuse(ASYNC_EINVAL, reason, "only integers can travel");
    struct kept_call *call = calloc(1, sizeof *call + function->frame_size);
    if (!call)
        return refuse(ASYNC_ENOMEM, reason, "out of memory");
    call->store = state;
    call->run.function = function;
    call->state = ASYNC_CALL_PENDING;
    memcpy(call->run.id, outgoing->id, ASYNC_ID_SIZE);
    if (frame)
        memcpy(call->frame, frame, function->frame_size);
    outgoing->packed = call;
    return 0;
}

static void follow(struct kept_call *call, async_remote *remote)
{
    async_remote_retain(remote);
    call->followers[call->follower_count++] = remote;
}

static void committed(void *state, struct async_outgoing *calls)
{
    (void)state;
    for (struct async_outgoing *outgoing = calls; outgoing; outgoing = outgoing->next) {
        struct kept_call *call = outgoing->packed;
        outgoing->packed = NULL;
        struct memory_store *store = locked(call->store);
        call->due = memory_due_after(outgoing->delay);
        if (outgoing->remote)
            follow(call, outgoing->remote);
        *store->end = call;
        store->end = &call->next;
        unlocked(store, 0);
    }
}

static int store_calls(void *state, struct async_outgoing *calls, struct async_reason *reason)
{
    int code = check(state, reason);
    if (!code)
        committed(state, calls);
    return code;
}

static int write_calls(void *state, struct async_outgoing *calls,
                       struct async_connection connection, struct async_reason *reason)
{
    (void)calls;
    return strcmp(connection.kind, "memory") == 0
               ? check(state, reason)
               : refuse(ASYNC_EINVAL, reason, "that is not a connection to memory");
}

static struct kept_call *call_with(const struct memory_store *store, const char *id)
{
    struct kept_call *call = store->first;
    while (call && strcmp(call->run.id, id) != 0)
        call = call->next;
    return call;
}

static int find(void *state, async_remote *remote, struct async_reason *reason)
{
    struct memory_store *store = locked(state);
    struct kept_call *call = call_with(store, async_remote_id(remote));
    int code = !call ? refuse(ASYNC_EUNKNOWN, reason, "there is no such call")
               : call->run.function != async_remote_function(remote)
                   ? refuse(ASYNC_EINVAL, reason, "it is a call of another function")
               : call->follower_count == MOST_FOLLOWERS
                   ? refuse(ASYNC_EREJECTED, reason, "it has too many futures")
                   : memory_wake(store, reason);
    if (call && !code)
        follow(call, remote);
    return unlocked(store, code);
}

static int state_of(void *state, const char *id, enum async_call_state *call_state,
                    struct async_reason *reason)
{
    (void)reason;
    struct memory_store *store = locked(state);
    const struct kept_call *call = call_with(store, id);
    *call_state = call ? call->state : ASYNC_CALL_UNKNOWN;
    return unlocked(store, 0);
}

static int count(void *state, struct async_store_stats *stats, struct async_reason *reason)
{
    (void)reason;
    struct memory_store *store = locked(state);
    int64_t now = memory_due_after(async_millis(0));
    for (const struct kept_call *call = store->first; call; call = call->next) {
        stats->dead += call->state == ASYNC_CALL_DEAD;
        if (call->is_running)
            stats->running++;
        else if (call->state == ASYNC_CALL_PENDING)
            ++*(call->due <= now    ? &stats->waiting
                : call->run.attempt ? &stats->retrying
                                    : &stats->delayed);
    }
    return unlocked(store, 0);
}

int (*_Atomic memory_before_cancel)(void);

static int cancel(void *state, const char *id, bool for_everyone, enum async_cancel_effect *effect,
                  struct async_reason *reason)
{
    (void)for_everyone;
    int (*before)(void) = memory_before_cancel;
    int code = before ? before() : 0;
    if (code)
        return refuse(code, reason, "it was told to fail");
    struct memory_store *store = locked(state);
    struct kept_call *call = call_with(store, id);
    *effect = ASYNC_CANCEL_TOO_LATE;
    if (!call || call->state != ASYNC_CALL_PENDING)
        return unlocked(store, 0);
    call->is_cancelled = true;
    if (!call->is_running || call->has_ended) {
        call->state = ASYNC_CALL_CANCELLED;
        call->code = ASYNC_ECANCELLED;
        call->message[0] = '\0';
        *effect = call->run.attempt ? ASYNC_CANCEL_DETACHED : ASYNC_CANCEL_PREVENTED;
        /* A provider may settle the futures before the canceller hears the answer. */
        while (call->follower_count) {
            async_remote *follower = call->followers[--call->follower_count];
            unlocked(store, 0);
            async_remote_fail(follower, ASYNC_ECANCELLED, NULL);
            locked(state);
        }
    }
    return unlocked(store, 0);
}

static void need(void *state, const char *id, bool has_place)
{
    struct memory_store *store = locked(state);
    struct kept_call *call = call_with(store, id);
    if (call)
        call->is_needed |= has_place;
    unlocked(store, 0);
}

static void wind_down(void *state)
{
    struct memory_store *store = locked(state);
    store->is_winding_down = true;
    unlocked(store, 0);
}

static void stop(void *state)
{
    struct memory_store *store = locked(state);
    store->is_stopping = store->has_thread;
    if (store->has_thread) {
        unlocked(store, 0);
        pthread_join(store->thread, NULL);
        locked(store);
        store->has_thread = store->is_stopping = false;
    }
    unlocked(store, 0);
}

const struct async_provider memory_provider = {.accepts = accepts,
                                               .create = create,
                                               .configure = configure,
                                               .check = check,
                                               .pack = pack,
                                               .store = store_calls,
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
