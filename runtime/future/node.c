#include "future/node.h"

enum {
    MAX_INPUTS = 1 << 30
};

async_future *async__input_or_failure(async_future *input, const char *function)
{
    return input ? input
                 : async__future_failed(async__failure(ASYNC_EINVAL, function,
                                                       "%s was given NULL for a future", function));
}

void async__futures_release(const void *futures, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (futures_at(futures, i))
            future_release(futures_at(futures, i));
}

struct node *async__node_new(struct async_function *function, const struct node_kind *kind,
                             struct shape shape, const void *futures, size_t count)
{
    shape.tail += count * sizeof(struct link);
    uint64_t state = WAITING | HAS_LINKS | (count + 2) * REFERENCE;
    async_future *future = count <= MAX_INPUTS ? future_new(function, shape, state, IS_NODE) : NULL;
    if (!future) {
        async__futures_release(futures, count);
        return NULL;
    }
    struct node *node = (struct node *)future;
    node->kind = kind;
    node->links = (void *)((char *)future_frame(future) + align_up(shape.size, sizeof(void *)));
    node->count = (uint32_t)count;
    atomic_init(&node->gate, node->count + 1);
    for (size_t i = 0; i < count; i++)
        node->links[i] =
            (struct link){.input = async__input_or_failure(futures_at(futures, i), function->name),
                          .owner = node};
    return node;
}

void async__node_follow(struct node *node)
{
    for (uint32_t i = 0, count = node->count; i < count; i++)
        async__link_follow(&node->links[i]);
}

void async__node_let_go(struct node *node)
{
    uint32_t count = node->count;
    node->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct link *link = &node->links[i];
        if (!future_settled(link->input) && async__link_detach(link))
            future_drop_reference(&node->future);
        future_release(link->input);
    }
}

void async__node_finish(struct node *node, outcome result)
{
    async__node_let_go(node);
    async__settle(&node->future, result);
}

async_future *async__node_failed_input(const struct node *node)
{
    for (uint32_t i = 0; i < node->count; i++)
        if (future_failure(node->links[i].input))
            return node->links[i].input;
    return NULL;
}

bool async__race_decide(struct race *race, const void *winner)
{
    const void *nobody = NULL;
    if (atomic_compare_exchange_strong(&race->winner, &nobody, winner))
        return node_arrive(&race->node) && node_claim(&race->node, STARTED);
    future_drop_reference(&race->node.future);
    return false;
}
