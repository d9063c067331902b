#include "table.h"

#include "stacks.h"

enum {
    TABLE = 16
};

static _Atomic(struct ticket *) table[TABLE];

static void watch(void *result, struct ticket *const *value, const struct async_error *error,
                  void *ticket)
{
    (void)result;
    expect_own_stack();
    EXPECT(!value != !error);
    ticket_settled(ticket, error ? error->code : 0);
    mark(ticket, SETTLED);
}

bool await(struct ticket *ticket, async_duration limit)
{
    int code = WATCHING_STACK(async_get_timed(ticket->future, NULL, limit));
    if (!async_is_done(ticket->future)) {
        EXPECT(code == ASYNC_EDEADLOCK || (code == ASYNC_ETIMEOUT && limit.ns != INT64_MAX));
        return false;
    }
    int outcome = async_get(ticket->future, NULL);
    /* Between the two reads, the holder of a loop's first turn may take a later turn's result. */
    bool taken = code == 0 && outcome == ASYNC_ETAKEN && enabled(TAIL_CALLS);
    EXPECT(code == outcome || taken || code == ASYNC_ETIMEOUT || code == ASYNC_EDEADLOCK);
    ticket_settled(ticket, outcome);
    return true;
}

void take(struct ticket *ticket)
{
    struct ticket *result;
    if (!await(ticket, ASYNC_FOREVER)) {
        EXPECT(async_current_executor() || ticket->depth);
        async_release(ticket->future);
    } else if (async_take(ticket->future, &result) == 0) {
        EXPECT(result == ticket || ticket->sort == OTHER || ticket->adopts);
        EXPECT(result->returned);
        ticket_destroy(result);
    }
}

void cancel(struct ticket *ticket)
{
    if (async_cancel(ticket->future))
        mark(ticket, NEVER);
}

void dispose(struct hand hand, struct ticket *ticket)
{
    if (now_and_then(hand, CANCELS, 4))
        cancel(ticket);
    if (now_and_then(hand, TIMEOUTS, 16))
        await(ticket, moment(hand));
    unsigned choice = below(hand.dice, 3);
    if (choice == 0) {
        take(ticket);
    } else if (choice == 1) {
        async_release(ticket->future);
    } else {
        mark(ticket, WATCHED);
        async_release(async_handle(ticket->future, NULL, void, watch, ticket));
    }
}

struct ticket *swap_with_table(struct hand hand, struct ticket *ticket)
{
    return atomic_exchange(&table[below(hand.dice, TABLE)], ticket);
}

void put_down(struct hand hand, struct ticket *ticket)
{
    if (!hand.depth)
        ticket = swap_with_table(hand, ticket);
    if (ticket)
        dispose(hand, ticket);
}

void clear_table(void)
{
    for (size_t i = 0; i < TABLE; i++) {
        struct ticket *ticket = atomic_exchange(&table[i], NULL);
        if (!ticket)
            continue;
        EXPECT(async_is_done(ticket->future));
        take(ticket);
    }
}
