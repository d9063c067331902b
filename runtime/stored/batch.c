#include "stored/batch.h"

#include "cancel/scope.h"
#include "future/last_error.h"
#include "os/fork.h"
#include "submit/stage.h"
#include "time/delay.h"

#include <stdlib.h>

/* Who has a batch open. */
struct use {
    struct call *owner;                        /* or NULL */
    void (*unwind)(struct stop_context *stop); /* that the owner had before */
    unsigned depth;                            /* how often it has been opened and not ended */
};

struct async_batch {
    async_batch *outer;
    struct use use;
    async_future *gate;
    const struct attachment *attachment; /* of its first call, or NULL */
    struct outgoing_list collected;
    struct outgoing_list written; /* to the program's own transaction */
    size_t count;
    struct array delayed;    /* calls for ordinary executors, whose timers are not yet armed */
    struct failure *failure; /* or NULL */
};

static THREAD_LOCAL async_batch *innermost;
/* Batches for which there was no memory. While one is open, every durable call here fails. */
static THREAD_LOCAL struct use failed_use;
static async_batch failed_batch = {.failure = &async__failure_of_last_resort};

async_batch *async__current_batch(void)
{
    return failed_use.depth                                        ? &failed_batch
           : innermost && innermost->use.owner == async__self.call ? innermost
                                                                   : NULL;
}

static struct use *use_of(async_batch *batch)
{
    return batch == &failed_batch ? &failed_use : &batch->use;
}

void async__batch_spoil(async_batch *batch, struct failure *failure)
{
    /* Whoever closes the batch is told, so the failure need not be reported as well. */
    failure_read(failure);
    if (!batch->failure)
        batch->failure = async__failure_retain(failure);
}

static void spoil_with(async_batch *batch, int code, const char *text)
{
    struct failure *failure =
        async__failure(code, current_function_name("async_batch_close"), "%s", text);
    async__batch_spoil(batch, failure);
    async__failure_release(failure);
}

static int refuse(int code, struct async_reason *reason, const char *text)
{
    (void)snprintf(reason->text, sizeof reason->text, "%s", text);
    return code;
}

int async__batch_admit(async_batch *batch, const struct attachment *attachment,
                       struct async_reason *reason)
{
    if (batch->failure) {
        (void)snprintf(reason->text, sizeof reason->text, "its batch has failed: %s",
                       batch->failure->error.message);
        return batch->failure->error.code;
    }
    if (batch->count == ASYNC_MAX_BATCH)
        return refuse(ASYNC_EREJECTED, reason, "its batch has a million calls already");
    if (batch->attachment && !async__attachments_share_store(batch->attachment, attachment))
        return refuse(ASYNC_EINVAL, reason, "its batch has calls for another store");
    batch->attachment = batch->attachment ? batch->attachment : attachment;
    return 0;
}

void async__batch_add(async_batch *batch, struct async_outgoing *call)
{
    if (call->remote) {
        atomic_store(&call->remote->gate, batch->gate);
        atomic_store(&call->remote->phase, REMOTE_COLLECTED);
    }
    async__outgoing_add(&batch->collected, call);
    batch->count++;
}

async_future *async__batch_defer(async_batch *batch, const struct job *job, int64_t delay)
{
    if (batch->failure)
        return async__future_failed(async__failure_retain(batch->failure));
    if (delay <= 0)
        return async__stage(job, ON_SUCCESS, (async_future *[]){async__future_share(batch->gate)},
                            (unsigned[]){ASYNC__VOID_CODE}, 1);
    struct failure *failure = &async__failure_of_last_resort;
    struct delayed **place = async__array_add(&batch->delayed, sizeof(struct delayed *));
    if (place && (*place = async__delayed_new(job, delay, &failure)))
        return future_retain(&(*place)->node.future);
    batch->delayed.count -= place != NULL;
    async__batch_spoil(batch, failure);
    return async__job_abandon(job, failure);
}

static void end_local_calls(async_batch *batch)
{
    future_claim(batch->gate, STARTED);
    async__settle(batch->gate,
                  outcome_failed(batch->failure ? async__failure_retain(batch->failure) : NULL));
    for (size_t i = 0; i < batch->delayed.count; i++) {
        struct delayed *call = ((struct delayed **)batch->delayed.items)[i];
        if (batch->failure)
            async_future_cancel(&call->node.future);
        async__delayed_arm(call, 0);
        future_drop_reference(&call->node.future);
    }
    array_free(&batch->delayed);
}

static void store_collected(async_batch *batch)
{
    async__outgoing_seal(&batch->collected);
    if (!batch->collected.first)
        return;
    const struct attachment *attachment = batch->attachment;
    struct async_reason reason;
    prepare_to_wait();
    int code = attachment->provider->store(attachment->state, batch->collected.first, &reason);
    if (code) {
        spoil_with(batch, code, reason.text);
        return;
    }
    async__outgoing_update_ids(&batch->collected);
    async__outgoing_finish(&batch->collected);
}

static bool holds(const async_batch *batch, async_future *future)
{
    const async_remote *remote = future_as_remote(future);
    bool is_held = future == batch->gate || (remote && atomic_load(&remote->gate) == batch->gate);
    for (size_t i = 0; i < batch->delayed.count && !is_held; i++)
        is_held = future == &((struct delayed **)batch->delayed.items)[i]->node.future;
    return is_held;
}

