/* Combinators over arrays of futures. None runs a callback, so none needs an executor. */
#include "executor/cancel.h"
#include "future/node.h"
#include "future/value.h"
#include "wait/wait.h"

#include <stdlib.h>

static async_future *out_of_memory(const struct async_function *function, const void *futures,
                                   size_t count)
{
    async__end_loans(futures, count);
    return async__future_out_of_memory(function->name);
}

/* For a node whose gate counts one decision, and not every input. */
static void make_race(struct race *race)
{
    atomic_init(&race->node.gate, race->node.count ? 2 : 1);
    atomic_init(&race->winner, NULL);
    atomic_init(&race->outstanding, race->node.count);
    atomic_init(&race->resume_at, 0);
}

/* An input that is passed over decides the race only if every input was. */
static void enter_race(struct link *link, bool pass_over, void (*finish)(struct node *node))
{
    struct race *race = (struct race *)link->owner;
    if (pass_over && atomic_fetch_sub(&race->outstanding, 1) != 1)
        future_drop_reference(&race->node.future);
    else if (async__race_decide(race, link))
        finish(&race->node);
}

/* If a failure has decided the race, settles it with that and returns true. */
static bool fail_fast(struct node *node)
{
    const struct link *winner = atomic_load(&((struct race *)node)->winner);
    bool failed = winner && future_failure(winner->input);
    if (failed)
        async__abandon(&node->future, async__outcome_of(winner->input), CANCEL_ALL);
    return failed;
}

/* Follows the inputs and arrives as the builder. */
static async_future *start(struct node *node, void (*ready)(struct node *node))
{
    async__node_follow(node);
    if (node_arrive_and_claim(node))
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
    if (node_arrive_and_claim(node))
        finish_all(node);
}

static void finish_all_or_fail(struct node *node)
{
    if (!fail_fast(node))
        async__node_finish(node, OWN_VALUE);
}

static void fire_all_or_fail(struct link *link)
{
    enter_race(link, !link->code, finish_all_or_fail);
}

