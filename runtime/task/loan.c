#include "task/loan.h"

enum {
    USUAL_WIDTH = 16
};

struct visit {
    async_future *future; /* with a reference */
    bool shared;          /* the way to it led through a future with several holders */
    bool may_pass_on;     /* it was a member of a scope that can still start others */
};

struct walk {
    struct array pending;
    struct map arrivals; /* at each scope, and at each future that has several holders */
    bool only_shared;    /* a loan counts only if it is reached that way */
};

/* These three return false if there is no memory. */
static bool add(struct walk *walk, async_future *future, bool shared, bool may_pass_on)
{
    struct visit *visit = async__array_add(&walk->pending, sizeof *visit);
    if (visit)
        *visit = (struct visit){future_retain(future), shared, may_pass_on};
    return visit != NULL;
}

/* An input with several holders is entered when the last of them has been reached. */
static bool add_inputs(struct walk *walk, const struct node *node, bool shared)
{
    for (uint32_t i = 0; i < node->count; i++) {
        async_future *input = node->links[i].input;
        uint64_t state = atomic_load(&input->state), others = (state & HOLDERS) / HOLDER;
        if (state & SETTLED)
            continue;
        size_t once = 0, *arrivals = others ? async__map_at(&walk->arrivals, input) : &once;
        if (!arrivals || ((*arrivals)++ == others && !add(walk, input, shared || others, false)))
            return false;
    }
    return true;
}

/* A scope can be reached from its own members, so it is entered only once. */
static bool add_members(struct walk *walk, struct scope *scope, bool shared)
{
    size_t *entered = async__map_at(&walk->arrivals, &scope->owner);
    if (!entered || (*entered)++)
        return entered != NULL;
    bool may_pass_on = !scope_is_cancelled(scope);
    struct array members = {0};
    bool added = async__scope_members(scope, &members, SIZE_MAX, 0);
    for (size_t i = 0; i < members.count; i++) {
        async_future *member = ((async_future **)members.items)[i];
        added = added && add(walk, member, shared, may_pass_on);
        future_drop_reference(member);
    }
    array_free(&members);
    return added;
}

/* With the node pinned. */
static bool has_borrowed_input(const struct node *node)
{
    for (uint32_t i = 0; i < node->count; i++) {
        async_future *input = node->links[i].input;
        if (atomic_load(&input->state) & SETTLED && !future_failure(input) &&
            future_holder(input)->function->result.carry == ASYNC_CARRY_BORROW)
            return true;
    }
    return false;
}

void async__note_borrowed_inputs(struct node *stage)
{
    if (!async__future_pin(&stage->future))
        return;
    if (has_borrowed_input(stage))
        atomic_fetch_or(&stage->future.state, BORROWS_INPUT);
    future_unpin(&stage->future);
}

/*
 * Returns true if the future is a loan, or may be one. Otherwise it adds the futures that this one
 * holds to the walk.
 */
static bool examine(struct walk *walk, struct visit visit)
{
    async_future *future = visit.future;
    bool counts = visit.shared || !walk->only_shared;
    /* A member that has ended since it was listed may have left its loan to one that was not. */
    if (future_settled(future))
        return counts && visit.may_pass_on;
    if (future_as_scope(future))
        return !add_members(walk, future_as_scope(future), visit.shared);
    uint64_t state = async__future_pin(future);
    if (counts && (async__task_borrows(future) || (state && future->traits & IS_NODE &&
                                                   has_borrowed_input((struct node *)future)))) {
        if (state)
            future_unpin(future);
        return true;
    }
    /* Unless its body is running, it is about to settle or is itself waiting for a loan. */
    if (!state)
        return counts && !(body_of(future->function) && atomic_load(&future->state) & STARTED &&
                           !async__future_has_helper(future));
    bool added = true;
    if (future->traits & IS_PROMISE && ((struct promise *)future)->behind)
        added = add(walk, ((struct promise *)future)->behind, visit.shared, false);
    else if (future->traits & IS_NODE && !(state & RELINQUISHED))
        added = add_inputs(walk, (struct node *)future, visit.shared);
    future_unpin(future);
    return !added;
}

static bool find_loan(async_future *future, bool only_shared)
{
    struct visit visits[USUAL_WIDTH];
    struct map_entry entries[USUAL_WIDTH] = {0};
    struct walk walk = {
        {visits, 0, USUAL_WIDTH, true}, {entries, 0, USUAL_WIDTH, true}, only_shared};
    bool found = only_shared ? !add_inputs(&walk, (struct node *)future, false)
                             : examine(&walk, (struct visit){.future = future});
    while (walk.pending.count) {
        struct visit next = ((struct visit *)walk.pending.items)[--walk.pending.count];
        found = found || examine(&walk, next);
        future_release(next.future);
    }
    array_free(&walk.pending);
    map_free(&walk.arrivals);
    return found;
}

bool async__holds_loan(async_future *future)
{
    return find_loan(future, false);
}

bool async__inputs_share_loan(struct node *node)
{
    return find_loan(&node->future, true);
}
