/* Composition: a failure along a chain, two results combined, and three calls awaited together. */
#include "kitchen.async.h"

#include <err.h>
#include <stdio.h>

static void smell(const struct dish *dish, const struct async_error *error, void *context)
{
    (void)dish, (void)context;
    if (error)
        printf("observed: %s, in %s\n", error->message, error->function);
}

static void open_a_tin(struct dish *result, const struct async_error *error, void *context)
{
    (void)context;
    printf("recovered: %s, so a tin is opened\n", error->message);
    *result = (struct dish){"tinned carrots"};
}

static void taste(struct dish *result, const struct dish *dish, const struct async_error *error,
                  void *context)
{
    (void)context;
    *result = error ? (struct dish){"bread"} : *dish;
    printf("handled: %s will do\n", result->name);
}

/* Waits for the dish and releases its future. */
static bool serve(ASYNC_FUTURE(struct dish) order)
{
    struct dish dish;
    int error = async_get(order, &dish);
    if (error)
        warnx("%s", async_error_message(order));
    else
        printf("served: %s\n", dish.name);
    async_release(order);
    return !error;
}

/* Each stage consumes the future before it, so only the last one is left to release. */
static bool rescue_the_carrots(void)
{
    ASYNC_FUTURE(struct dish) carrots = cook_async("carrots", 90);
    carrots = async_observe(carrots, NULL, smell, NULL);
    carrots = async_recover(carrots, NULL, open_a_tin, NULL);
    carrots = async_handle(carrots, NULL, struct dish, taste, NULL);
    return serve(season_then(carrots, "parsley"));
}

static bool combine_two(void)
{
    return serve(combine_then_both(cook_async("carrots", 10), cook_async("potatoes", 20)));
}

static bool await_three(void)
{
    ASYNC_FUTURE(struct dish) dishes[3];
    dishes[0] = cook_async("rice", 15);
    dishes[1] = cook_async("fish", 8);
    dishes[2] = cook_async("beans", 5);
    ASYNC_FUTURE(void) ready = async_all(dishes, 3);
    int error = async_take(announce_then_run(ready, "all three dishes are ready"), NULL);
    if (error)
        warnx("dinner is off: %s", async_strerror(error));
    return !error;
}

int main(void)
{
    return !(rescue_the_carrots() && combine_two() && await_three());
}
