#include "moves.h"

#include "families.h"
#include "holds.h"
#include "service.h"
#include "stages.h"
#include "submits.h"
#include "table.h"
#include "tail_calls.h"
#include "waits.h"

/* A drain waits for running bodies, so none may hold its worker meanwhile. */
static void drain(void)
{
    holds_suspend();
    EXPECT(async_shutdown() == 0);
    holds_resume();
}

static void shut_down(struct hand hand)
{
    async_executor *executor = world.executors[below(hand.dice, EXECUTORS)];
    unsigned choice = below(hand.dice, 8);
    if (choice == 0)
        async_executor_stop(executor);
    else if (choice == 1)
        async_executor_shutdown(executor);
    else
        drain();
}

static void inspect(struct hand hand)
{
    FILE *sink = fopen("/dev/null", "we");
    EXPECT(sink && async_dump(sink) == 0 && async_write_metrics(sink) == 0 && fclose(sink) == 0);
    async_executor_await_idle(world.executors[below(hand.dice, EXECUTORS)], moment(hand));
}

static void make_call(struct hand hand)
{
    if (one_in(hand.dice, 4)) {
        fire(hand);
    } else if (now_and_then(hand, COMBINATORS, 8)) {
        combine(hand);
    } else if (now_and_then(hand, STAGES, 12)) {
        make_chain(hand);
    } else if (now_and_then(hand, STAGES, 3)) {
        struct ticket *input = obtain(hand);
        bool shared = one_in(hand.dice, 8);
        if (shared)
            put_down(hand, add_stage(hand, async_retain(input->future)));
        put_down(hand, add_stage(hand, input->future));
    } else if (now_and_then(hand, TIMEOUTS, 8)) {
        put_down(hand, holding(hand, async_timeout(obtain(hand)->future, moment(hand))));
    } else if (!hand.confined && now_and_then(hand, TAIL_CALLS, 40)) {
        put_down(hand, start_tail_calls(hand));
    } else {
        put_down(hand, submit(hand));
    }
}

void move(struct dice *dice)
{
    struct hand hand = {.dice = dice};
    if (now_and_then(hand, BURSTS, 100))
        burst(hand);
    else if (now_and_then(hand, RESIZES, 100))
        world_resize(dice);
    else if (now_and_then(hand, SHUTDOWNS, 400))
        shut_down(hand);
    else if (now_and_then(hand, INSPECTION, 300))
        inspect(hand);
    else if (now_and_then(hand, REPEATS, 200))
        repeat(hand);
    else if (now_and_then(hand, SERVICE, 100))
        submit_batch(hand);
    else if (enabled(SERVICE) && now_and_then(hand, REPEATS, 200))
        repeat_with_key(hand);
    else if (now_and_then(hand, HOLDS, 50))
        hold_or_release(hand);
    else if (now_and_then(hand, FORKS, 30))
        fork_tree(hand);
    else if (now_and_then(hand, FAMILIES, 100))
        raise_family(hand);
    else if (now_and_then(hand, TAIL_CALLS, 20))
        dispose_of_middle(hand);
    else if (now_and_then(hand, PROMISES, 10))
        make_promise(hand);
    else
        make_call(hand);
}

void move_in_body(struct ticket *ticket)
{
    struct hand hand = {.dice = &ticket->dice, .depth = ticket->depth + 1};
    if (hand.depth > MAX_DEPTH || !ledger_has_room())
        return;
    /* A call may stay queued on another executor for as long as one of its workers is held. */
    if (ticket->confined || enabled(HOLDS))
        hand = confine(hand);
    if (now_and_then(hand, NESTING, 5))
        make_call(hand);
    else if (now_and_then(hand, TIMED_WAITS, 12))
        wait_for_own_call(hand);
    else if (now_and_then(hand, FAMILIES, 16))
        raise_family(hand);
}
