#include "families.h"

#include "calls.async.h"
#include "stacks.h"
#include "waits.h"

enum {
    MAX_GENERATIONS = 3,
    MAX_CHILDREN = 3
};

static ASYNC_FUTURE(void) submit_member(unsigned where, async_duration delay, struct ticket *ticket)
{
    switch (where) {
    case LEFT:
        return delay.ns ? member_left_after(delay, ticket) : member_left_async(ticket);
    case RIGHT:
        return delay.ns ? member_right_after(delay, ticket) : member_right_async(ticket);
    case STEAL:
        return delay.ns ? member_steal_after(delay, ticket) : member_steal_async(ticket);
    default:
        return delay.ns ? member_aside_after(delay, ticket) : member_aside_async(ticket);
    }
}

static void start_member(struct hand hand, struct family family)
{
    struct ticket *ticket = issue(hand, CALL);
    ticket->family = family;
    ticket->family.done = async_retain(family.done);
    mark(family.head, WATCHED);
    /* The waiter need not lend its place to make room for a submitter on another executor. */
    bool may_go_home = !hand.depth || world_current() == family.home || world.roomy[family.home];
    unsigned where = may_go_home && !one_in(hand.dice, 8) ? family.home : ASIDE;
    async_duration delay = now_and_then(hand, TIMERS, 16) ? moment(hand) : async_micros(0);
    ASYNC_FUTURE(void) call = submit_member(where, delay, ticket);
    if (now_and_then(hand, CANCELS, 8) && async_cancel(call))
        mark(ticket, NEVER);
    async_release(call);
}

static void start_counted_members(struct hand hand, struct family family)
{
    for (unsigned left = 1 + below(hand.dice, MAX_CHILDREN); left; left--) {
        async_count_up(family.done, 1);
        start_member(hand, family);
    }
}

void report_to_family(struct ticket *ticket)
{
    struct family family = ticket->family;
    mark(family.head, SETTLED);
    if (family.counts)
        async_count_down(family.done);
    else
        async_complete_void(family.done);
    async_release(family.done);
}

/* A member with a plain promise may leave it to one child, so that only the last one settles it. */
static void leave_promise_to_child(struct hand hand, struct family family)
{
    mark(family.head, SETTLED);
    start_member(hand, family);
    async_release(family.done);
}

void act_as_member(struct ticket *ticket)
{
    struct hand hand = {.dice = &ticket->dice, .depth = ticket->depth + 1};
    struct family family = ticket->family;
    body_begins(ticket);
    if (hand.depth <= MAX_DEPTH && one_in(hand.dice, 8) && ledger_has_room())
        raise_family(hand);
    if (!family.generations || one_in(hand.dice, 3) || !ledger_has_room()) {
        report_to_family(ticket);
    } else if (family.counts) {
        family.generations--;
        start_counted_members(hand, family);
        report_to_family(ticket);
    } else {
        family.generations--;
        leave_promise_to_child(hand, family);
    }
    ticket->returned = true;
}

void raise_family(struct hand hand)
{
    struct family family = {.head = issue(hand, OTHER)};
    family.counts = one_in(hand.dice, 2);
    family.generations = below(hand.dice, MAX_GENERATIONS);
    /* A thread of the program holds up no worker, so it can wait for any executor. */
    family.home = hand.depth ? world_home() : below(hand.dice, EXECUTORS);
    /* No marked function runs on the executor that is made in code. */
    if (family.home == MADE_IN_CODE)
        family.home = ASIDE;
    if (family.counts) {
        family.done = async_countdown(1);
        start_counted_members(hand, family);
        async_count_down(family.done);
    } else {
        family.done = async_promise(void);
        start_member(hand, family);
    }
    /* A drain may end a timeout early, and the timeout then cancels the promise. */
    if (wait_patiently(hand, family.done) == 0)
        EXPECT(marks(family.head, SETTLED) == marks(family.head, WATCHED));
    else
        EXPECT(enabled(SHUTDOWNS) && enabled(TIMED_WAITS));
    async_release(family.done);
}
