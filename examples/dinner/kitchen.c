#include "kitchen.impl.h"

#include <stdio.h>

static struct dish dish_of(const char *first, const char *joint, const char *second)
{
    struct dish dish;
    int length = snprintf(dish.name, sizeof dish.name, "%s%s%s", first, joint, second);
    if (length >= (int)sizeof dish.name)
        async_fail(KITCHEN_OVERFULL, "%s does not fit on the plate", second);
    return dish;
}

struct dish cook(const char *food, int minutes)
{
    if (minutes > 60) {
        async_fail(KITCHEN_BURNT, "the %s burnt", food);
        return (struct dish){0};
    }
    return dish_of("cooked", " ", food);
}

struct dish season(struct dish dish, const char *spice)
{
    return dish_of(dish.name, " with ", spice);
}

struct dish combine(struct dish first, struct dish second)
{
    return dish_of(first.name, " and ", second.name);
}

void announce(const char *news)
{
    printf("%s says: %s\n", async_thread_name(), news);
}
