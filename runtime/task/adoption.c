#include "task/adoption.h"

#include "task/adopters.h"
#include "task/task.h"

static void fire_adopter(struct link *link)
{
    struct node *node = link->owner;
    async__adoption_end(node);
    async__adopters_remove(node);
    outcome result = async__outcome_of(link->input);
    async__node_let_go(node);
    async__task_conclude(&node->future, result);
}

const struct node_kind async__adopter = {.fire = fire_adopter, .needs = NEEDS_ALL};

static bool can_stand_in(async_future *outer, async_future *inner)
{
    return ((struct node *)outer)->kind == &async__adopter && !(inner->traits & HAS_POLICY) &&
           !(atomic_load(&outer->state) & CANCEL_REQUESTED) &&
           (!scope_of(inner) || (is_member(outer) && scope_of(inner) == scope_of(outer)));
}

/*
 * A loop of bodies that each return the next turn's future would leave one adopter behind for each
 * turn. So if all that holds `node` is another adopter, this frees `node` and points that adopter
 * at the inner future instead. It returns that adopter, or NULL. Both are pinned, with their links
 * unattached.
 */
static struct node *bypass(struct node *node)
{
    async_future *future = &node->future;
    struct scope *scope = scope_of(future);
    if (scope)
        async__membership_lock(membership_of(future));
    struct link *link = async__link_take_sole(future, can_stand_in);
    if (scope)
        async__membership_unlock(membership_of(future), !link);
    if (!link)
        return NULL;
    link->input = node->links[0].input;
    node->count = 0;
    async__adopters_remove(node);
    instrumentation_end(future, OWN_VALUE);
    future_destroy(future);
    if (scope)
        /* This cannot finish the scope, since the other adopter is still a member. */
        async__scope_leave(scope, 1);
    return link->owner;
}

bool async__adoption_begin(struct node *node, async_future *inner, const struct node_kind *kind)
{
    node->kind = kind;
    node->links[0] = (struct link){.input = inner, .owner = node};
    node->count = 1;
    atomic_fetch_and(&node->future.state, ~RELINQUISHED);
    /* It stays pinned until its link is attached. A cancel that comes after this waits for that. */
    bool cancelled = atomic_fetch_or(&node->future.state, ADOPTING | PINNED) & CANCEL_REQUESTED;
    if (cancelled)
        future_retain(&node->future);
    /* Several may go at once, since a turn can return before the one that made it has. */
    for (struct node *outer; !cancelled && kind == &async__adopter && (outer = bypass(node));)
        node = outer;
    if (kind == &async__adopter)
        async__adopters_add(node);
    /*
     * The node may now have the promise's only reference. Taking one more and releasing it makes
     * async__promise_release check whether the promise has been abandoned.
     */
    bool promised = inner->traits & IS_PROMISE;
    if (promised)
        future_retain(inner);
    bool attached = async__link_attach(&node->links[0]);
    future_unpin(&node->future);
    if (!attached)
        async__link_fire(&node->links[0]);
    if (promised)
        future_release(inner);
    return cancelled;
}

void async__adoption_end(struct node *node)
{
    future_advance(&node->future, 0, 0, ADOPTING);
}
