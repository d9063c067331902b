#include "tail_calls.h"

#include "calls.async.h"
#include "stacks.h"
#include "table.h"

enum {
    MAX_TURNS = 40, /* On a sync executor the turns nest, so this also bounds the stack. */
    MIDDLES = 2
};

static _Atomic(struct ticket *) middles[MIDDLES];

/* The last turn is an ordinary call, which makes an owned result or fails. */
static ticket_future submit_turn(struct hand hand, unsigned where, unsigned turns)
{
    struct ticket *ticket = issue(hand, CALL);
    switch (where) {
    case LEFT:
        return turns ? turn_left_async(ticket, turns - 1) : call_left_async(ticket);
    case RIGHT:
        return turns ? turn_right_async(ticket, turns - 1) : call_right_async(ticket);
    default:
        return turns ? turn_steal_async(ticket, turns - 1) : call_steal_async(ticket);
    }
}

static unsigned random_executor(struct hand hand)
{
    return below(hand.dice, MADE_IN_CODE);
}

struct ticket *start_tail_calls(struct hand hand)
{
    unsigned where = random_executor(hand);
    return holding(hand, submit_turn(hand, where, 1 + below(hand.dice, MAX_TURNS)));
}

/* A body must not wait for a stranger's future, so it only releases the one that it displaces. */
static void retain_middle(struct hand hand, ticket_future future)
{
    struct ticket *middle = holding(hand, async_retain(future));
    struct ticket *displaced = atomic_exchange(&middles[below(hand.dice, MIDDLES)], middle);
    if (displaced)
        async_release(displaced->future);
}

ticket_future take_turn(struct ticket *ticket, unsigned where, unsigned turns)
{
    struct hand hand = {.dice = &ticket->dice, .depth = ticket->depth};
    body_begins(ticket);
    /* Two pools that have held workers could wait for room in each other's queues for ever. */
    if (!enabled(HOLDS) && one_in(hand.dice, 8))
        where = random_executor(hand);
    ticket_future next = submit_turn(hand, where, ledger_has_room() ? turns : 0);
    if (one_in(hand.dice, 8))
        retain_middle(hand, next);
    if (now_and_then(hand, CANCELS, 64))
        async_cancel(next);
    ticket->returned = true;
    return next;
}

void dispose_of_middle(struct hand hand)
{
    struct ticket *middle = atomic_exchange(&middles[below(hand.dice, MIDDLES)], NULL);
    if (!middle)
        return;
    if (now_and_then(hand, CANCELS, 4))
        cancel(middle);
    if (one_in(hand.dice, 2))
        EXPECT(await(middle, ASYNC_FOREVER));
    async_release(middle->future);
}

void clear_middles(void)
{
    for (size_t i = 0; i < MIDDLES; i++) {
        struct ticket *middle = atomic_exchange(&middles[i], NULL);
        if (!middle)
            continue;
        EXPECT(async_is_done(middle->future));
        async_release(middle->future);
    }
}
