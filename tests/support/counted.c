#include "counted.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    ALIVE = 0x600DF00D
};

struct counted {
    atomic_int mark; /* ALIVE until it is freed */
    atomic_int references;
    int value;
};

static atomic_long alive;

static void require_alive(const struct counted *counted)
{
    if (counted->mark != ALIVE) {
        (void)fputs("a counted value was used after its last release\n", stderr);
        abort();
    }
}

struct counted *counted_new(int value)
{
    struct counted *counted = malloc(sizeof *counted);
    if (!counted)
        abort();
    atomic_init(&counted->mark, ALIVE);
    atomic_init(&counted->references, 1);
    counted->value = value;
    atomic_fetch_add_explicit(&alive, 1, memory_order_relaxed);
    return counted;
}

int counted_value(const struct counted *counted)
{
    require_alive(counted);
    return counted->value;
}

void counted_retain(struct counted *counted)
{
    require_alive(counted);
    counted->references++;
}

void counted_release(struct counted *counted)
{
    require_alive(counted);
    if (--counted->references > 0)
        return;
    counted->mark = 0;
    free(counted);
    /* Relaxed, so that counting hides no race from ThreadSanitizer. */
    atomic_fetch_sub_explicit(&alive, 1, memory_order_relaxed);
}

void counted_destroy(void *counted)
{
    counted_release(counted);
}

long counted_alive(void)
{
    return atomic_load_explicit(&alive, memory_order_relaxed);
}
