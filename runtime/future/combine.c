/* Combinators over arrays of futures. None runs a callback, so none needs an executor. */
#include "future/node.h"
#include "future/promise.h"
#include "future/value.h"

#include <stdlib.h>

/* Follows the inputs and arrives as the builder. */
static async_future *start(struct node *node, void (*ready)(struct node *node))
{
    async__node_follow(node);
    if (node_arrive(node) && node_claim(node, STARTED))
        ready(node);
    return &node->future;
}

static void finish_all(struct node *node)
{
    async_future *failed = async__node_failed_input(node);
    async__node_finish(node, failed ? async__outcome_of(failed) : OWN_VALUE);
}

static void fire_all(struct link *link)
{
    struct node *node = link->owner;
    if (node_arrive(node) && node_claim(node, STARTED))
        finish_all(node);
}

async_future *async_future_all(const void *futures, size_t count)
{
    static struct async_function function = {.name = "async_all"};
    static const struct node_kind kind = {.fire = fire_all, .needs = NEEDS_ALL};
    struct node *node =
        async__node_new(&function, &kind, (struct shape){sizeof *node, 0, 1, 0}, futures, count);
    return node ? start(node, finish_all) : async__future_out_of_memory(function.name);
}

/* A gather's frame. After a success it keeps its inputs, which know how to destroy the values. */
struct gathered {
    char *values;
    size_t size, align; /* of one */
    size_t count;       /* of those moved into `values` */
    struct node *node;
};

static void destroy_gathered(void *slot)
{
    const struct gathered *gathered = slot;
    for (size_t i = 0; i < gathered->count; i++)
        async__value_destroy(future_holder(gathered->node->links[i].input));
    free(gathered->values);
}

static void finish_gather(struct node *node)
{
    if (async__node_failed_input(node)) {
        finish_all(node);
        return;
    }
    struct gathered *gathered = future_frame(&node->future);
    size_t align = gathered->align > sizeof(void *) ? gathered->align : sizeof(void *);
    gathered->values = aligned_alloc(align, align_up(gathered->size * node->count + 1, align));
    int code = gathered->values ? 0 : ASYNC_ENOMEM;
    for (size_t i = 0; i < node->count && !code; i++) {
        code = async__value_read(node->links[i].input, gathered->values + i * gathered->size,
                                 gathered->size, READ_TAKE);
        gathered->count += !code;
    }
    if (code) {
        destroy_gathered(gathered);
        async__node_finish(node,
                           outcome_failed(async__failure(code, node->future.function->name, NULL)));
    } else {
        async__settle(&node->future, OWN_VALUE);
    }
}

static void fire_gather(struct link *link)
{
    struct node *node = link->owner;
    if (node_arrive(node) && node_claim(node, STARTED))
        finish_gather(node);
}

async_future *async_future_gather(const void *futures, size_t count, size_t size, size_t align)
{
    static struct async_function function = {
        .name = "async_gather", .result = {.carry = ASYNC_CARRY_OWN, .release = destroy_gathered}};
    static const struct node_kind kind = {
        .fire = fire_gather, .destroy = async__node_let_go, .needs = NEEDS_ALL};
    struct shape shape = {sizeof(struct node), sizeof(struct gathered), alignof(struct gathered),
                          0};
    struct node *node = async__node_new(&function, &kind, shape, futures, count);
    if (!node)
        return async__future_out_of_memory(function.name);
    *(struct gathered *)future_frame(&node->future) =
        (struct gathered){.size = size, .align = align, .node = node};
    return start(node, finish_gather);
}

static void finish_race(struct node *node)
{
    const struct link *winner = atomic_load(&((struct race *)node)->winner);
    /* Nobody was waiting for a promise that lost without ever being settled. */
    for (uint32_t i = 0; i < node->count; i++) {
        async_future *input = node->links[i].input;
        struct failure *failure = future_settled(input) ? future_failure(input) : NULL;
        if (failure && failure->error.code == ASYNC_EABANDONED &&
            failure != future_failure(winner->input))
            failure_read(failure);
    }
    async__node_finish(node, async__outcome_of(winner->input));
}

