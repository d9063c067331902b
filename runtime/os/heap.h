/* A binary heap. The lowest rank comes first, and equal ranks keep their order. Start it zeroed. */
#ifndef ASYNCGEN_OS_HEAP_H
#define ASYNCGEN_OS_HEAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct heap_entry {
    int64_t rank;
    uint64_t serial;
    void *item;
};

/* It has no memory once it has been cleared, and little while it is empty. */
struct heap {
    struct heap_entry *entries; /* from place 1 */
    size_t count, room;
    uint64_t serial;
    bool tells_place; /* each item begins with a size_t, which is kept at its place, or 0 */
};

/* False if there is no memory. */
bool async__heap_add(struct heap *heap, int64_t rank, void *item);
/* Makes room for `count` items in all, so that adding up to that many cannot fail. */
bool async__heap_reserve(struct heap *heap, size_t count);
void *async__heap_remove(struct heap *heap, size_t place);
/* Gives an item a lower rank. No item at a later place moves. */
void async__heap_promote(struct heap *heap, size_t place, int64_t rank);
/* Removes the items for which `take` returns true. Not for a heap that tells places. */
void async__heap_filter(struct heap *heap, bool (*take)(void *item, void *context), void *context);
/* The place of the oldest item of the highest rank. It looks at them all, and there must be one. */
size_t async__heap_lowest(const struct heap *heap);
void async__heap_clear(struct heap *heap);

/* INT64_MAX if it is empty. */
static inline int64_t heap_first_rank(const struct heap *heap)
{
    return heap->count ? heap->entries[1].rank : INT64_MAX;
}

#endif
