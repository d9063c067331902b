/* Code that forks and joins keeps working when a deployment changes its executor's type. */
#include "fixture.h"
#include "forks.async.h"

static const char *const types[] = {
    "single",
    "single\nqueue-capacity=1",
    "pool",
    "pool\ncore-pool-size=1",
    "fixed\npool-size=2\nqueue-capacity=1",
    "cached",
    "cached\nmax-pool-size=2",
    "thread-per-task",
    "thread-per-task\nconcurrency-limit=1",
    "sync",
};

static void start_as(const char *type)
{
    label("%s", type);
    start("[steal]\ntype=%s\n", type);
}

TEST(promise6_recursive_forks_are_joined_on_every_type)
{
    for (size_t i = 0; i < COUNT(types); i++, reset()) {
        start_as(types[i]);
        long value = 0;
        CHECK_EQ(async_take(fibonacci_async(10), &value), 0);
        CHECK_EQ(value, 55);
        int values[] = {0, 1, 2, 3, 4, 5, 6, 7, 8};
        CHECK_ENDS(square_all_async(values, (int)COUNT(values)), 0);
        for (size_t n = 0; n < COUNT(values); n++)
            CHECK_EQ(values[n], n * n);
    }
}

static int join_oldest_first(void *unused)
{
    (void)unused;
    struct successor_frame frames[3];
    int digits = 0;
    for (int i = 0; i < 3; i++)
        successor_fork(&frames[i], counted_new(i));
    for (int i = 0; i < 3; i++) {
        struct counted *next = successor_join(&frames[i]);
        if (!next)
            continue;
        digits = 10 * digits + counted_value(next);
        counted_release(next);
    }
    return digits;
}

TEST(promise6_forks_with_owned_values_are_joined_in_any_order_on_every_type)
{
    for (size_t i = 0; i < COUNT(types); i++, reset()) {
        start_as(types[i]);
        CHECK_GIVES(stolen_async(join_oldest_first, NULL), 123);
    }
}

static int fail_with_eio(void *unused)
{
    (void)unused;
    return fail_with_direct(EIO, "in a fork");
}

static int join_a_failure(void *unused)
{
    struct stolen_frame frame;
    stolen_fork(&frame, fail_with_eio, unused);
    return stolen_join(&frame);
}

TEST(promise3_a_join_raises_the_forks_failure_on_every_type)
{
    for (size_t i = 0; i < COUNT(types); i++, reset()) {
        start_as(types[i]);
        CHECK_ENDS(stolen_async(join_a_failure, NULL), EIO);
    }
}
