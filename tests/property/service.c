#include "service.h"

#include "attempts.h"
#include "calls.async.h"
#include "table.h"
#include "tuning.h"

enum {
    MAX_BATCH = 100
};

/* If one call's `after` is below another's `before`, it was accepted first. */
static uint64_t draw_number(void)
{
    static _Atomic uint64_t drawn;
    return atomic_fetch_add_explicit(&drawn, 1, memory_order_relaxed) + 1;
}

/* With no `batch`, the ticket is the first of its own. */
static struct ticket *issue_for(struct hand hand, unsigned function, struct ticket *batch)
{
    struct ticket *ticket = issue(hand, SERVED);
    ticket->adopts = function == DEFERRED_LEFT;
    ticket->may_time_out = bounds[function].times_out;
    ticket->service.function = function;
    ticket->service.key = below(hand.dice, KEYS);
    ticket->service.batch = batch ? batch : ticket;
    ticket->service.made_at = attempts_clock();
    ticket->service.before = draw_number();
    return ticket;
}

static int random_priority(struct hand hand)
{
    return (int)below(hand.dice, 5) - 2;
}

static ticket_future call(struct ticket *ticket, int priority)
{
    unsigned key = ticket->service.key;
    switch (ticket->service.function) {
    case KEYED_LEFT:
        return keyed_left_async(key, ticket);
    case DEFERRED_LEFT:
        return deferred_left_async(key, ticket);
    case RANKED_LEFT:
        return ranked_left_async(priority, ticket);
    case KEYED_RIGHT:
        return keyed_right_async(key_names[key], priority, ticket);
    case UNMARKED_RIGHT:
        return unmarked_right_async(ticket);
    default:
        return keyed_steal_async(key, priority, ticket);
    }
}

static struct ticket *submit_now(struct hand hand, struct ticket *ticket)
{
    ticket->future = call(ticket, random_priority(hand));
    atomic_store_explicit(&ticket->service.after, draw_number(), memory_order_relaxed);
    return ticket;
}

static struct ticket *submit_later(struct hand hand)
{
    bool is_left = one_in(hand.dice, 2);
    struct ticket *ticket = issue_for(hand, is_left ? KEYED_LEFT : KEYED_STEAL, NULL);
    unsigned key = ticket->service.key;
    ticket->future = is_left ? keyed_left_after(moment(hand), key, ticket)
                             : keyed_steal_after(moment(hand), key, random_priority(hand), ticket);
    return ticket;
}

/* Its key comes from an input that may have another holder. */
static struct ticket *submit_stage(struct hand hand)
{
    struct ticket *ticket = issue_for(hand, KEYED_RIGHT, NULL);
    ASYNC_FUTURE(const char *) key = echo_aside_async(key_names[ticket->service.key]);
    ticket->future = keyed_right_then(async_retain(key), random_priority(hand), ticket);
    if (one_in(hand.dice, 4))
        async_get_timed(key, NULL, moment(hand));
    async_release(key);
    return ticket;
}

struct ticket *submit_to_service(struct hand hand)
{
    if (now_and_then(hand, TIMERS, 16))
        return submit_later(hand);
    if (now_and_then(hand, STAGES, 8))
        return submit_stage(hand);
    return submit_now(hand, issue_for(hand, below(hand.dice, TICK_LEFT), NULL));
}

void submit_batch(struct hand hand)
{
    struct ticket *calls[MAX_BATCH];
    unsigned function = below(hand.dice, TICK_LEFT), count = 0;
    bool in_scope = now_and_then(hand, CANCELS, 3);
    async_scope *scope = in_scope ? async_scope_open(ASYNC_FOREVER) : NULL;
    for (unsigned most = below(hand.dice, MAX_BATCH); count < most && ledger_has_room(); count++) {
        calls[count] = issue_for(hand, function, count ? calls[0] : NULL);
        calls[count]->service.in_scope = in_scope;
        submit_now(hand, calls[count]);
    }
    if (in_scope) {
        ASYNC_FUTURE(void) closed = async_scope_close(scope);
        async_cancel(closed);
        ledger_read(async_take(closed, NULL));
    }
    for (unsigned i = 0; i < count; i++) {
        EXPECT(!in_scope || async_is_done(calls[i]->future));
        dispose(hand, calls[i]);
    }
}

void repeat_with_key(struct hand hand)
{
    async_schedule schedule = {moment(hand), async_micros(20), one_in(hand.dice, 2), NULL};
    ASYNC_FUTURE(void) repeated = tick_left_every(schedule, below(hand.dice, KEYS));
    async_get_timed(repeated, NULL, moment(hand));
    async_cancel(repeated);
    int code = async_take(repeated, NULL);
    EXPECT(code != 0);
    ledger_read(code);
}
