#include "os/table.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_ROOM = 32
};

void *async__array_add(struct array *array, size_t size)
{
    if (array->count == array->room) {
        size_t room = array->room ? 2 * array->room : FIRST_ROOM;
        void *items = realloc(array->lent ? NULL : array->items, room * size);
        if (!items)
            return NULL;
        if (array->lent)
            memcpy(items, array->items, array->count * size);
        array->lent = false;
        array->items = items;
        array->room = room;
    }
    return (char *)array->items + array->count++ * size;
}

static struct map_entry *probe(const struct map *map, const void *key)
{
    size_t index = (size_t)(((uintptr_t)key * UINT64_C(0x9E3779B97F4A7C15)) >> 32);
    struct map_entry *entry;
    do
        entry = &map->entries[index++ & (map->room - 1)];
    while (entry->key && entry->key != key);
    return entry;
}

size_t *async__map_at(struct map *map, const void *key)
{
    if (2 * map->count >= map->room) {
        struct map grown = {NULL, map->count, map->room ? 2 * map->room : FIRST_ROOM, false};
        grown.entries = calloc(grown.room, sizeof *grown.entries);
        if (!grown.entries)
            return NULL;
        for (size_t i = 0; i < map->room; i++)
            if (map->entries[i].key)
                *probe(&grown, map->entries[i].key) = map->entries[i];
        map_free(map);
        *map = grown;
    }
    struct map_entry *entry = probe(map, key);
    map->count += !entry->key;
    entry->key = key;
    return &entry->value;
}
