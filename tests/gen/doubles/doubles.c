/* async_replace holds for every way to submit a call, on every type of executor. */
#include "shop.async.h"

#include "harness.h"
#include "latch.h"

#include <stdatomic.h>
#include <string.h>

#define TAKE(future)                                    \
    __extension__({                                     \
        int taken = 0;                                  \
        CU_ASSERT_EQUAL(async_take(future, &taken), 0); \
        taken;                                          \
    })

static const char *const types[] = {"pool",      "fixed",     "cached", "single",
                                    "scheduled", "fork-join", "sync",   "thread-per-task"};

static atomic_int notices;

static int tenfold(int value)
{
    return 10 * value;
}

static int subtract(int a, int b)
{
    return a - b;
}

static void count_notice(int *out)
{
    *out = 2;
    notices++;
}

static void clean_up(void)
{
    CU_ASSERT_EQUAL(async_shutdown(), 0);
    async_replace(price, NULL);
    async_replace(add, NULL);
    async_replace(notify, NULL);
    async_replace(leaf, NULL);
    unsetenv("ASYNC_DEFAULT_TYPE");
    unsetenv("ASYNC_FORKS_TYPE");
    unsetenv("ASYNC_TIMING");
    notices = 0;
}

__attribute__((constructor)) static void clean_up_after_each(void)
{
    harness_after_each(clean_up);
}

static void restart_with(const char *variable, const char *type)
{
    clean_up();
    setenv(variable, type, 1);
    CU_ASSERT_EQUAL_FATAL(async_init(), 0);
}

static void check_every_form(void)
{
    static int by_proxy, by_fire, by_schedule;
    by_proxy = by_fire = by_schedule = 0;
    async_replace(price, tenfold);
    async_replace(add, subtract);
    async_replace(notify, count_notice);

    CU_ASSERT_EQUAL(TAKE(price_async(1)), 10);
    CU_ASSERT_EQUAL(TAKE(price_after(async_millis(1), 2)), 20);
    CU_ASSERT_EQUAL(TAKE(price_then(price_async(3))), 300);
    CU_ASSERT_EQUAL(TAKE(price_then_run(price_async(0), 4)), 40);
    CU_ASSERT_EQUAL(TAKE(add_then_both(price_async(7), price_async(2))), 50);
    notify(&by_proxy);
    notify_fire(&by_fire);
    ASYNC_FUTURE(void)
    repeated = notify_every(async_fixed_delay(async_millis(0), async_millis(1)), &by_schedule);
    AWAIT(notices >= 4);
    async_cancel(repeated);
    async_release(repeated);
    CU_ASSERT_EQUAL(async_shutdown(), 0);
    CU_ASSERT(by_proxy == 2 && by_fire == 2 && by_schedule == 2);
}

TEST(every_form_runs_the_double_on_every_type)
{
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        restart_with("ASYNC_DEFAULT_TYPE", types[i]);
        check_every_form();
    }
}

TEST(a_timed_call_runs_the_double)
{
    restart_with("ASYNC_TIMING", "1");
    check_every_form();
}

TEST(a_call_that_is_queued_on_a_loop_gets_the_double)
{
    async_executor *loop = async_loop_open("events");
    async_set_default_executor(loop);
    ASYNC_FUTURE(int) queued = price_async(1);
    async_replace(price, tenfold);
    CU_ASSERT_EQUAL(async_loop_run(loop), 1);
    CU_ASSERT_EQUAL(TAKE(queued), 10);
    async_set_default_executor(NULL);
    async_loop_close(loop);
    CU_ASSERT_EQUAL(async_executor_destroy(loop), 0);
}

static int one_more(int item)
{
    return price_direct(item) + 1;
}

TEST(each_replacement_returns_the_last_and_null_restores)
{
    CU_ASSERT(async_replace(price, tenfold) == NULL);
    CU_ASSERT(async_replace(price, one_more) == tenfold);
    CU_ASSERT_EQUAL(TAKE(price_async(5)), 6);
    CU_ASSERT_EQUAL(TAKE(add_async(5, 1)), 6);
    CU_ASSERT(async_replace(price, NULL) == one_more);
    CU_ASSERT_EQUAL(TAKE(price_async(5)), 5);
}

TEST(direct_calls_and_self_calls_run_the_body)
{
    int out = 0;
    async_replace(price, tenfold);
    async_replace(notify, count_notice);
    notify_direct(&out);
    CU_ASSERT_EQUAL(out, 1);
    CU_ASSERT_EQUAL(price_direct(1), 1);
    CU_ASSERT_EQUAL(price_from_module(1), 1);
}

static int out_of_stock(int item)
{
    async_fail(42, "no item %d", item);
    return 0;
}

TEST(a_double_can_fail_its_call)
{
    async_replace(price, out_of_stock);
    CU_ASSERT_EQUAL(async_take(price_async(1), NULL), 42);
}

static ASYNC_FUTURE(int) quote_twice(int item)
{
    return add_async(item, item);
}

static struct receipt buy_cheaply(int item)
{
    return (struct receipt){-item, 0.5};
}

static char *relabel_as_fake(char *label)
{
    free(label);
    return strdup("fake");
}

static int two(void)
{
    return 2;
}

TEST(results_travel_as_they_do_from_the_body)
{
    async_replace(quote, quote_twice);
    CU_ASSERT_EQUAL(TAKE(quote(4)), 8);

    async_replace(buy, buy_cheaply);
    struct receipt *receipt = calloc(1, sizeof *receipt);
    CU_ASSERT_EQUAL(async_take(buy_async(3), receipt), 0);
    CU_ASSERT(receipt->number == -3 && receipt->total == 0.5);
    free(receipt);

    async_replace(relabel, relabel_as_fake);
    char *label = NULL;
    CU_ASSERT_EQUAL_FATAL(async_take(relabel_async(strdup("real")), &label), 0);
    CU_ASSERT_STRING_EQUAL(label, "fake");
    free(label);
}

TEST(a_renamed_function_goes_by_the_name_of_its_stubs)
{
    async_replace(renamed, two);
    CU_ASSERT_EQUAL(TAKE(renamed_async()), 2);
}

/* On a fork-join worker nearly all of these forks would be run by their inline joins. */
TEST(forks_run_the_double_on_every_type)
{
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        restart_with("ASYNC_FORKS_TYPE", types[i]);
        CU_ASSERT_EQUAL(TAKE(leaves_async(100)), 100);
        async_replace(leaf, out_of_stock);
        async_replace(leaf, tenfold);
        CU_ASSERT_EQUAL(TAKE(leaves_async(100)), 1000);
        CU_ASSERT_EQUAL(leaves_direct(3), 30);
        async_replace(leaf, NULL);
        CU_ASSERT_EQUAL(TAKE(leaves_async(100)), 100);
    }
}

/* ThreadSanitizer checks the runtime's reads here. */
TEST(a_swap_during_calls_gives_each_the_body_or_the_double)
{
    enum {
        CALLS = 2000
    };
    static ASYNC_FUTURE(int) calls[CALLS];
    for (int i = 0; i < CALLS; i++) {
        calls[i] = price_async(1);
        async_replace(price, i % 2 ? NULL : tenfold);
    }
    int strays = 0;
    for (int i = 0; i < CALLS; i++) {
        int value = 0;
        strays += async_take(calls[i], &value) != 0 || (value != 1 && value != 10);
    }
    CU_ASSERT_EQUAL(strays, 0);
}
