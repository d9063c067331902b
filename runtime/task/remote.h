/*
 * The future of a stored call, which stored/remote.c makes and settles. It is a node with no inputs
 * and no executor, and it stays WAITING until its provider learns the outcome. So a cancel must ask
 * the provider before it claims the future.
 */
#ifndef ASYNCGEN_TASK_REMOTE_H
#define ASYNCGEN_TASK_REMOTE_H

#include "record/origin.h"
#include "task/arguments.h"

#include <asyncgen/provider.h>

enum remote_phase {
    REMOTE_COLLECTED, /* in a batch */
    REMOTE_WITHDRAWN, /* it was cancelled there */
    REMOTE_SENDING,
    REMOTE_STORED,
    REMOTE_CANCELLING, /* a cancel is on its way to the store */
    REMOTE_CANCELLED,  /* the store has it, but the body has started or may start */
    REMOTE_PREVENTED   /* the store cancelled the call before any attempt started */
};

struct async_remote {
    struct node node; /* its kind begins a struct remote_kind */
    struct async_function *function;
    async_executor *executor;
    const struct attachment *attachment;
    /* The gate of the batch that it is in (see stored/batch.h), or NULL. It is only compared. */
    _Atomic(const async_future *) gate;
    async_future *run;      /* that it cannot settle before, with a reference; guarded by the pin */
    _Atomic uint32_t phase; /* an enum remote_phase; threads sleep on it while it is CANCELLING */
    atomic_bool is_needed;  /* by a blocked worker */
    bool was_found;         /* by its id, so it does not count among the call's callers */
    origin_id origin;
    char id[ASYNC_ID_SIZE];
};

struct remote_kind {
    struct node_kind node;
    /*
     * Cancels the call if `may_send`, and otherwise only says what earlier cancels did. It waits
     * for the store. However many threads call it, the store gets one cancel.
     */
    enum async_cancel_effect (*cancel)(async_remote *remote, bool may_send);
    /* As the provider's function of that name. */
    void (*need)(async_remote *remote, bool has_place);
};

/* NULL for any other future. */
static inline async_remote *future_as_remote(async_future *future)
{
    return function_carries(future->function) & CARRIES_REMOTE ? (async_remote *)future : NULL;
}

static inline const struct remote_kind *kind_of_remote(const async_remote *remote)
{
    return (const struct remote_kind *)remote->node.kind;
}

#endif
