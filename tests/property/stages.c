#include "stages.h"

#include "calls.async.h"
#include "stacks.h"
#include "submits.h"
#include "table.h"

#include <stdlib.h>

enum {
    MAX_INPUTS = 4,
    MAX_CHAIN = 6
};

static void stage_back(struct ticket **result, struct ticket *const *input, void *ticket)
{
    EXPECT((*input)->returned);
    stage_begins();
    call_back(result, ticket);
    stage_ends();
}

struct ticket *add_stage(struct hand hand, ticket_future input)
{
    unsigned choice = hand.confined ? 0 : below(hand.dice, 4);
    struct ticket *ticket = issue(hand, choice ? STAGE : CALLBACK);
    if (choice == 0) {
        /* Inline, it runs on top of whoever settles the input, so it must not wait. */
        bool is_inline = one_in(hand.dice, 5);
        unsigned where = hand.confined ? hand.home : below(hand.dice, EXECUTORS);
        ticket->depth = is_inline ? MAX_DEPTH : ticket->depth;
        ticket->future = async_then(input, is_inline ? NULL : world.executors[where],
                                    struct ticket *, stage_back, ticket);
    } else if (choice == 1) {
        ticket->future = stage_left_then(input, ticket);
    } else if (choice == 2) {
        ticket->future = stage_steal_then(input, ticket);
    } else {
        ticket_future second = obtain(hand)->future;
        ticket->future = both_right_then_both(input, second, ticket);
    }
    return ticket;
}

static void count_link(int *result, const int *before, void *link)
{
    struct ticket *ticket = link;
    body_begins(ticket);
    ticket->returned = true;
    *result = *before + 1;
}

static void begin_chain(int *result, struct ticket *const *input, void *ticket)
{
    EXPECT((*input)->returned);
    count_link(result, &(int){0}, ticket);
}

void make_chain(struct hand hand)
{
    ticket_future input = obtain(hand)->future;
    ASYNC_FUTURE(int) last = async_then(input, NULL, int, begin_chain, issue(hand, CALLBACK));
    ASYNC_FUTURE(int) held = NULL;
    int length = 1 + (int)below(hand.dice, MAX_CHAIN), place = 1 + (int)below(hand.dice, MAX_CHAIN);
    for (int made = 1; made < length; made++) {
        if (made == place)
            held = async_retain(last);
        last = async_then(last, NULL, int, count_link, issue(hand, CALLBACK));
    }
    if (now_and_then(hand, CANCELS, 4))
        async_cancel(held ? held : last);
    if (held && one_in(hand.dice, 2)) {
        async_release(held);
        held = NULL;
    }
    int value, code = WATCHING_STACK(async_take(last, &value));
    ledger_read(code);
    EXPECT(code || value == length);
    if (held) {
        ledger_read(code = WATCHING_STACK(async_take(held, &value)));
        EXPECT(code || value == place);
    }
}

static void take_gathered(struct hand hand, ASYNC_FUTURE(struct ticket **) gathered, size_t count)
{
    struct ticket **results;
    if (now_and_then(hand, CANCELS, 4))
        async_cancel(gathered);
    if (one_in(hand.dice, 2)) {
        async_release(gathered);
        return;
    }
    int code = WATCHING_STACK(async_take(gathered, &results));
    ledger_read(code);
    for (size_t i = 0; i < count && !code; i++)
        ticket_destroy(results[i]);
    if (!code)
        free(results);
}

void combine(struct hand hand)
{
    ticket_future inputs[MAX_INPUTS];
    size_t count = 1 + below(hand.dice, MAX_INPUTS);
    for (size_t i = 0; i < count; i++)
        inputs[i] = obtain(hand)->future;
    unsigned choice = below(hand.dice, 5);
    if (choice == 0) {
        put_down(hand, holding(hand, async_any(inputs, count)));
    } else if (choice == 1) {
        put_down(hand, holding(hand, async_first_success(inputs, count)));
    } else if (choice == 2) {
        ledger_read(WATCHING_STACK(async_take(async_all(inputs, count), NULL)));
    } else if (choice == 3) {
        take_gathered(hand, async_gather(inputs, count), count);
    } else {
        async_as_completed(inputs, count);
        for (size_t i = 0; i < count; i++)
            put_down(hand, holding(hand, inputs[i]));
    }
}

static void complete(struct ticket *ticket, ticket_future promise)
{
    mark(ticket, MADE);
    ticket->returned = true;
    async_complete_owned(promise, ticket, ticket_destroy);
}

void make_promise(struct hand hand)
{
    ticket_future promise = async_promise(struct ticket *);
    bool abandons = one_in(hand.dice, 4);
    struct ticket *shown =
        abandons ? holding(hand, async_any(&(ticket_future){async_retain(promise)}, 1))
                 : holding(hand, async_retain(promise));
    struct ticket *displaced = swap_with_table(hand, shown);
    if (!abandons)
        complete(issue(hand, OTHER), promise);
    async_release(promise);
    if (displaced)
        dispose(hand, displaced);
}
