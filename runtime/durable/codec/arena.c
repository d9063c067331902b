#include "codec/arena.h"

#include <stdlib.h>
#include <string.h>

enum {
    SMALLEST_BLOCK = 480,
    MOST_SPARE = 1 << 16
};

struct arena_block {
    struct arena_block *next;
    size_t used, size;
    unsigned char bytes[];
};

static void *take(struct arena_block *block, size_t size, size_t align)
{
    size_t start = block->used + (-(uintptr_t)(block->bytes + block->used) & (align - 1));
    if (start > block->size || size > block->size - start)
        return NULL;
    block->used = start + size;
    return memset(block->bytes + start, 0, size);
}

void *async__arena_allocate(struct arena *arena, size_t size, size_t align)
{
    void *memory = arena->blocks ? take(arena->blocks, size, align) : NULL;
    if (!memory) {
        size_t spare = arena->bytes < MOST_SPARE ? arena->bytes : MOST_SPARE;
        size_t room = size + align + SMALLEST_BLOCK + spare;
        struct arena_block *block = malloc(sizeof *block + room);
        if (!block)
            return NULL;
        *block = (struct arena_block){.next = arena->blocks, .size = room};
        arena->blocks = block;
        memory = take(block, size, align);
    }
    arena->bytes += size;
    return memory;
}

void async__arena_free(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
    arena->bytes = 0;
}
