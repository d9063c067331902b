/* Functions for doubles.c to replace. Each body's result differs from its double's. */
#ifndef SHOP_H
#define SHOP_H

#include <asyncgen/async.h>
#include <stdlib.h>

struct receipt {
    const int number;
    double total;
};

ASYNC int price(int item);
ASYNC int add(int a, int b);
ASYNC void notify(ASYNC_STATIC int *out);
ASYNC ASYNC_FUTURE(int) quote(int item);
ASYNC struct receipt buy(int item);
ASYNC ASYNC_OWN(free)
char *relabel(ASYNC_OWN(free) char *label);
ASYNC ASYNC_AS(renamed)
int original(void);
/* Returns price(item), by a plain call from the module. */
int price_from_module(int item);

ASYNC_ON("forks") int leaf(int value);
/* Forks leaf(1) `count` times, joining each at once, and returns the sum. */
ASYNC_ON("forks") int leaves(int count);

#endif
