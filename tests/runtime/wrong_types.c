/* A future that was assigned to the wrong type gives no value to any consumer. */
#include "fixture.h"

static ASYNC_FUTURE(int64_t) not_a_long(void)
{
    return (ASYNC_FUTURE(int64_t))subtract_async(0, 1);
}

static ASYNC_FUTURE(int) not_an_int(void *unused)
{
    (void)unused;
    return (ASYNC_FUTURE(int))async_completed(double, 1.5);
}

static int read_long(ASYNC_FUTURE(int64_t) future)
{
    int64_t value = 7;
    int code = async_take(future, &value);
    CHECK_EQ(value, 7);
    return code;
}

TEST(reading_a_future_of_the_wrong_type_fails)
{
    ASYNC_FUTURE(int64_t) future = not_a_long();
    int64_t value = 7;
    CHECK_EQ(async_get(future, &value), ASYNC_EINVAL);
    CHECK_EQ(value, 7);
    CHECK_EQ(read_long(future), ASYNC_EINVAL);
    float same_size = 0;
    CHECK_EQ(async_take((ASYNC_FUTURE(float))twice_async(1), &same_size), ASYNC_EINVAL);
}

static void add(int *result, const int *a, const int *b, void *unused)
{
    (void)unused;
    *result = *a + *b;
}

static ASYNC_FUTURE(int) compose(const int *value, void *unused)
{
    (void)value;
    return not_an_int(unused);
}

static void give_code(int *result, const int *value, const struct async_error *error, void *unused)
{
    (void)value, (void)unused;
    *result = error ? error->code : 0;
}

static void ignore(const int *value, const struct async_error *error, void *unused)
{
    (void)value, (void)error;
    tick_once(unused);
}

TEST(a_stage_fails_on_a_future_of_the_wrong_type)
{
    CHECK_ENDS(twice_then(not_an_int(NULL)), ASYNC_EINVAL);
    CHECK_ENDS(async_then(not_an_int(NULL), NULL, int, add_one, NULL), ASYNC_EINVAL);
    CHECK_ENDS(async_both(twice_async(1), not_an_int(NULL), NULL, int, add, NULL), ASYNC_EINVAL);
    CHECK_EQ(outcome(async_handle(not_an_int(NULL), NULL, int, give_code, NULL)), ASYNC_EINVAL);
    CHECK_ENDS(async_observe(not_an_int(NULL), NULL, ignore, NULL), ASYNC_EINVAL);
    CHECK_EQ(ticks(), 1);
}

TEST(a_returned_future_of_the_wrong_type_fails)
{
    CHECK_EQ(outcome(run_later_async(not_an_int, NULL)), ASYNC_EINVAL);
    CHECK_EQ(outcome(async_compose(twice_async(1), NULL, int, compose, NULL)), ASYNC_EINVAL);
}

TEST(a_combinator_fails_on_a_future_of_the_wrong_type)
{
    CHECK_EQ(read_long(async_timeout(not_a_long(), HOUR)), ASYNC_EINVAL);
    CHECK_EQ(read_long(async_timeout_or(not_a_long(), HOUR, 1)), ASYNC_EINVAL);
    ASYNC_FUTURE(int64_t) input = not_a_long();
    CHECK_EQ(read_long(async_any(&input, 1)), ASYNC_EINVAL);
    input = not_a_long();
    CHECK_EQ(read_long(async_first_success(&input, 1)), ASYNC_EINVAL);
    input = not_a_long();
    CHECK_ENDS(async_gather(&input, 1), ASYNC_EINVAL);
    input = not_a_long();
    CHECK_ENDS(async_gather_or_fail(&input, 1), ASYNC_EINVAL);
    input = not_a_long();
    async_as_completed(&input, 1);
    CHECK_EQ(read_long(input), ASYNC_EINVAL);
}

TEST(a_future_of_any_type_can_be_ignored)
{
    ASYNC_FUTURE(void) inputs[] = {async_ignore(twice_async(1)), async_ignore(make_async(1))};
    CHECK_ENDS(async_all(inputs, 2), 0);
}