/* An input that is passed over decides the race only if every input was. */
static void enter_race(struct link *link, bool pass_over)
{
    struct race *race = (struct race *)link->owner;
    if (pass_over && atomic_fetch_sub(&race->outstanding, 1) != 1)
        future_drop_reference(&race->node.future);
    else if (async__race_decide(race, link))
        finish_race(&race->node);
}

static void fire_any(struct link *link)
{
    enter_race(link, link->code == ASYNC_EABANDONED);
}

static void fire_first_success(struct link *link)
{
    enter_race(link, link->code != 0);
}

static async_future *start_race(struct async_function *function, const struct node_kind *kind,
                                const void *futures, size_t count)
{
    if (count == 0)
        return async__future_failed(async__failure(ASYNC_EINVAL, function->name,
                                                   "%s was given no futures", function->name));
    struct race *race = (struct race *)async__node_new(
        function, kind, (struct shape){sizeof *race, 0, 1, 0}, futures, count);
    if (!race)
        return async__future_out_of_memory(function->name);
    atomic_init(&race->node.gate, 2);
    atomic_init(&race->winner, NULL);
    atomic_init(&race->outstanding, race->node.count);
    atomic_init(&race->resume_at, 0);
    return start(&race->node, finish_race);
}

async_future *async_future_any(const void *futures, size_t count)
{
    static struct async_function function = {.name = "async_any"};
    static const struct node_kind kind = {.fire = fire_any, .needs = NEEDS_ANY};
    return start_race(&function, &kind, futures, count);
}

async_future *async_future_first_success(const void *futures, size_t count)
{
    static struct async_function function = {.name = "async_first_success"};
    static const struct node_kind kind = {.fire = fire_first_success, .needs = NEEDS_ANY};
    return start_race(&function, &kind, futures, count);
}

/* Hands each outcome to the next of its promises. No program holds it, so it is never cancelled. */
struct sorter {
    struct race race; /* it has no winner: every input arrives at the gate */
    _Atomic size_t finished;
    struct promise **places; /* each with a reference until it is settled */
};

static void finish_sorter(struct node *node)
{
    async__node_finish(node, OWN_VALUE);
}

static void fire_sorter(struct link *link)
{
    struct sorter *sorter = (struct sorter *)link->owner;
    async_future *place = &sorter->places[atomic_fetch_add(&sorter->finished, 1)]->future;
    if (future_claim(place, STARTED))
        async__settle(place, async__outcome_of(link->input));
    else
        future_release(place);
    atomic_fetch_sub(&sorter->race.outstanding, 1);
    if (node_arrive(&sorter->race.node) && node_claim(&sorter->race.node, STARTED))
        finish_sorter(&sorter->race.node);
}

static bool make_places(struct sorter *sorter, size_t count)
{
    sorter->places = (void *)(sorter->race.node.links + count);
    for (size_t made = 0; made < count; made++) {
        sorter->places[made] = async__promise_new(0, 1);
        if (!sorter->places[made]) {
            async__futures_release(sorter->places, made);
            return false;
        }
    }
    return true;
}

void async_future_as_completed(void *futures, size_t count)
{
    static struct async_function function = {.name = "async_as_completed"};
    static const struct node_kind kind = {.fire = fire_sorter, .needs = NEEDS_ANY};
    struct shape shape = {sizeof(struct sorter), 0, 1, count * sizeof(struct promise *)};
    struct sorter *sorter =
        (struct sorter *)async__node_new(&function, &kind, shape, futures, count);
    if (sorter && !make_places(sorter, count)) {
        for (size_t i = 0; i < count; i++)
            future_release(sorter->race.node.links[i].input);
        future_free(&sorter->race.node.future);
        sorter = NULL;
    }
    for (size_t i = 0; i < count; i++) {
        async_future *place;
        if (sorter) {
            sorter->places[i]->behind = future_retain(&sorter->race.node.future);
            place = future_retain(&sorter->places[i]->future);
        } else {
            place = async__future_out_of_memory(function.name);
        }
        memcpy((char *)futures + i * sizeof(void *), &place, sizeof(void *));
    }
    if (sorter) {
        atomic_init(&sorter->finished, 0);
        atomic_init(&sorter->race.resume_at, 0);
        atomic_init(&sorter->race.outstanding, sorter->race.node.count);
        future_release(start(&sorter->race.node, finish_sorter));
    }
}
