#include "calls.impl.h"

#include "attempts.h"
#include "context.h"
#include "families.h"
#include "moves.h"
#include "stacks.h"
#include "tail_calls.h"

#include <sched.h>
#include <string.h>

static void perform(struct ticket *ticket)
{
    body_begins(ticket);
    context_use();
    if (one_in(&ticket->dice, 64))
        sched_yield();
    move_in_body(ticket);
    if (one_in(&ticket->dice, 8)) {
        mark(ticket, FAILED);
        async_fail(ticket_code(ticket), "as the dice said");
    }
    ticket->returned = true;
}

static struct ticket *produce(struct ticket *ticket)
{
    perform(ticket);
    mark(ticket, MADE);
    return ticket;
}

void fire_left(struct ticket *ticket)
{
    perform(ticket);
}

void fire_right(struct ticket *ticket)
{
    perform(ticket);
}

struct ticket *call_left(struct ticket *ticket)
{
    return produce(ticket);
}

struct ticket *call_right(struct ticket *ticket)
{
    return produce(ticket);
}

struct ticket *call_steal(struct ticket *ticket)
{
    return produce(ticket);
}

void call_back(struct ticket **result, void *ticket)
{
    *result = produce(ticket);
    async_own_result(ticket_destroy);
}

struct ticket *carry_left(const char *text, struct ticket *shared, struct ticket *ticket)
{
    EXPECT(strcmp(text, LABEL) == 0);
    EXPECT(marks(shared, RETAINED) == 1 && marks(shared, RELEASED) == 0);
    return produce(ticket);
}

static void consume(struct ticket *input)
{
    EXPECT(input->returned);
    ticket_destroy(input);
}

struct ticket *stage_left(struct ticket *input, struct ticket *ticket)
{
    consume(input);
    stage_begins();
    struct ticket *result = produce(ticket);
    stage_ends();
    return result;
}

struct ticket *stage_steal(struct ticket *input, struct ticket *ticket)
{
    return stage_left_direct(input, ticket);
}

struct ticket *both_right(struct ticket *first, struct ticket *second, struct ticket *ticket)
{
    consume(first);
    return stage_left_direct(second, ticket);
}

ticket_future adopt_right(struct ticket *ticket)
{
    body_begins(ticket);
    ticket_future inner = call_left_async(ticket_new(CALL, &ticket->dice, ticket->depth + 1));
    ticket->returned = true;
    return inner;
}

void split(struct ticket *ticket, unsigned height)
{
    body_begins(ticket);
    if (height && ledger_has_room()) {
        struct split_frame frames[2];
        struct ticket *halves[2];
        for (size_t i = 0; i < 2; i++) {
            halves[i] = ticket_new(FORK, &ticket->dice, ticket->depth + 1);
            split_fork(&frames[i], halves[i], height - 1);
        }
        if (one_in(&ticket->dice, 8))
            sched_yield();
        if (one_in(&ticket->dice, 4))
            move_in_body(ticket);
        for (size_t i = 2; i-- > 0;) {
            split_join(&frames[i]);
            EXPECT(halves[i]->returned || marks(halves[i], DROPPED));
        }
    }
    ticket->returned = true;
}

void member_drop(struct ticket *ticket)
{
    ticket_drop(ticket);
    report_to_family(ticket);
}

void member_left(struct ticket *ticket)
{
    act_as_member(ticket);
}

void member_right(struct ticket *ticket)
{
    act_as_member(ticket);
}

void member_steal(struct ticket *ticket)
{
    act_as_member(ticket);
}

void member_aside(struct ticket *ticket)
{
    act_as_member(ticket);
}

ticket_future turn_left(struct ticket *ticket, unsigned turns)
{
    return take_turn(ticket, LEFT, turns);
}

ticket_future turn_right(struct ticket *ticket, unsigned turns)
{
    return take_turn(ticket, RIGHT, turns);
}

ticket_future turn_steal(struct ticket *ticket, unsigned turns)
{
    return take_turn(ticket, STEAL, turns);
}

struct ticket *keyed_left(unsigned key, struct ticket *ticket)
{
    EXPECT(key == ticket->service.key);
    attempt_begins(ticket);
    return attempt_work(ticket);
}

ticket_future deferred_left(long long key, struct ticket *ticket)
{
    EXPECT(key == ticket->service.key);
    attempt_begins(ticket);
    return finish_aside_async(ticket);
}

struct ticket *ranked_left(int priority, struct ticket *ticket)
{
    (void)priority;
    return unmarked_right_direct(ticket);
}

struct ticket *keyed_right(const char *key, int priority, struct ticket *ticket)
{
    EXPECT(strcmp(key, key_names[ticket->service.key]) == 0);
    return ranked_left_direct(priority, ticket);
}

struct ticket *unmarked_right(struct ticket *ticket)
{
    return keyed_left_direct(ticket->service.key, ticket);
}

struct ticket *keyed_steal(unsigned key, int priority, struct ticket *ticket)
{
    (void)priority;
    return keyed_left_direct(key, ticket);
}

void tick_left(unsigned key)
{
    attempt_tick(key);
}

struct ticket *finish_aside(struct ticket *ticket)
{
    return attempt_work(ticket);
}

const char *echo_aside(const char *text)
{
    return text;
}
