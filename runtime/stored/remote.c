#include "stored/remote.h"

#include "os/park.h"
#include "policy/deadlock.h"
#include "time/relay.h"
#include "wait/block.h"

/* The frame of a result that points to elements. */
struct counted_result {
    const void *elements;
    size_t count;
};

static bool count_of_result(const void *frame, size_t *count)
{
    *count = ((const struct counted_result *)frame)->count;
    return true;
}

void async__remote_describe(struct stored_function *stored)
{
    const struct async_schema *schema = stored->function->signature->result;
    struct async_slot result = stored->function->result;
    result.size = schema ? schema->size : 0;
    if (result.carry == ASYNC_CARRY_FUTURE)
        result.carry = ASYNC_CARRY_VALUE;
    else if (result.carry == ASYNC_CARRY_OWN && !result.clone) /* a string to be freed */
        result.carry = ASYNC_CARRY_STRING;
    bool is_counted = result.carry == ASYNC_CARRY_ARRAY;
    result.count = is_counted ? count_of_result : NULL;
    stored->outcome = (struct async_function){
        .name = stored->function->name,
        .frame_size = is_counted ? sizeof(struct counted_result) : result.size,
        .frame_align = schema ? schema->align : 1,
        .result = result,
        .bound.carries = CARRIES_KNOWN | CARRIES_REMOTE};
}

static void destroy(struct node *node)
{
    async_future *run = ((async_remote *)node)->run;
    if (run)
        future_drop_reference(run);
}

static bool change_phase(async_remote *remote, uint32_t from, uint32_t to)
{
    return atomic_compare_exchange_strong(&remote->phase, &from, to);
}

/* Takes the call out of REMOTE_CANCELLING. */
static enum async_cancel_effect send_cancel(async_remote *remote)
{
    UNCANCELLABLE;
    async_future *future = &remote->node.future;
    const struct attachment *attachment = remote->attachment;
    enum async_cancel_effect effect;
    struct async_reason reason;
    prepare_to_wait();
    int code = attachment->provider->cancel(attachment->state, remote->id, remote->was_found,
                                            &effect, &reason);
    if (!code && effect == ASYNC_CANCEL_DETACHED)
        atomic_fetch_or(&future->state, STARTED);
    atomic_store(&remote->phase, code                               ? REMOTE_STORED
                                 : effect == ASYNC_CANCEL_PREVENTED ? REMOTE_PREVENTED
                                                                    : REMOTE_CANCELLED);
    async__unpark(&remote->phase);
    if (!code)
        return effect;
    async__failure_release(async__failure(code, future->function->name, "cannot cancel call %s: %s",
                                          remote->id, reason.text));
    return ASYNC_CANCEL_TOO_LATE;
}

static bool was_refused(async_future *future)
{
    return (atomic_load(&future->state) & (CLAIMED | STARTED)) == CLAIMED;
}

/*
 * A cancel may come while the call is on its way to the store. This function marks the future and
 * then reads the phase, and the sender changes the phase and then reads the mark. So at least one
 * of the two sends the cancel to the store.
 *
 * A stage that could not be relayed does not wait for an earlier cancel, which may need its thread.
 */
static enum async_cancel_effect cancel(async_remote *remote, bool may_send)
{
    async_future *future = &remote->node.future;
    if (future_inherited(future))
        return ASYNC_CANCEL_TOO_LATE; /* the call is the parent's, and goes on */
    if (may_send)
        atomic_fetch_or(&future->state, CANCEL_REQUESTED);
    for (;;) {
        uint32_t phase = atomic_load(&remote->phase);
        if (phase == REMOTE_WITHDRAWN || phase == REMOTE_PREVENTED ||
            (phase < REMOTE_STORED && was_refused(future)))
            return ASYNC_CANCEL_PREVENTED;
        if (phase == REMOTE_CANCELLING && !async__self.relaying) {
            prepare_to_wait();
            async__park(&remote->phase, phase, NEVER);
        } else if (!may_send || (phase != REMOTE_COLLECTED && phase != REMOTE_STORED)) {
            return ASYNC_CANCEL_TOO_LATE;
        } else if (change_phase(remote, REMOTE_STORED, REMOTE_CANCELLING)) {
            return send_cancel(remote);
        } else {
            change_phase(remote, REMOTE_COLLECTED, REMOTE_WITHDRAWN);
        }
    }
}

static void need(async_remote *remote, bool has_place)
{
    atomic_store(&remote->is_needed, true);
    if (atomic_load(&remote->phase) >= REMOTE_STORED)
        remote->attachment->provider->need(remote->attachment->state, remote->id, has_place);
}

