#include "submit/chain.h"

#include "executor/run.h"
#include "future/node.h"
#include "submit/stage.h"
#include "task/loan.h"

_Static_assert(sizeof(struct chained) <= 2 * CACHE_LINE, "it should fit the second size of block");

static void fire(struct link *link);
static const struct node_kind chained_kind = {.fire = fire, .needs = NEEDS_ALL};

/*
 * Settles a stage that has succeeded. If the next in the chain is all that holds or awaits it, and
 * it is that one's turn, returns it claimed; otherwise fires the links as usual and returns NULL.
 */
static struct chained *hand_over(async_future *done)
{
    struct link *link = async__close_links(done);
    async_future *next =
        link && link->next == link && link->owner && link->owner->kind == &chained_kind
            ? &link->owner->future
            : NULL;
    if (!next || async__self.firing->first || atomic_load(&done->state) / REFERENCE != 2 ||
        !future_claim(next, STARTED)) {
        async__settle_closed(done, link);
        return NULL;
    }
    /* With the next claimed, nobody can reach this one through it any more. */
    uint64_t state = atomic_load(&done->state);
    if (LIKELY(state / REFERENCE == 2))
        STORE_RELAXED(&done->state, state + SETTLED - REFERENCE);
    else
        async__settle_closed(done, NULL);
    return (struct chained *)next;
}

static CALLS_BY_CAST void fire(struct link *link)
{
    struct chained *stage = (struct chained *)link->owner;
    if (link->code) {
        async__stage_pass_on(&stage->node, link);
        return;
    }
    note_borrowed_inputs(&stage->node);
    if (!node_claim(&stage->node, STARTED))
        return;
    async_future *holder = future_holder(link->input);
    if (holder->function->result.carry > ASYNC_CARRY_BORROW) {
        async__task_run(&stage->node.future);
        return;
    }
    for (const void *value = future_frame(holder); stage; stage = hand_over(&stage->node.future)) {
        struct call call;
        bool deferring = call_begin(&call, &stage->node.future);
        ((void (*)(void *, const void *, void *))stage->callback.function)(stage->result, value,
                                                                           stage->callback.context);
        if (!call_end(&call, deferring)) {
            async__call_finish(&call);
            return;
        }
        stage->node.count = 0;
        future_release_holder(stage->link.input);
        value = stage->result;
    }
}

async_future *async__chain(async_future *input, struct async_function *function,
                           async__callback callback, void *context, async__type result)
{
    struct chained *stage;
    if (UNLIKELY(result.size > sizeof stage->result || result.align > alignof(void *) ||
                 instruments_enabled() || async__self.call || async__self.stop.scope))
        return NULL;
    struct shape shape = {offsetof(struct chained, result), sizeof stage->result, alignof(void *),
                          sizeof stage->link, result.code};
    stage = (struct chained *)future_new(function, shape, WAITING | HAS_LINKS | 2 * REFERENCE,
                                         IS_NODE | HAS_CALLBACK);
    if (UNLIKELY(!stage))
        return NULL;
    stage->node.kind = &chained_kind;
    stage->node.links = &stage->link;
    stage->node.count = 1;
    stage->callback.function = callback;
    stage->callback.context = context;
    memset(stage->result, 0, sizeof stage->result);
    stage->link.input = input;
    stage->link.owner = &stage->node;
    link_follow(&stage->link);
    return &stage->node.future;
}
