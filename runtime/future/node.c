#include "future/node.h"

enum {
    /* The size of their links must not overflow, nor the count of references. */
    MAX_INPUTS = sizeof(size_t) < 8 ? PTRDIFF_MAX / sizeof(struct link) : 1 << 30
};

static struct failure *wrong_type(const async_future *input)
{
    const char *name = input->function->name;
    return async__failure(ASYNC_EINVAL, name,
                          "the future of %s was used as a future of another type", name);
}

/*
 * This node stands in for a future of the wrong type. It fails only once that future has settled,
 * since the call may still be using borrowed memory. If the future has failed, its failure is
 * passed on.
 */
static void fire_misfit(struct link *link)
{
    if (node_claim(link->owner, STARTED))
        async__node_finish(link->owner, link->code ? async__outcome_of(link->input)
                                                   : outcome_failed(wrong_type(link->input)));
}

async_future *async__input_misfit(async_future *input, const char *function)
{
    static struct async_function misfit = {.name = "a future of the wrong type"};
    static const struct node_kind kind = {.fire = fire_misfit, .needs = NEEDS_ALL};
    if (!input)
        return async__future_failed(
            async__failure(ASYNC_EINVAL, function, "%s was given NULL for a future", function));
    struct node *node = async__node_new(&misfit, &kind, (struct shape){.head = sizeof *node},
                                        &input, 1, ASYNC__VOID_CODE);
    if (!node) {
        async_future *failed = async__future_failed(wrong_type(input));
        future_release_holder(input);
        return failed;
    }
    async__node_follow(node);
    future_drop_reference(&node->future); /* the builder's, which has no need of the gate */
    return &node->future;
}

struct node *async__node_new(struct async_function *function, const struct node_kind *kind,
                             struct shape shape, const void *futures, size_t count,
                             unsigned input_code)
{
    shape.tail += count * sizeof(struct link);
    uint64_t state = WAITING | HAS_LINKS | (count + 2) * REFERENCE;
    async_future *future = count <= MAX_INPUTS ? future_new(function, shape, state, IS_NODE) : NULL;
    if (!future)
        return NULL;
    struct node *node = (struct node *)future;
    node->kind = kind;
    node->links = (void *)((char *)future_frame(future) + frame_room(shape.size));
    node->count = (uint32_t)count;
    atomic_init(&node->gate, node->count + 1);
    for (size_t i = 0; i < count; i++)
        node->links[i] = (struct link){
            .input = checked_input(futures_at(futures, i), input_code, function->name),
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
    bool holds = !(LOAD_RELAXED(&node->future.state) & RELINQUISHED);
    node->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct link *link = &node->links[i];
        if (!future_settled(link->input) && !node->kind->stays_listed && async__link_detach(link))
            future_drop_reference(&node->future);
        (holds ? future_release_holder : future_release)(link->input);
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
        return node_arrive_and_claim(&race->node);
    future_drop_reference(&race->node.future);
    return false;
}
