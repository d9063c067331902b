/* Each function notes where its body ran. */
#ifndef ORDERS_H
#define ORDERS_H

#include <asyncgen/async.h>

/* What a body saw. */
struct receipt {
    bool ran_on_worker;
    int transaction;
};

/* The transaction that this thread has open, or 0. */
extern _Thread_local int current_transaction;

ASYNC void ship(void);
ASYNC int total(int price, int count);
ASYNC ASYNC_FUTURE(int) quote(int price);
ASYNC void book(int transaction);

/* The last body's, once every call has ended. */
struct receipt last_receipt(void);

void ship_by_plain_name(void);
void ship_by_stub(void);

/* An object put together in the module, out of its own functions. */
struct courier {
    void (*ship)(void);
};
struct courier make_courier(void);

#endif
