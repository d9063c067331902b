#include "stored/call.h"

#include "os/id.h"
#include "stored/batch.h"
#include "submit/admit.h"

#include <stdlib.h>

static int store_alone(const struct attachment *attachment, struct async_outgoing *call,
                       struct async_reason *reason)
{
    prepare_to_wait();
    int code = attachment->provider->store(attachment->state, call, reason);
    async__attachment_after_use(attachment);
    if (!code)
        async__outgoing_update_ids(&(struct outgoing_list){call, call});
    return code;
}

/*
 * Exit handlers run after the drain has closed every gate, and their calls are stored all the same.
 */
static int check_gate(async_executor *executor, struct async_reason *reason)
{
    int code = async__self.exiting ? 0 : async__gate_check(executor, ENTRY_CALL);
    if (code)
        (void)snprintf(reason->text, sizeof reason->text, "%s", async_strerror(code));
    return code;
}

/*
 * Returns NULL, or why the call was not accepted. In that case it has already failed the call's
 * future.
 */
static struct failure *send(const struct attachment *attachment, struct async_outgoing draft,
                            const void *frame, async_batch *batch)
{
    async_executor *executor = attachment->executor;
    struct async_reason reason;
    struct outgoing_list list = {0};
    int code = check_gate(executor, &reason);
    if (!code && batch)
        code = async__batch_admit(batch, attachment, &reason);
    struct async_outgoing *call =
        code ? NULL : async__outgoing_pack(attachment, draft, frame, &code, &reason);
    if (call && batch) {
        async__batch_add(batch, call);
        return NULL;
    }
    if (call) {
        async__outgoing_add(&list, call);
        code = store_alone(attachment, call, &reason);
    }
    if (!code) {
        async__outgoing_finish(&list);
        return NULL;
    }
    const char *name = draft.function->name;
    atomic_fetch_add(&executor->counts.rejected, 1);
    struct failure *failure =
        code == ASYNC_EINDOUBT
            ? async__failure(code, name,
                             "executor \"%s\" may or may not have stored %s as call %s: %s",
                             executor->name, name, draft.id, reason.text)
            : async__failure(code, name, "executor \"%s\" did not store %s: %s", executor->name,
                             name, reason.text);
    if (!call && draft.remote) {
        async_remote_retain(draft.remote);
        async__remote_refuse(draft.remote, async__failure_retain(failure));
    }
    async__outgoing_fail(&list, failure);
    return failure;
}

/*
 * A restart of the runtime may have taken the executor's attachment since the function was bound.
 */
static struct failure *why_not_begun(const struct job *job, const struct attachment *attachment)
{
    return async__failure(attachment ? ASYNC_ENOMEM : ASYNC_ESHUTDOWN, job->function->name, NULL);
}

static async_future *store(const struct job *job, int64_t delay, async_batch *batch)
{
    UNCANCELLABLE;
    bool is_detached = job->traits & IS_DETACHED;
    const struct attachment *attachment = atomic_load(&job->executor->attachment);
    struct async_outgoing draft = {.function = job->function, .delay = {delay > 0 ? delay : 0}};
    async__new_call_id(draft.id);
    origin_id origin = job->caller ? origin_for(job) : current_origin();
    if (attachment && !is_detached &&
        (draft.remote = async__remote_new(job->function, attachment))) {
        memcpy(draft.remote->id, draft.id, sizeof draft.id);
        draft.remote->origin = origin;
    }
    struct failure *failure = attachment && (is_detached || draft.remote)
                                  ? send(attachment, draft, job->frame, batch)
                                  : why_not_begun(job, attachment);
    failure_note_origin(failure, origin);
    if (failure && batch)
        async__batch_spoil(batch, failure);
    if (!is_detached && !draft.remote)
        return async__future_failed(failure);
    if (failure)
        async__failure_release(failure);
    return draft.remote ? &draft.remote->node.future : NULL;
}

bool async__stored_intercepts(const struct job *job)
{
    return executor_stores(job->executor) || async__current_batch();
}

async_future *async__stored_call(const struct job *job, int64_t delay)
{
    async_batch *batch = async__current_batch();
    if (executor_stores(job->executor))
        return store(job, delay, batch);
    struct job deferred = *job;
    deferred.traits &= ~(unsigned)IS_DETACHED;
    async_future *future = async__batch_defer(batch, &deferred, delay);
    if (!(job->traits & IS_DETACHED))
        return future;
    future_drop_reference(future);
    return NULL;
}

/* The generator leaves room at the start of the frame, so the future overwrites no argument. */
static void run_sender(void *frame)
{
    struct stored_function *stored =
        CONTAINER_OF(async__self.call->future->function, struct stored_function, sender);
    struct job job = {.function = stored->function,
                      .executor = __atomic_load_n(&stored->sender.bound.executor, __ATOMIC_ACQUIRE),
                      .frame = frame};
    async_future *future = store(&job, 0, NULL);
    memcpy(frame, &future, sizeof(async_future *));
}

void async__stored_use_sender(struct job *job)
{
    job->function = &stored_function_of(job->function)->sender;
    job->traits &= ~(unsigned)HAS_POLICY;
    /* Pairs with the load in run_sender. */
    __atomic_store_n(&job->function->bound.executor, job->executor, __ATOMIC_RELEASE);
}

bool async__stored_prepare(struct async_function *function)
{
    if (function->bound.stored)
        return true;
    struct stored_function *stored = malloc(sizeof *stored);
    if (!stored)
        return false;
    stored->function = function;
    async__remote_describe(stored);
    stored->sender = (struct async_function){.name = function->name,
                                             .executor = function->executor,
                                             .run = run_sender,
                                             .frame_size = function->frame_size,
                                             .frame_align = function->frame_align,
                                             .result = {.size = sizeof(async_future *),
                                                        .carry = ASYNC_CARRY_FUTURE,
                                                        .type = function->result.type},
                                             .parameters = function->parameters,
                                             .parameter_count = function->parameter_count,
                                             .signature = function->signature,
                                             .bound.carries = async__arguments_survey(function)};
    function->bound.stored = stored;
    return true;
}

async_future *async__stored_find(const struct job *job, const char *id)
{
    UNCANCELLABLE;
    const char *name = job->function->name;
    if (!executor_stores(job->executor))
        return async__future_failed(async__failure(
            ASYNC_EUNKNOWN, name, "executor \"%s\" has no store in which to find a call",
            job->executor->name));
    if (!id || strnlen(id, ASYNC_ID_SIZE) != ASYNC_ID_SIZE - 1)
        return async__future_failed(async__failure(
            ASYNC_EUNKNOWN, name, "the id of a call has %d digits", ASYNC_ID_SIZE - 1));
    const struct attachment *attachment = atomic_load(&job->executor->attachment);
    async_remote *remote = attachment ? async__remote_new(job->function, attachment) : NULL;
    if (!remote)
        return async__future_failed(why_not_begun(job, attachment));
    memcpy(remote->id, id, sizeof remote->id);
    remote->was_found = true;
    struct async_reason reason;
    prepare_to_wait();
    int code = attachment->provider->find(attachment->state, remote, &reason);
    async__attachment_after_use(attachment);
    if (code) {
        async_remote_retain(remote);
        atomic_fetch_or(&remote->node.future.state, STARTED);
        async__remote_refuse(remote, async__failure(code, name, "%s", reason.text));
    } else {
        async__remote_note_stored(remote);
    }
    return &remote->node.future;
}
