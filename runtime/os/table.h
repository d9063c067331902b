/*
 * A growing array, and a map from addresses to numbers. Start each zeroed, or with a buffer of the
 * caller's that is `lent` to it until it needs more room.
 */
#ifndef ASYNCGEN_OS_TABLE_H
#define ASYNCGEN_OS_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

struct array {
    void *items;
    size_t count, room;
    bool lent;
};

/* Counts one more item of `size` bytes and returns it, or returns NULL if there is no memory. */
void *async__array_add(struct array *array, size_t size);

static inline void array_free(const struct array *array)
{
    if (!array->lent)
        free(array->items);
}

struct map {
    struct map_entry {
        const void *key;
        size_t value;
    } * entries;
    size_t count, room;
    bool lent;
};

/* The value's place, which holds 0 if the key is new. NULL if there is no memory. */
size_t *async__map_at(struct map *map, const void *key);

static inline void map_free(const struct map *map)
{
    if (!map->lent)
        free(map->entries);
}

#endif
