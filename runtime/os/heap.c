#include "os/heap.h"

#include <stdlib.h>

enum {
    LEAST_ROOM = 64
};

static bool precedes(struct heap_entry a, struct heap_entry b)
{
    return a.rank != b.rank ? a.rank < b.rank : a.serial < b.serial;
}

static void put(struct heap *heap, size_t place, struct heap_entry entry)
{
    heap->entries[place] = entry;
    if (heap->tells_place)
        *(size_t *)entry.item = place;
}

/* Puts `entry` where it belongs, given a hole at `place`. */
static void sift(struct heap *heap, size_t place, struct heap_entry entry)
{
    const struct heap_entry *entries = heap->entries;
    for (; place > 1 && precedes(entry, entries[place / 2]); place /= 2)
        put(heap, place, entries[place / 2]);
    for (size_t child; (child = 2 * place) <= heap->count; place = child) {
        if (child < heap->count && precedes(entries[child + 1], entries[child]))
            child++;
        if (!precedes(entries[child], entry))
            break;
        put(heap, place, entries[child]);
    }
    put(heap, place, entry);
}

static bool resize(struct heap *heap, size_t room)
{
    struct heap_entry *entries = realloc(heap->entries, room * sizeof *entries);
    if (entries) {
        heap->entries = entries;
        heap->room = room;
    }
    return entries != NULL;
}

bool async__heap_reserve(struct heap *heap, size_t count)
{
    size_t room = heap->room ? heap->room : LEAST_ROOM;
    while (room <= count)
        room *= 2;
    return room == heap->room || resize(heap, room);
}

bool async__heap_add(struct heap *heap, int64_t rank, void *item)
{
    if (!async__heap_reserve(heap, heap->count + 1))
        return false;
    sift(heap, ++heap->count, (struct heap_entry){rank, heap->serial++, item});
    return true;
}

void *async__heap_remove(struct heap *heap, size_t place)
{
    void *item = heap->entries[place].item;
    struct heap_entry last = heap->entries[heap->count--];
    if (place <= heap->count)
        sift(heap, place, last);
    if (heap->tells_place)
        *(size_t *)item = 0;
    if (heap->room > LEAST_ROOM && heap->count < heap->room / 4)
        resize(heap, heap->room / 2);
    return item;
}

void async__heap_promote(struct heap *heap, size_t place, int64_t rank)
{
    struct heap_entry entry = heap->entries[place];
    entry.rank = rank;
    sift(heap, place, entry);
}

void async__heap_filter(struct heap *heap, bool (*take)(void *item, void *context), void *context)
{
    size_t count = heap->count;
    heap->count = 0;
    for (size_t place = 1; place <= count; place++)
        if (!take(heap->entries[place].item, context))
            sift(heap, ++heap->count, heap->entries[place]);
}

size_t async__heap_lowest(const struct heap *heap)
{
    size_t found = 1;
    for (size_t place = 2; place <= heap->count; place++) {
        struct heap_entry entry = heap->entries[place], best = heap->entries[found];
        if (entry.rank > best.rank || (entry.rank == best.rank && entry.serial < best.serial))
            found = place;
    }
    return found;
}

void async__heap_clear(struct heap *heap)
{
    free(heap->entries);
    *heap = (struct heap){.tells_place = heap->tells_place};
}