static bool is_in_batch(async_future *future, const void *unused)
{
    (void)unused;
    const async_batch *batch = innermost;
    while (batch && !holds(batch, future))
        batch = batch->outer;
    return batch != NULL;
}

/* Stages may run from here on, and their calls must not find the batch. */
static void leave(const async_batch *batch)
{
    innermost = batch->outer;
    async__self.is_in_batch = innermost ? is_in_batch : NULL;
}

/* Frees the batch. Returns its failure, or NULL. */
static struct failure *end(async_batch *batch, bool is_committed)
{
    UNCANCELLABLE;
    leave(batch);
    if (is_committed && batch->written.first) {
        batch->attachment->provider->committed(batch->attachment->state, batch->written.first);
        async__outgoing_finish(&batch->written);
    }
    if (!batch->failure)
        store_collected(batch);
    if (batch->attachment)
        async__attachment_after_use(batch->attachment);
    struct failure *failure = batch->failure;
    async__outgoing_fail(&batch->written, failure);
    async__outgoing_fail(&batch->collected, failure);
    end_local_calls(batch);
    free(batch);
    return failure;
}

static void spoil_as_discarded(async_batch *batch)
{
    if (!batch->failure)
        batch->failure = async__failure_quiet(ASYNC_ECANCELLED, "async_batch_discard");
}

/* Returns true if that was the end of the outermost use, and the batch is not the failed one. */
static bool count_out(async_batch *batch)
{
    struct use *use = use_of(batch);
    if (--use->depth == 0 && use->owner)
        use->owner->unwind = use->unwind;
    return use->depth == 0 && batch != &failed_batch;
}

static void unwind(struct stop_context *stop)
{
    struct call *call = CONTAINER_OF(stop, struct call, stop);
    const char *name = call->future->function->name;
    async_batch *batch = failed_use.depth && failed_use.owner == call ? &failed_batch : innermost;
    use_of(batch)->depth = 1;
    spoil_as_discarded(batch);
    if (count_out(batch))
        async__failure_release(end(batch, false));
    if (!call->failure)
        call->failure = async__failure(
            ASYNC_EINVAL, name, "%s returned with a batch open, so its calls were discarded", name);
    call->unwind(stop);
}

static async_batch *new_batch(void)
{
    async_batch *batch = malloc(sizeof *batch);
    struct promise *gate = batch ? async__promise_new(ASYNC__TYPE(void)) : NULL;
    if (!gate) {
        free(batch);
        return &failed_batch;
    }
    *batch = (async_batch){.outer = innermost, .gate = &gate->future};
    async__self.is_in_batch = is_in_batch;
    return innermost = batch;
}

async_batch *async_batch_open(void)
{
    async_batch *batch = async__current_batch();
    batch = batch ? batch : new_batch();
    struct use *use = use_of(batch);
    if (use->depth++ == 0 && (use->owner = async__self.call)) {
        async__own_context();
        use->unwind = use->owner->unwind;
        use->owner->unwind = unwind;
    }
    return batch;
}

static int check_is_current(const async_batch *batch, const char *function)
{
    return batch && batch == async__current_batch()
               ? 0
               : async__explain(ASYNC_EINVAL,
                                "%s was not given the batch that this body or thread has open",
                                function);
}

static int explain(const struct failure *failure)
{
    return failure ? async__explain(failure->error.code, "%s", failure->error.message) : 0;
}

int async_batch_close(async_batch *batch)
{
    int code = check_is_current(batch, "async_batch_close");
    if (code || !count_out(batch))
        return code ? code : explain(batch->failure);
    struct failure *failure = end(batch, true);
    code = explain(failure);
    if (failure)
        async__failure_release(failure);
    return code;
}

void async_batch_discard(async_batch *batch)
{
    if (check_is_current(batch, "async_batch_discard"))
        return;
    spoil_as_discarded(batch);
    if (count_out(batch))
        async__failure_release(end(batch, false));
}

static void write_collected(async_batch *batch, struct async_connection connection)
{
    UNCANCELLABLE;
    const struct attachment *attachment = batch->attachment;
    struct async_reason reason;
    int code =
        attachment->provider->write(attachment->state, batch->collected.first, connection, &reason);
    if (code) {
        spoil_with(batch, code, reason.text);
        return;
    }
    async__outgoing_update_ids(&batch->collected);
    *(batch->written.first ? &batch->written.last->next : &batch->written.first) =
        batch->collected.first;
    batch->written.last = batch->collected.last;
    batch->collected = (struct outgoing_list){0};
}

int async_batch_write(async_batch *batch, struct async_connection connection)
{
    int code = check_is_current(batch, "async_batch_write");
    if (code || batch->failure)
        return code ? code : explain(batch->failure);
    async__outgoing_seal(&batch->collected);
    if (batch->collected.first)
        write_collected(batch, connection);
    return explain(batch->failure);
}

/* The parent stores what it has collected, so in the child the batch is not open. */
static void forget_batches(void)
{
    innermost = NULL;
    failed_use.depth = 0;
    async__self.is_in_batch = NULL;
}

__attribute__((constructor(101))) static void set_up(void)
{
    async__forget_in_child(forget_batches);
}
