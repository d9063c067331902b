/*
 * Each marker really carries its argument or result. A call is held behind a promise while the
 * caller spoils what it passed, so the body can only be right if it got a copy or a reference.
 */
#include "cargo.async.h"

#include "harness.h"
#include "latch.h"

#include <limits.h>
#include <stdlib.h>

static ASYNC_FUTURE(void) barrier;

static ASYNC_FUTURE(void) held(void)
{
    if (!barrier)
        barrier = async_promise(void);
    return async_retain(barrier);
}

static void let_go(void)
{
    async_complete_void(barrier);
    async_release(barrier);
    barrier = NULL;
}

#define TAKE(T, future)                                 \
    __extension__({                                     \
        T taken = {0};                                  \
        CU_ASSERT_EQUAL(async_take(future, &taken), 0); \
        taken;                                          \
    })
#define CANCEL(future)                                                  \
    do {                                                                \
        __auto_type cancelled = (future);                               \
        CU_ASSERT(async_cancel(cancelled));                             \
        CU_ASSERT_EQUAL(async_take(cancelled, NULL), ASYNC_ECANCELLED); \
    } while (0)
#define ASSERT_REFUSED(future) CU_ASSERT_EQUAL(async_take(future, NULL), ASYNC_EINVAL)

/* Workers drop their references after a future settles, so they are drained first. */
static long alive(void)
{
    CU_ASSERT_EQUAL(async_shutdown(), 0);
    return counted_alive();
}

/* A record has a const member, so it is read as bytes. */
static struct record take_record(ASYNC_FUTURE(struct record) future)
{
    union {
        char bytes[sizeof(struct record)];
        struct record record;
    } taken = {{0}};
    CU_ASSERT_EQUAL(async_take(future, (void *)taken.bytes), 0);
    return taken.record;
}

TEST(values_are_copied)
{
    struct record record = take_record(heavier_async((struct record){7, 0, 1.5}, -2, 3, true));
    CU_ASSERT(record.id == 5 && record.flag == 1 && record.weight == 4.5);
}

TEST(alignment_is_kept)
{
    struct line lines[2] = {{1}, {2}};
    CU_ASSERT(TAKE(bool, are_aligned_async(3, lines, (struct line){5})));
}

static int negate(int value)
{
    return -value;
}

TEST(function_pointers_travel_both_ways)
{
    int (*chosen)(int) = NULL;
    CU_ASSERT_EQUAL(async_take(choose_async(abs, negate, false), &chosen), 0);
    CU_ASSERT(chosen == negate);
}

TEST(strings_are_copied)
{
    char text[] = "hello";
    ASYNC_FUTURE(long) plain = length_of_then_run(held(), text);
    ASYNC_FUTURE(long) marked = length_of_marked_then_run(held(), text, 99);
    text[1] = '\0';
    let_go();
    CU_ASSERT_EQUAL(TAKE(long, plain), 5);
    CU_ASSERT_EQUAL(TAKE(long, marked), 5);
    CU_ASSERT_EQUAL(TAKE(long, length_of_async(NULL)), -1);
}

TEST(arrays_are_copied_whole)
{
    int values[6] = {1, 2, 3, 4, 5, 6};
    const int(*rows)[3] = (const int(*)[3])values;
    ASYNC_FUTURE(long)
    sums[] = {
        sum_then_run(held(), values, 6),         sum_bytes_then_run(held(), sizeof values, values),
        sum_area_then_run(held(), values, 2, 3), sum_matrix_then_run(held(), 2, 3, rows),
        sum_rows_then_run(held(), rows),
    };
    memset(values, 0, sizeof values);
    let_go();
    for (size_t i = 0; i < sizeof sums / sizeof *sums; i++)
        CU_ASSERT_EQUAL(TAKE(long, sums[i]), 21);
    CU_ASSERT_EQUAL(TAKE(long, sum_async(values, 0)), 0);
    CU_ASSERT_EQUAL(TAKE(long, sum_async(NULL, 3)), -1);
}