async_future *async_future_all(const void *futures, size_t count, bool fails_fast)
{
    static struct async_function functions[] = {{.name = "async_all"},
                                                {.name = "async_all_or_fail"}};
    static const struct node_kind kinds[] = {{.fire = fire_all, .needs = NEEDS_ALL},
                                             {.fire = fire_all_or_fail, .needs = NEEDS_ALL}};
    struct shape shape = {.head = sizeof(struct race), .type = ASYNC__VOID_CODE};
    struct node *node = async__node_new(&functions[fails_fast], &kinds[fails_fast], shape, futures,
                                        count, ASYNC__VOID_CODE);
    if (!node)
        return out_of_memory(&functions[fails_fast], futures, count);
    if (fails_fast)
        make_race((struct race *)node);
    return start(node, fails_fast ? finish_all_or_fail : finish_all);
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

static void take_values(struct node *node);

static void fire_after_reader(struct link *link)
{
    struct node *helper = link->owner, *gather = *(struct node **)future_frame(&helper->future);
    if (!node_claim(helper, STARTED))
        return;
    async__node_finish(helper, OWN_VALUE);
    take_values(gather);
}

/* Goes on with the gather once a stage has stopped reading `input`. False if there is no memory. */
static bool await_reader(struct node *gather, async_future *input)
{
    static struct async_function function = {.name = "async_gather"};
    static const struct node_kind kind = {.fire = fire_after_reader, .needs = NEEDS_ALL};
    async_future *done = async__reader_done(input);
    struct failure *failure = future_settled(done) ? future_failure(done) : NULL;
    struct shape shape = {sizeof(struct node), sizeof(struct node *), alignof(struct node *), 0, 0};
    struct node *helper =
        failure ? NULL : async__node_new(&function, &kind, shape, &done, 1, ASYNC__VOID_CODE);
    if (!helper) {
        if (failure)
            failure_read(failure);
        future_release(done);
        return false;
    }
    *(struct node **)future_frame(&helper->future) = gather;
    atomic_fetch_sub(&helper->future.state, 2 * REFERENCE); /* only its link holds it */
    async__link_follow(&helper->links[0]);
    return true;
}

static void take_values(struct node *node)
{
    struct gathered *gathered = future_frame(&node->future);
    int code = gathered->values ? 0 : ASYNC_ENOMEM;
    while (gathered->count < node->count && !code) {
        code = async__value_read(node->links[gathered->count].input,
                                 gathered->values + gathered->count * gathered->size,
                                 gathered->size, READ_TAKE);
        gathered->count += !code;
    }
    if (code == VALUE_BEING_READ && await_reader(node, node->links[gathered->count].input))
        return;
    if (code) {
        destroy_gathered(gathered);
        code = code == VALUE_BEING_READ ? ASYNC_ENOMEM : code;
        async__node_finish(node,
                           outcome_failed(async__failure(code, node->future.function->name, NULL)));
    } else {
        async__settle(&node->future, OWN_VALUE);
    }
}

static void finish_gather(struct node *node)
{
    if (async__node_failed_input(node)) {
        finish_all(node);
        return;
    }
    struct gathered *gathered = future_frame(&node->future);
    size_t align = gathered->align > sizeof(void *) ? gathered->align : sizeof(void *);
    uint64_t bytes = (uint64_t)gathered->size * node->count + 1;
    if (bytes <= PTRDIFF_MAX)
        gathered->values = aligned_alloc(align, align_up((size_t)bytes, align));
    take_values(node);
}

static void fire_gather(struct link *link)
{
    struct node *node = link->owner;
    if (node_arrive_and_claim(node))
        finish_gather(node);
}

static void finish_gather_or_fail(struct node *node)
{
    if (!fail_fast(node))
        finish_gather(node);
}

static void fire_gather_or_fail(struct link *link)
{
    enter_race(link, !link->code, finish_gather_or_fail);
}

async_future *async_future_gather(const void *futures, size_t count, bool fails_fast,
                                  async__type type)
{
    static struct async_function functions[] = {
        {.name = "async_gather", .result = {.carry = ASYNC_CARRY_OWN, .release = destroy_gathered}},
        {.name = "async_gather_or_fail",
         .result = {.carry = ASYNC_CARRY_OWN, .release = destroy_gathered}}};
    static const struct node_kind kinds[] = {
        {.fire = fire_gather, .destroy = async__node_let_go, .needs = NEEDS_ALL},
        {.fire = fire_gather_or_fail, .destroy = async__node_let_go, .needs = NEEDS_ALL}};
    struct shape shape = {sizeof(struct race), sizeof(struct gathered), alignof(struct gathered), 0,
                          ASYNC__CODE(void *)};
    struct node *node = async__node_new(&functions[fails_fast], &kinds[fails_fast], shape, futures,
                                        count, type.code);
    if (!node)
        return out_of_memory(&functions[fails_fast], futures, count);
    *(struct gathered *)future_frame(&node->future) =
        (struct gathered){.size = type.size, .align = type.align, .node = node};
    if (fails_fast)
        make_race((struct race *)node);
    return start(node, fails_fast ? finish_gather_or_fail : finish_gather);
}

static void finish_race(struct node *node)
{
    const struct link *winner = atomic_load(&((struct race *)node)->winner);
    /* Nobody was waiting for a promise that lost without ever being settled. */
    for (uint32_t i = 0; i < node->count; i++) {
        async_future *input = node->links[i].input;
        if (input != winner->input)
            atomic_fetch_or(&input->state, LOST_RACE);
        struct failure *failure = future_settled(input) ? future_failure(input) : NULL;
        if (failure && failure->error.code == ASYNC_EABANDONED &&
            failure != future_failure(winner->input))
            failure_read(failure);
    }
    async__abandon(&node->future, async__outcome_of(winner->input), CANCEL_BORROWERS);
}

static void fire_any(struct link *link)
{
    enter_race(link, link->code == ASYNC_EABANDONED, finish_race);
}

static void fire_first_success(struct link *link)
{
    enter_race(link, link->code != 0, finish_race);
}

static async_future *start_race(struct async_function *function, const struct node_kind *kind,
                                const void *futures, size_t count, unsigned code)
{
    if (count == 0)
        return async__future_failed(async__failure(ASYNC_EINVAL, function->name,
                                                   "%s was given no futures", function->name));
    struct race *race = (struct race *)async__node_new(
        function, kind, (struct shape){.head = sizeof *race, .type = code}, futures, count, code);
    if (!race)
        return out_of_memory(function, futures, count);
    make_race(race);
    return start(&race->node, finish_race);
}

async_future *async_future_any(const void *futures, size_t count, unsigned code)
{
    static struct async_function function = {.name = "async_any"};
    static const struct node_kind kind = {.fire = fire_any, .needs = NEEDS_ANY};
    return start_race(&function, &kind, futures, count, code);
}

async_future *async_future_first_success(const void *futures, size_t count, unsigned code)
{
    static struct async_function function = {.name = "async_first_success"};
    static const struct node_kind kind = {.fire = fire_first_success, .needs = NEEDS_ANY};
    return start_race(&function, &kind, futures, count, code);
}
