#ifndef KITCHEN_H
#define KITCHEN_H

#include <asyncgen/async.h>

struct dish {
    char name[64];
};

enum {
    KITCHEN_BURNT = 1,
    KITCHEN_OVERFULL
};

ASYNC_BEGIN("kitchen")
/* Fails with KITCHEN_BURNT after more than an hour. */
struct dish cook(const char *food, int minutes);
struct dish season(struct dish dish, const char *spice);
struct dish combine(struct dish first, struct dish second);
ASYNC_END

ASYNC_ON("waiter") void announce(const char *news);

#endif
