#include "waits.h"

#include "stacks.h"
#include "stages.h"
#include "submits.h"
#include "table.h"

enum {
    HOUR = 3600 /* The watchdog ends the test long before this many seconds have passed. */
};

static int wait_under_timeout(ASYNC_FUTURE(void) future)
{
    ASYNC_FUTURE(void) limited = async_timeout(async_retain(future), async_seconds(HOUR));
    int code = WATCHING_STACK(async_take(limited, NULL));
    ledger_read(code);
    return code;
}

int wait_patiently(struct hand hand, ASYNC_FUTURE(void) future)
{
    if (now_and_then(hand, TIMED_WAITS, 3)) {
        int code = WATCHING_STACK(async_get_timed(future, NULL, moment(hand)));
        EXPECT(code == ASYNC_ETIMEOUT || async_is_done(future));
    }
    async_duration limit = ASYNC_FOREVER;
    if (now_and_then(hand, TIMED_WAITS, 3))
        EXPECT(wait_under_timeout(future) != ASYNC_ETIMEOUT);
    else if (now_and_then(hand, TIMED_WAITS, 2))
        limit = async_seconds(HOUR);
    int code = WATCHING_STACK(async_get_timed(future, NULL, limit));
    EXPECT(async_is_done(future) && code != ASYNC_ETIMEOUT && code != ASYNC_EDEADLOCK);
    ledger_read(code);
    return code;
}

/* The body that submitted this one keeps `ticket->future` alive until this one has returned. */
static void wait_on_behalf(void *result, void *context)
{
    (void)result;
    struct ticket *ticket = context;
    body_begins(ticket);
    wait_patiently((struct hand){.dice = &ticket->dice, .depth = MAX_DEPTH},
                   async_ignore(ticket->future));
    ticket->returned = true;
}

/* This body waits for a body on another executor, which waits for the call. */
static void wait_through_aside(struct hand hand, struct ticket *call)
{
    struct ticket *ticket = issue(hand, CALLBACK);
    ticket->future = call->future;
    ASYNC_FUTURE(void) waiter = async_submit(world.executors[ASIDE], void, wait_on_behalf, ticket);
    ledger_read(WATCHING_STACK(async_take(waiter, NULL)));
}

void wait_for_own_call(struct hand hand)
{
    hand = confine(hand);
    struct ticket *ticket = submit(hand);
    if (now_and_then(hand, STAGES, 3))
        ticket = add_stage(hand, ticket->future);
    if (now_and_then(hand, COMBINATORS, 4)) {
        ticket_future inputs[] = {ticket->future, submit(hand)->future};
        ticket = holding(hand, async_first_success(inputs, 2));
    }
    if (one_in(hand.dice, 8))
        wait_through_aside(hand, ticket);
    wait_patiently(hand, async_ignore(ticket->future));
    take(ticket);
}
