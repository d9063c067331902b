#include "task/loan.h"

enum {
    USUAL_WIDTH = 16
};

/* Returns false if there is no memory. */
static bool add(struct array *pending, async_future *future)
{
    async_future **item = async__array_add(pending, sizeof(async_future *));
    if (item)
        *item = future_retain(future);
    return item != NULL;
}

static bool add_sole_inputs(struct array *pending, const struct node *node)
{
    bool added = true;
    for (uint32_t i = 0; added && i < node->count; i++) {
        async_future *input = node->links[i].input;
        if (!(atomic_load(&input->state) & (SETTLED | HOLDERS)))
            added = add(pending, input);
    }
    return added;
}

/* True if the future itself settles the question. Otherwise adds those that it holds. */
static bool examine(async_future *future, struct array *pending)
{
    if (future_settled(future))
        return false;
    struct scope *scope = future_as_scope(future);
    if (scope)
        return !async__scope_members(scope, pending, SIZE_MAX, 0);
    if (async__task_borrows(future))
        return true;
    uint64_t state = async__future_pin(future);
    if (!state) {
        /* Unless its body is running, it is about to settle or is itself waiting for a loan. */
        return !(future->function->run && atomic_load(&future->state) & STARTED &&
                 !async__future_has_helper(future));
    }
    bool added = true;
    if (future->traits & IS_PROMISE && ((struct promise *)future)->behind)
        added = add(pending, ((struct promise *)future)->behind);
    else if (future->traits & IS_NODE && !(state & RELINQUISHED))
        added = add_sole_inputs(pending, (struct node *)future);
    future_unpin(future);
    return !added;
}

bool async__holds_loan(async_future *future)
{
    async_future *buffer[USUAL_WIDTH];
    struct array pending = {buffer, 0, USUAL_WIDTH, true};
    /* A scope can be reached from its own members, and so the walk must not enter one twice. */
    struct map scopes = {0};
    bool holds = examine(future, &pending);
    while (pending.count) {
        async_future *next = ((async_future **)pending.items)[--pending.count];
        size_t once = 0, *visits = future_as_scope(next) ? async__map_at(&scopes, next) : &once;
        holds = holds || !visits || ((*visits)++ == 0 && examine(next, &pending));
        future_release(next);
    }
    array_free(&pending);
    map_free(&scopes);
    return holds;
}
