#include "submits.h"

#include "calls.async.h"
#include "service.h"
#include "stacks.h"
#include "table.h"

#include <string.h>

enum {
    MAX_BURST = 2000 /* past a segment of the queue */
};

static struct ticket *submit_confined(struct hand hand)
{
    struct ticket *ticket = issue(hand, CALLBACK);
    async_executor *executor = world.executors[one_in(hand.dice, 8) ? ASIDE : hand.home];
    async_duration delay = now_and_then(hand, TIMERS, 16) ? moment(hand) : async_micros(0);
    ticket->future = async_submit_after(executor, delay, struct ticket *, call_back, ticket);
    return ticket;
}

struct ticket *submit(struct hand hand)
{
    if (hand.confined)
        return submit_confined(hand);
    if (now_and_then(hand, SERVICE, 3))
        return submit_to_service(hand);
    unsigned choice = below(hand.dice, 8);
    struct ticket *ticket = issue(hand, choice < 2 ? CALLBACK : CALL);
    async_duration delay = now_and_then(hand, TIMERS, 16) ? moment(hand) : async_micros(0);
    char label[] = LABEL;
    ticket->adopts = choice == 3;
    if (choice < 2)
        ticket->future =
            async_submit_after(world.executors[choice ? MADE_IN_CODE : below(hand.dice, EXECUTORS)],
                               delay, struct ticket *, call_back, ticket);
    else if (choice == 2)
        ticket->future = carry_left_async(label, ticket, ticket);
    else if (choice == 3)
        ticket->future = adopt_right_async(ticket);
    else if (choice == 4)
        ticket->future = call_steal_async(ticket);
    else if (choice == 5)
        ticket->future = delay.ns ? call_right_after(delay, ticket) : call_right_async(ticket);
    else
        ticket->future = delay.ns ? call_left_after(delay, ticket) : call_left_async(ticket);
    explicit_bzero(label, sizeof label);
    return ticket;
}

struct ticket *obtain(struct hand hand)
{
    struct ticket *ticket = hand.depth ? NULL : swap_with_table(hand, NULL);
    return ticket ? ticket : submit(hand);
}

void fire(struct hand hand)
{
    if (hand.confined)
        async_release(submit_confined(hand)->future);
    else
        (one_in(hand.dice, 2) ? fire_left : fire_right)(issue(hand, CALL));
}

void burst(struct hand hand)
{
    struct ticket *calls[MAX_BURST];
    size_t count = 0;
    bool cancels = now_and_then(hand, CANCELS, 2);
    for (unsigned left = below(hand.dice, MAX_BURST); left && ledger_has_room(); left--) {
        if (cancels) {
            calls[count] = issue(hand, CALL);
            calls[count]->future = call_left_async(calls[count]);
            count++;
        } else {
            fire(hand);
        }
    }
    while (count--) {
        if (!one_in(hand.dice, 16))
            cancel(calls[count]);
        async_release(calls[count]->future);
    }
}

void fork_tree(struct hand hand)
{
    struct ticket *root = issue(hand, CALL);
    ledger_read(async_take(split_async(root, below(hand.dice, 7)), NULL));
}

struct runs {
    atomic_bool in_progress;
    unsigned count; /* not atomic: runs are ordered, and precede the settling */
};

static void run_again(void *context)
{
    struct runs *runs = context;
    expect_own_stack();
    EXPECT(!atomic_exchange_explicit(&runs->in_progress, true, memory_order_relaxed));
    runs->count++;
    atomic_store_explicit(&runs->in_progress, false, memory_order_relaxed);
}

void repeat(struct hand hand)
{
    struct runs runs = {0};
    async_schedule schedule = {moment(hand), async_micros(20), one_in(hand.dice, 2), NULL};
    ASYNC_FUTURE(void)
    repeated =
        async_repeat(world.executors[below(hand.dice, EXECUTORS)], schedule, run_again, &runs);
    async_get_timed(repeated, NULL, moment(hand));
    async_cancel(repeated);
    int code = async_take(repeated, NULL);
    bool refused = (code == ASYNC_EREJECTED || code == ASYNC_EDISCARDED) && !runs.count;
    EXPECT(code == ASYNC_ECANCELLED || code == ASYNC_ESHUTDOWN || refused);
    EXPECT(!runs.in_progress);
    runs.count = 0; /* races with any run that outlasts the future */
}
