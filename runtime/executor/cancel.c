/* async_cancel. */
#include "executor/claim.h"

/* Returns whether no body of this future will start. Sets `*next` to an input to cancel in turn. */
static bool cancel_one(async_future *future, async_future **next)
{
    const struct node *node = future->traits & IS_NODE ? (struct node *)future : NULL;
    *next = NULL;
    if (!future_settled(future) && async__claim_in_queue(future, 0)) {
        if (future->executor)
            atomic_fetch_add(&future->executor->counts.cancelled, 1);
        if (node && node->kind->needs == NEEDS_ONE_OR_TIME)
            *next = future_retain(node->links[0].input);
        async__task_drop(
            future, outcome_failed(async__failure_quiet(ASYNC_ECANCELLED, future->function->name)));
        if (future->executor)
            async__sweep(future->executor);
        return true;
    }
    uint64_t state = atomic_fetch_or(&future->state, CANCEL_REQUESTED);
    if (node && async__future_pin(future)) {
        *next = future_retain(node->links[0].input);
        future_unpin(future);
    }
    return !(state & STARTED);
}

bool async_future_cancel(async_future *future)
{
    async_future *next;
    bool never_starts = cancel_one(future, &next);
    while (next) {
        async_future *input = next;
        never_starts &= cancel_one(input, &next);
        future_release(input);
    }
    return never_starts;
}