TEST(counts_follow_the_rules_of_c)
{
    int values[4] = {1, 2, 3, 4};
    ASYNC_FUTURE(int)
    lasts[] = {
        last_of_span_then_run(held(), values, -8, 199, 2),
        last_of_shifted_then_run(held(), values, 5, 3),
        last_of_named_then_run(held(), values, (struct extent){1}, "abc"),
    };
    memset(values, 0, sizeof values);
    let_go();
    for (size_t i = 0; i < sizeof lasts / sizeof *lasts; i++)
        CU_ASSERT_EQUAL(TAKE(int, lasts[i]), 4);
}

TEST(bad_counts_fail_the_call)
{
    static const int values[1][1] = {{1}};
    ASSERT_REFUSED(sum_async(*values, -1));
    ASSERT_REFUSED(sum_bytes_async(SIZE_MAX, values));
    ASSERT_REFUSED(sum_area_async(*values, -2, 3));
    ASSERT_REFUSED(sum_area_async(*values, -1, -1));
    ASSERT_REFUSED(sum_area_async(*values, -1, 0));
    ASSERT_REFUSED(last_of_span_async(*values, LONG_MIN, LONG_MAX, 1));
    ASSERT_REFUSED(last_of_span_async(*values, 5, 1, 1));
    ASSERT_REFUSED(last_of_span_async(*values, 0, 1, 0));
    ASSERT_REFUSED(last_of_shifted_async(*values, 64, 64));
    ASSERT_REFUSED(last_of_shifted_async(*values, -1, 0));
    ASSERT_REFUSED(last_of_shifted_async(*values, 62, 0));
    ASSERT_REFUSED(squares_async(-1));
}

/* As ints these multiply to 1, and the body would be told of far more cells than were copied. */
TEST(a_product_of_ints_does_not_wrap)
{
    static const int values[] = {1};
    int error = async_take(sum_area_async(values, INT_MAX, INT_MAX), NULL);
    CU_ASSERT(error == ASYNC_EINVAL || error == ASYNC_ENOMEM);
}

TEST(results_are_copied)
{
    ASYNC_FUTURE(const char *) first = describe_async(1);
    ASYNC_FUTURE(const int *) four = squares_async(4);
    CU_ASSERT_EQUAL(async_take(describe_async(2), NULL), 0);
    CU_ASSERT_EQUAL(async_take(squares_async(1), NULL), 0);

    const char *text = TAKE(const char *, first);
    const int *values = TAKE(const int *, four);
    CU_ASSERT(text && strcmp(text, "number 1") == 0);
    CU_ASSERT(values && values[3] == 9);
    free((void *)text);
    free((void *)values);
    CU_ASSERT_PTR_NULL(TAKE(const char *, describe_async(0)));
}

TEST(borrowed_and_static_pointers_are_the_callers_own)
{
    static const char text[] = "for ever";
    int out = 0;
    CU_ASSERT_EQUAL(async_take(store_async(&out, 42), NULL), 0);
    CU_ASSERT_EQUAL(out, 42);
    CU_ASSERT_PTR_EQUAL(TAKE(literal, same_async(text)), text);
}

TEST(an_owned_argument_goes_to_the_body)
{
    struct parcel a = {counted_new(1)};
    struct parcel b = {counted_new(2)};
    CU_ASSERT_EQUAL(TAKE(int, consume_async(counted_new(3))), 3);
    CU_ASSERT_EQUAL(TAKE(int, consume_const_async(counted_new(4))), 4);
    CU_ASSERT_EQUAL(TAKE(int, consume_parcels_async(a, b)), 3);
    CU_ASSERT_EQUAL(async_take(use_ticket_async(0), NULL), 0);
    CU_ASSERT_EQUAL(alive(), 0);
    CU_ASSERT_EQUAL(tickets_returned, 0);
}

TEST(an_owned_argument_is_destroyed_if_the_body_never_runs)
{
    struct parcel a = {counted_new(1)};
    struct parcel b = {counted_new(2)};
    CANCEL(consume_then_run(held(), counted_new(3)));
    CANCEL(consume_then_run(held(), NULL));
    CANCEL(consume_const_after(async_seconds(3600), counted_new(4)));
    CANCEL(consume_parcels_then_run(held(), a, b));
    CANCEL(use_ticket_then_run(held(), 0));
    let_go();
    CU_ASSERT_EQUAL(alive(), 0);
    CU_ASSERT_EQUAL(tickets_returned, 1);
    tickets_returned = 0;
}