async_remote *async__remote_new(struct async_function *function,
                                const struct attachment *attachment)
{
    static const struct remote_kind kind = {{.destroy = destroy, .needs = NEEDS_ALL}, cancel, need};
    struct async_function *described = &stored_function_of(function)->outcome;
    struct shape shape = {sizeof(async_remote), described->frame_size, described->frame_align, 0,
                          described->result.type};
    async_future *future = future_new(described, shape, WAITING | HAS_LINKS | REFERENCE, IS_NODE);
    if (!future)
        return NULL;
    async_remote *remote = (async_remote *)future;
    memset((char *)remote + sizeof *future, 0, sizeof *remote - sizeof *future);
    remote->node.kind = &kind.node;
    remote->function = function;
    remote->executor = attachment->executor;
    remote->attachment = attachment;
    atomic_init(&remote->phase, REMOTE_SENDING);
    return remote;
}

void async__remote_note_stored(async_remote *remote)
{
    atomic_store(&remote->gate, NULL);
    atomic_store(&remote->phase, REMOTE_STORED);
    if (atomic_load(&remote->node.future.state) & CANCEL_REQUESTED)
        async_future_cancel(&remote->node.future);
}

void async__remote_refuse(async_remote *remote, struct failure *failure)
{
    async_future *future = &remote->node.future;
    failure_note_origin(failure, remote->origin);
    if (future_claim(future, failure->error.code == ASYNC_EINDOUBT ? STARTED : 0)) {
        async__settle(future, outcome_failed(failure));
    } else {
        failure_discard(failure);
        future_drop_reference(future);
    }
}

const char *async_remote_id(const async_remote *remote)
{
    return remote->id;
}

struct async_function *async_remote_function(const async_remote *remote)
{
    return remote->function;
}

void async_remote_retain(async_remote *remote)
{
    future_retain(&remote->node.future);
}

bool async_remote_is_wanted(async_remote *remote)
{
    uint64_t state = atomic_load(&remote->node.future.state);
    return !(state & CLAIMED) && state >= 2 * REFERENCE;
}

/* The run may be, or be waiting for, a call whose returned future needs the stored call. */
static void check_for_cycle(void *run)
{
    async__check_returned_future(run);
    future_drop_reference(run);
}

void async_remote_await_run(async_remote *remote, const struct async_run *run)
{
    if (!run->future || !async__future_pin(&remote->node.future))
        return;
    async_future *earlier = remote->run;
    remote->run = future_retain(run->future);
    future_unpin(&remote->node.future);
    if (earlier)
        future_drop_reference(earlier);
    if (earlier != run->future && atomic_load(&run->future->state) & (ADOPTING | WAITING))
        async__relay(RELAY_STAGES, check_for_cycle, future_retain(run->future));
    if (atomic_exchange(&remote->is_needed, false))
        async__prompt_waiters(remote->executor);
}

struct settlement {
    async_future *future;
    outcome result;
};

static void settle(void *subject)
{
    const struct settlement *settlement = subject;
    async__settle(settlement->future, settlement->result);
}

/* STARTED keeps a later cancel from saying that the body will never start. */
static bool claim(async_future *future)
{
    if (future_claim(future, STARTED))
        return true;
    future_drop_reference(future);
    return false;
}

/* Neither the stages nor the uncaught-error handler may hold up the provider's thread. */
static void settle_apart(async_future *future, struct failure *failure)
{
    failure_note_origin(failure, origin_of(future));
    bool may_be_reported = failure && !LOAD_RELAXED(&failure->read);
    if (may_be_reported)
        async__failure_retain(failure);
    async__relay_links_of(settle, &(struct settlement){future, outcome_failed(failure)});
    if (may_be_reported)
        async__relay_failure(failure);
}

void async_remote_succeed(async_remote *remote, const void *result, size_t count)
{
    async_future *future = &remote->node.future;
    if (!claim(future))
        return;
    const struct async_slot *slot = &future->function->result;
    void *frame = future_frame(future);
    if (slot->size)
        memcpy(frame, result, slot->size);
    if (slot->count)
        ((struct counted_result *)frame)->count = count;
    settle_apart(future,
                 result_is_copied(slot) ? async__result_copy(future->function, frame) : NULL);
}

void async_remote_fail(async_remote *remote, int code, const char *message)
{
    async_future *future = &remote->node.future;
    if (!claim(future))
        return;
    const char *name = future->function->name;
    bool is_quiet = code == ASYNC_ECANCELLED || code == ASYNC_ESHUTDOWN;
    struct failure *failure =
        is_quiet && !message
            ? async__failure_quiet(code, name)
            : async__failure(code, name, "%s", message ? message : async_strerror(code));
    if (is_quiet)
        failure_read(failure);
    settle_apart(future, failure);
}

void async_remote_release(async_remote *remote)
{
    async_remote_fail(remote, ASYNC_ESHUTDOWN, NULL);
}
