/*
 * A stage that is given the only handle of another inline stage is that stage's successor. It marks
 * the earlier stage's list LINKS_CHAINED, and stays in the list even if it is cancelled. It does
 * not stay for long then, because the cancel reaches the earlier stage too. The link's reference
 * therefore keeps the successor alive, and the thread that ran the earlier stage can claim the
 * successor without locking the list.
 *
 * Once the successor is claimed, no cancel or waiter can reach the earlier stage through it. If
 * nobody has a reference from before then, the earlier stage settles with plain stores.
 */
#include "submit/chain.h"

#include "executor/ancestry.h"
#include "executor/run.h"
#include "future/node.h"
#include "submit/stage.h"
#include "task/loan.h"

static void fire(struct link *link);
static const struct node_kind first_kind = {.fire = fire, .needs = NEEDS_ALL};
static const struct node_kind successor_kind = {
    .fire = fire, .needs = NEEDS_ALL, .stays_listed = true};

/* Settles a stage that has succeeded. Returns its successor, claimed, if that is to run next. */
static ALWAYS_INLINE struct node *hand_over(async_future *done)
{
    /* Pairs with the exchange in follow_as_successor. */
    uintptr_t word = atomic_load_explicit(&done->links, memory_order_acquire);
    struct link *link = pointer_of(word);
    if ((word & LINKS_TAGS) != LINKS_CHAINED || async__self.firing->first ||
        !future_claim(&link->owner->future, STARTED)) {
        async__settle(done, OWN_VALUE);
        return NULL;
    }
    uint64_t state = atomic_load(&done->state);
    if (LIKELY(state / REFERENCE == 2)) {
        STORE_RELAXED(&done->links, LINKS_CLOSED);
        STORE_RELAXED(&done->state, state + SETTLED - REFERENCE);
    } else {
        async__link_detach(link);
        async__settle(done, OWN_VALUE);
    }
    return link->owner;
}

static CALLS_BY_CAST void fire(struct link *link)
{
    struct node *stage = link->owner;
    if (link->code) {
        async__stage_pass_on(stage, link);
        return;
    }
    UNCANCELLABLE_ON_CALLER;
    note_borrowed_inputs(stage);
    if (!node_claim(stage, STARTED))
        return;
    async_future *holder = future_holder(link->input);
    if (holder->function->result.carry > ASYNC_CARRY_BORROW) {
        async__task_run(&stage->future);
        return;
    }
    for (const void *value = future_frame(holder); stage; stage = hand_over(&stage->future)) {
        void *result = future_frame(&stage->future);
        const struct callback *callback = callback_before(result);
        struct call call;
        bool deferring = call_begin(&call, &stage->future);
        ((void (*)(void *, const void *, void *))callback->function)(result, value,
                                                                     callback->context);
        if (!call_end(&call, deferring)) {
            async__call_finish(&call);
            return;
        }
        if (stage->future.traits & HAS_PARENT)
            async__family_release(*parent_slot(&stage->future));
        stage->count = 0;
        future_release_holder(stage->links->input);
        value = result;
    }
}

static bool can_have_successor(async_future *input, const struct async_function *function)
{
    return input->function == function && !input->executor &&
           !(LOAD_RELAXED(&input->state) & HOLDERS) && !future_inherited(input);
}

static bool follow_as_successor(struct link *link)
{
    uintptr_t empty = 0;
    link->next = link->previous = link;
    link->owner->kind = &successor_kind;
    if (atomic_compare_exchange_strong(&link->input->links, &empty,
                                       (uintptr_t)link | LINKS_CHAINED))
        return true;
    link->owner->kind = &first_kind;
    return false;
}

static ALWAYS_INLINE struct node *lay_out(struct job job, size_t size, size_t align,
                                          struct family *parent)
{
    job.size = size;
    job.align = align;
    struct node_layout layout = {sizeof(struct node), 1, &first_kind};
    return (struct node *)task_lay_out(&job, HAS_CALLBACK, layout, parent, (struct extra_room){0});
}

async_future *async__chain(async_future *input, struct async_function *function,
                           async__callback callback, void *context, async__type result)
{
    struct family *parent;
    if (UNLIKELY(instruments_enabled() || current_stop_context()->scope ||
                 !parent_for_new_call(&parent)))
        return NULL;
    struct job job = {.function = function, .callback = {callback, context}, .type = result.code};
    /* Most results fit in a word, and a layout that is constant saves a third of the time. */
    bool fits_word = result.size <= sizeof(uint64_t) && result.align <= alignof(uint64_t);
    struct node *stage = fits_word && !parent
                             ? lay_out(job, sizeof(uint64_t), alignof(uint64_t), NULL)
                             : lay_out(job, result.size, result.align, parent);
    if (UNLIKELY(!stage)) {
        async__family_release(parent);
        return NULL;
    }
    atomic_init(&stage->future.state, WAITING | HAS_LINKS | 2 * REFERENCE);
    stage->count = 1;
    struct link *link = stage->links;
    link->input = input;
    link->owner = stage;
    if (!can_have_successor(input, function) || !follow_as_successor(link))
        link_follow(link);
    return &stage->future;
}
