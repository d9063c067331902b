#include "task/adoption.h"

static void fire_adopter(struct link *link)
{
    struct node *node = link->owner;
    async__adoption_end(node);
    async__node_finish(node, async__outcome_of(link->input));
}

const struct node_kind async__adopter = {.fire = fire_adopter, .needs = NEEDS_ALL};

/*
 * A loop of bodies that each return the next turn's future would leave one adopter behind for each
 * turn. So if all that holds `node` is another adopter, this frees `node` and points that adopter
 * at the inner future instead. It returns that adopter, or NULL. The links of both are unattached.
 */
static struct node *bypass(struct node *node)
{
    struct link *link = async__link_take_sole(&node->future, &async__adopter);
    if (!link)
        return NULL;
    link->input = node->links[0].input;
    future_unpin(&link->owner->future);
    node->count = 0;
    future_destroy(&node->future);
    return link->owner;
}

void async__adoption_begin(struct node *node, async_future *inner, const struct node_kind *kind)
{
    node->kind = kind;
    node->links[0] = (struct link){.input = inner, .owner = node};
    node->count = 1;
    /* A cancel that comes after this finds the inner future itself. */
    if (atomic_fetch_or(&node->future.state, ADOPTING) & CANCEL_REQUESTED)
        async_future_cancel(inner);
    /* Several may go at once, since a turn can return before the one that made it has. */
    for (struct node *outer; kind == &async__adopter && (outer = bypass(node));)
        node = outer;
    async__link_follow(&node->links[0]);
}

void async__adoption_end(struct node *node)
{
    future_advance(&node->future, 0, 0, ADOPTING);
}