TEST(an_owned_result_is_taken_or_destroyed)
{
    async_release(produce_async(1));
    async_release(produce_async(0));
    CU_ASSERT_EQUAL(TAKE(int, consume_then(produce_async(2))), 2);
    CU_ASSERT_EQUAL(TAKE(int, peek_then(produce_async(3))), 3);
    owned item = TAKE(owned, produce_async(4));
    CU_ASSERT_EQUAL(alive(), 1);
    counted_release(item);
}

TEST(a_shared_argument_is_held_for_the_call)
{
    struct counted *item = counted_new(5);
    ASYNC_FUTURE(int) looked = look_then_run(held(), item);
    CANCEL(look_then_run(held(), item));
    counted_release(item);
    CU_ASSERT_EQUAL(counted_alive(), 1);
    let_go();
    CU_ASSERT_EQUAL(TAKE(int, looked), 5);
    CU_ASSERT_EQUAL(TAKE(int, look_async(NULL)), -1);
    CU_ASSERT_EQUAL(alive(), 0);
}

TEST(each_taker_of_a_shared_result_gets_a_reference)
{
    ASYNC_FUTURE(struct counted *) future = produce_shared_async(6);
    struct counted *first = TAKE(struct counted *, async_retain(future));
    struct counted *second = TAKE(struct counted *, future);
    counted_release(first);
    CU_ASSERT_EQUAL(alive(), 1);
    counted_release(second);
    CU_ASSERT_EQUAL(counted_alive(), 0);
}

TEST(a_parameters_own_marker_beats_its_types)
{
    struct counted *item = counted_new(7);
    ASYNC_FUTURE(int) peeked = peek_then_run(held(), item);
    counted_release(item);
    CU_ASSERT_EQUAL(counted_alive(), 0);
    CANCEL(peeked);
    let_go();
}

TEST(futures_are_flattened_and_owned)
{
    CU_ASSERT_EQUAL(TAKE(int, forward_async(subtract_async(9, 1))), 8);
    CU_ASSERT_EQUAL(TAKE(int, forward(async_completed(int, 3))), 3);

    /* The stage fails only when the last reference to its promise has gone. */
    ASYNC_FUTURE(int) promise = async_promise(int);
    ASYNC_FUTURE(int) stage = subtract_then(async_retain(promise), 1);
    CANCEL(forward_then_run(held(), promise));
    let_go();
    CU_ASSERT_EQUAL(async_take(stage, NULL), ASYNC_EABANDONED);
}

TEST(stages_feed_the_first_parameters_in_order)
{
    CU_ASSERT_EQUAL(TAKE(int, subtract_then(async_completed(int, 9), 2)), 7);
    CU_ASSERT_EQUAL(
        TAKE(int, combine_then_both(async_completed(int, 1), async_completed(int, 2), 3)), 123);
    CU_ASSERT_EQUAL(TAKE(long, sum_then(squares_async(4), 4)), 14);
    CU_ASSERT_EQUAL(TAKE(long, length_of_then(describe_async(10))), 9);
}

TEST(timed_forms_carry_arguments)
{
    static _Atomic int runs;
    char word[] = "again";
    ASYNC_FUTURE(void)
    repeating = count_run_every(async_fixed_delay(async_millis(1), async_millis(1)), &runs, word);
    word[0] = '\0';
    AWAIT(runs >= 3);
    async_cancel(repeating);
    CU_ASSERT_EQUAL(async_take(repeating, NULL), ASYNC_ECANCELLED);
    CU_ASSERT_EQUAL(TAKE(int, subtract_after(async_millis(1), 5, 3)), 2);
}

TEST(forks_carry_arguments_on_and_off_the_pool)
{
    CU_ASSERT_EQUAL(TAKE(long, fib_async(22)), 17711);
    CU_ASSERT_EQUAL(fib_direct(10), 55);

    struct fork_record_frame frame;
    fork_record_fork(&frame, (struct record){1, 0, 2.5}, (struct line){20}, counted_new(300));
    struct record record = fork_record_join(&frame);
    CU_ASSERT(record.id == 321 && record.weight == 2.5);
    CU_ASSERT_EQUAL(alive(), 0);

    int values[1000] = {0};
    CU_ASSERT_EQUAL(async_take(fork_fill_async(values, 1000), NULL), 0);
    CU_ASSERT_EQUAL(sum_direct(values, 1000), 1000);
}
