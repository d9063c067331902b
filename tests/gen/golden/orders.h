/* Durable functions, as a program would declare them. */
#ifndef ORDERS_H
#define ORDERS_H

#include <asyncgen/async.h>

enum speed { STANDARD, EXPRESS = 10 };

struct line {
    char product[12];
    unsigned quantity;
    ASYNC_DEFAULT(0) unsigned is_gift : 1;
};

struct address {
    char *street;
    struct {
        double north, east;
    } position;
};

struct address *address_copy(const struct address *address);
void address_free(struct address *address);

ASYNC void ship(ASYNC_KEY long order, ASYNC_CLONE(address_copy, address_free) const struct address *to,
                ASYNC_COPY(count) const struct line *lines, size_t count,
                ASYNC_DEFAULT(STANDARD) enum speed speed,
                ASYNC_STRING ASYNC_DEFAULT("none") const char *note);
ASYNC double total(long order);
ASYNC void sweep(void);
ASYNC_ON("local") void trace(ASYNC_DEFAULT(1) int level);

#endif
