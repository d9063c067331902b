#include "executor/closer.h"

#include "future/firing.h"
#include "future/node.h"

struct closer {
    struct node node;
    outcome result;
    struct sleeper blocker; /* in the future's list, so that its waiters find the inputs */
};

static struct async_function function = {.name = "the end of a loan"};

/* No program holds a closer, so only the last arrival ever claims it. */
static void arrive(struct closer *closer)
{
    if (!node_arrive_and_claim(&closer->node))
        return;
    async_future *future = closer->blocker.link.input;
    outcome result = closer->result;
    async__link_detach(&closer->blocker.link);
    async__node_finish(&closer->node, OWN_VALUE);
    async__task_conclude(future, result);
}

static void fire(struct link *link)
{
    arrive((struct closer *)link->owner);
}

static void block_until_settled(async_future *input)
{
    for (struct firing *firing = async__self.firing; firing; firing = firing->outer)
        for (struct link *link; !future_settled(input) && (link = firing_take(firing));)
            link->owner->kind->fire(link);
    struct sleeper sleeper = {.link.input = input};
    if (async__link_attach(&sleeper.link))
        async__event_wait(&sleeper.event, NEVER);
}

void async__closer_add(struct closer **closer, async_future *input, size_t most)
{

    static const struct node_kind kind = {.fire = fire, .needs = NEEDS_ALL};
    struct shape shape = {.head = sizeof **closer, .tail = most * sizeof(struct link)};
    if (!*closer)
        *closer =
            (struct closer *)async__node_new(&function, &kind, shape, NULL, 0, ASYNC__VOID_CODE);
    struct node *node = (struct node *)*closer;
    if (node)
        node->links[node->count++] = (struct link){.input = future_retain(input), .owner = node};
    else
        block_until_settled(input);
}

void async__closer_conclude(struct closer *closer, async_future *future, outcome result)
{
    if (!closer) {
        async__task_conclude(future, result);
        return;
    }
    struct node *node = &closer->node;
    atomic_store(&node->future.state,
                 WAITING | HAS_LINKS | RELINQUISHED | (node->count + 1) * REFERENCE);
    atomic_store(&node->gate, node->count + 1);
    closer->result = result;
    closer->blocker = (struct sleeper){.link.input = future, .blocker.future = &node->future};
    async__link_attach(&closer->blocker.link);
    async__node_follow(node);
    arrive(closer);
}
