/* Inline stages that each consume the one before, and so hand over to each other directly. */
#include "fixture.h"

#include <stdalign.h>

enum {
    LENGTH = 6,
    RACES = SCALED(20000)
};

struct wide {
    alignas(64) int first;
    char middle[300];
    int last;
};

static void widen(struct wide *result, const int *value, void *is_sound)
{
    if ((uintptr_t)result % alignof(struct wide) || result->first || result->last)
        *(bool *)is_sound = false;
    result->first = *value;
    result->last = 1;
}

static void narrow(int *result, const struct wide *value, void *unused)
{
    (void)unused;
    *result = value->first + value->last;
}

static int run_results_of_both_sizes(void *is_sound)
{
    ASYNC_FUTURE(int) head = async_promise(int), tail = async_retain(head);
    for (int i = 0; i < LENGTH; i++) {
        ASYNC_FUTURE(struct wide) wide = async_then(tail, NULL, struct wide, widen, is_sound);
        tail = async_then(wide, NULL, int, narrow, NULL);
    }
    (void)async_complete(head, 0);
    async_release(head);
    return outcome(tail);
}

TEST(successors_carry_results_of_any_size_and_alignment_in_a_body_or_outside_one)
{
    bool is_sound = true;
    CHECK_EQ(run_results_of_both_sizes(&is_sound), LENGTH);
    CHECK_GIVES(run_async(run_results_of_both_sizes, &is_sound), LENGTH);
    CHECK(is_sound);
}

/* A typedef can ask for more alignment than its size. */
typedef int lone_int __attribute__((aligned(64)));

static void add_offset(lone_int *result, const lone_int *value, void *unused)
{
    (void)unused;
    /* Otherwise the compiler would take the alignment from the type. */
    volatile uintptr_t address = (uintptr_t)result;
    *result = *value + (int)(address % alignof(lone_int));
}

TEST(a_small_result_gets_all_the_alignment_that_its_type_asks_for)
{
    ASYNC_FUTURE(lone_int) tail = async_completed(lone_int, 0);
    for (int i = 0; i < LENGTH; i++)
        tail = async_then(tail, NULL, lone_int, add_offset, NULL);
    lone_int offsets = -1;
    CHECK_EQ(async_take(tail, &offsets), 0);
    CHECK_EQ(offsets, 0);
}

static void count_and_fail_at(int *result, const int *value, void *place)
{
    tick_once(NULL);
    if (*value == *(int *)place)
        async_fail(-EIO, "on purpose");
    *result = *value + 1;
}

TEST(a_failure_at_any_place_skips_the_successors_after_it)
{
    for (int place = 0; place < LENGTH; place++) {
        label("place %d", place);
        ASYNC_FUTURE(int) head = async_promise(int), tail = async_retain(head);
        for (int i = 0; i < LENGTH; i++)
            tail = async_then(tail, NULL, int, count_and_fail_at, &place);
        CHECK(async_complete(head, 0));
        async_release(head);
        CHECK_ENDS(tail, -EIO);
        CHECK_UNCAUGHT(0);
        CHECK_EQ(ticks(), place + 1);
        reset();
    }
}

TEST(a_stage_that_the_program_still_holds_keeps_its_value_whatever_becomes_of_the_next)
{
    for (int cancels = 0; cancels < 2; cancels++) {
        label("cancels %d", cancels);
        ASYNC_FUTURE(int) head = async_promise(int);
        ASYNC_FUTURE(int) first = async_then(async_retain(head), NULL, int, add_one, NULL);
        ASYNC_FUTURE(int) held = async_then(first, NULL, int, add_one, NULL);
        ASYNC_FUTURE(int) tail = async_then(async_retain(held), NULL, int, add_one, NULL);
        CHECK(!cancels || async_cancel(tail));
        CHECK(async_complete(head, 0));
        async_release(head);
        CHECK_EQ(outcome(tail), cancels ? ASYNC_ECANCELLED : 3);
        CHECK_GIVES(held, 2);
    }
}

static void add_one_at_the_gate(int *result, const int *value, void *unused)
{
    gate_pass(&gate);
    add_one(result, value, unused);
}

static void *complete_with_zero(void *promise)
{
    ASYNC_FUTURE(int) head = promise;
    (void)async_complete(head, 0);
    async_release(head);
    return NULL;
}

TEST(a_successor_that_is_cancelled_while_the_stage_before_it_runs_never_starts)
{
    int nowhere = -1;
    ASYNC_FUTURE(int) head = async_promise(int);
    ASYNC_FUTURE(int) tail = async_then(async_retain(head), NULL, int, add_one_at_the_gate, NULL);
    tail = async_then(tail, NULL, int, count_and_fail_at, &nowhere);
    pthread_t runner = spawn(complete_with_zero, head);
    gate_await(&gate, 1);
    CHECK(async_cancel(tail));
    CHECK_ENDS(tail, ASYNC_ECANCELLED);
    gate_open(&gate);
    pthread_join(runner, NULL);
    CHECK_EQ(ticks(), 0);
}

static int wait_or_cancel_while_a_chain_runs(void *unused)
{
    (void)unused;
    int wrong = 0;
    for (int race = 0; race < RACES; race++) {
        ASYNC_FUTURE(int) tail = twice_async(0);
        for (int i = 0; i < 1 + race % LENGTH; i++)
            tail = async_then(tail, NULL, int, add_one, NULL);
        bool is_cancelled = race % 5 < 3 && async_cancel(tail);
        wrong += outcome(tail) != (is_cancelled ? ASYNC_ECANCELLED : 1 + race % LENGTH);
    }
    return wrong;
}

TEST(attaching_cancelling_and_waiting_race_with_the_hand_over)
{
    start("[default]\ncore-pool-size=2\n");
    CHECK_EQ(wait_or_cancel_while_a_chain_runs(NULL), 0);
    CHECK_GIVES(run_async(wait_or_cancel_while_a_chain_runs, NULL), 0);
}
