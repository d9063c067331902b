/* The self-calls here are on purpose. */
#define ASYNC_ALLOW_SELF_CALLS
#include "orders.impl.h"

_Thread_local int current_transaction;
static struct receipt receipt;

static void note(void)
{
    receipt = (struct receipt){async_current_executor() != NULL, current_transaction};
}

void ship(void)
{
    note();
}

int total(int price, int count)
{
    note();
    return price * count;
}

ASYNC_FUTURE(int) quote(int price)
{
    note();
    return async_completed(int, price + 1);
}

void book(int transaction)
{
    int outer = current_transaction;
    current_transaction = transaction;
    note();
    current_transaction = outer;
}

struct receipt last_receipt(void)
{
    async_shutdown();
    struct receipt last = receipt;
    receipt = (struct receipt){false, -1};
    return last;
}

void ship_by_plain_name(void)
{
    ship();
}

void ship_by_stub(void)
{
    ship_fire();
}

struct courier make_courier(void)
{
    return (struct courier){.ship = ship};
}
