/* async_as_completed. No program holds its sorter, which a cancel only passes through. */
#include "executor/cancel.h"
#include "future/node.h"
#include "wait/wait.h"

static struct async_function function = {.name = "async_as_completed"};

static void arrive(struct node *node)
{
    if (node_arrive_and_claim(node))
        async__node_finish(node, OWN_VALUE);
}

static void fire(struct link *link)
{
    struct sorter *sorter = (struct sorter *)link->owner;
    async_future *place = &sorter->places[atomic_fetch_add(&sorter->next_place, 1)]->future;
    if (future_claim(place, STARTED))
        async__abandon(place, async__outcome_of(link->input), CANCEL_ALL);
    else
        future_release(place);
    atomic_fetch_sub(&sorter->race.outstanding, 1);
    arrive(&sorter->race.node);
}

/* With no memory it ends the sorter, and returns false. */
static bool make_places(struct sorter *sorter, size_t count, unsigned code)
{
    struct node *node = &sorter->race.node;
    sorter->places = (void *)(node->links + count);
    size_t made = 0;
    while (made < count && (sorter->places[made] = async__promise_new((async__type){0, 1, code})))
        made++;
    if (made == count)
        return true;
    while (made--)
        future_release(&sorter->places[made]->future);
    for (size_t i = 0; i < count; i++)
        async__end_loan(node->links[i].input);
    future_free(&node->future);
    return false;
}

void async_future_as_completed(void *futures, size_t count, unsigned code)
{
    static const struct node_kind kind = {.fire = fire, .needs = NEEDS_ANY};
    struct shape shape = {.head = sizeof(struct sorter), .tail = count * sizeof(struct promise *)};
    struct sorter *sorter =
        (struct sorter *)async__node_new(&function, &kind, shape, futures, count, code);
    if (!sorter)
        async__end_loans(futures, count);
    else if (!make_places(sorter, count, code))
        sorter = NULL;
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
    if (!sorter)
        return;
    struct node *node = &sorter->race.node;
    node->future.traits |= ALWAYS_RUNS;
    atomic_init(&sorter->open_places, count);
    atomic_init(&sorter->next_place, 0);
    atomic_init(&sorter->race.resume_at, 0);
    atomic_init(&sorter->race.outstanding, node->count);
    async__node_follow(node);
    arrive(node);
    future_drop_reference(&node->future);
}
