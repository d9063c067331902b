/* What Spring's known failures do here at run time. building.sh has what the tools say of them. */
#include "harness.h"
#include "orders.async.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static bool ran_on_worker(void)
{
    struct receipt receipt = last_receipt();
    CU_ASSERT_NOT_EQUAL(receipt.transaction, -1); /* it did run */
    return receipt.ran_on_worker;
}

TEST(self_call_runs_on_the_caller)
{
    ship();
    CU_ASSERT_TRUE(ran_on_worker());
    ship_by_plain_name();
    CU_ASSERT_FALSE(ran_on_worker());
    ship_by_stub();
    CU_ASSERT_TRUE(ran_on_worker());
}

TEST(plain_return_type_gives_its_true_value)
{
    CU_ASSERT_EQUAL(total(6, 7), 42);
    CU_ASSERT_FALSE(ran_on_worker());

    int value = 0;
    CU_ASSERT_EQUAL(async_take(total_async(6, 7), &value), 0);
    CU_ASSERT_EQUAL(value, 42);
    CU_ASSERT_TRUE(ran_on_worker());

    CU_ASSERT_EQUAL(async_take(quote(9), &value), 0);
    CU_ASSERT_EQUAL(value, 10);
    CU_ASSERT_TRUE(ran_on_worker());
}

TEST(instance_made_by_hand_depends_on_who_makes_it)
{
    make_courier().ship();
    CU_ASSERT_FALSE(ran_on_worker());

    struct courier ours = {.ship = ship};
    ours.ship();
    CU_ASSERT_TRUE(ran_on_worker());
}

TEST(transaction_stays_on_its_thread)
{
    current_transaction = 7;
    ship();
    CU_ASSERT_EQUAL(last_receipt().transaction, 0);
    book(current_transaction);
    struct receipt booked = last_receipt();
    CU_ASSERT_TRUE(booked.ran_on_worker);
    CU_ASSERT_EQUAL(booked.transaction, 7);
    current_transaction = 0;
}

static void *capture(void)
{
    static int captured;
    captured = current_transaction;
    return &captured;
}

static void *enter(void *captured)
{
    current_transaction = *(int *)captured;
    return NULL;
}

static void leave(void *displaced)
{
    (void)displaced;
    current_transaction = 0;
}

TEST(decorator_carries_a_transaction)
{
    static const struct async_decorator decorator = {capture, enter, leave, NULL};
    async_set_decorator(&decorator);
    current_transaction = 7;
    ship();
    struct receipt shipped = last_receipt();
    CU_ASSERT_TRUE(shipped.ran_on_worker);
    CU_ASSERT_EQUAL(shipped.transaction, 7);
    current_transaction = 0;
    async_set_decorator(NULL);
}
