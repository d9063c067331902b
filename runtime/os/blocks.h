/* Memory for tasks: per-thread stacks of blocks in power-of-two sizes, exchanged in batches. */
#ifndef ASYNCGEN_OS_BLOCKS_H
#define ASYNCGEN_OS_BLOCKS_H

#include "os/machine.h"

enum {
    BLOCK_SIZES = 8, /* 64 bytes to 8 KB; a block's `source` is one of these or the next two */
    BLOCK_FROM_HEAP = BLOCK_SIZES,
    BLOCK_FROM_RESERVE,
    BLOCK_LARGEST = CACHE_LINE << (BLOCK_SIZES - 1),
    BLOCK_RESERVED_SIZE = 256,
    BLOCK_STACK = 256
};

struct block {
    void *memory; /* NULL if there is none */
    uint8_t source;
};

struct block_stack {
    unsigned count, limit;
    void *blocks[BLOCK_STACK];
};

/* An array of BLOCK_SIZES, or NULL. */
extern THREAD_LOCAL struct block_stack *async__block_stacks;

struct block async__block_take_slowly(size_t size, size_t align);
void async__block_give_slowly(struct block block);
/* As block_give, but keeps nothing in store for next time. */
void async__block_retire(struct block block);
/* How much memory the block takes, which may be more than was asked for. */
size_t async__block_size(struct block block);
/* One of a few static blocks of BLOCK_RESERVED_SIZE, for saying that memory has run out. */
struct block async__block_take_reserved(void);

static inline uint8_t block_source_for(size_t size)
{
    return size <= CACHE_LINE ? 0 : (uint8_t)(64 - __builtin_clzll((size - 1) / CACHE_LINE));
}

static inline struct block block_take(size_t size, size_t align)
{
    if (LIKELY(async__block_stacks && size <= BLOCK_LARGEST && align <= CACHE_LINE)) {
        uint8_t source = block_source_for(size);
        struct block_stack *stack = &async__block_stacks[source];
        if (LIKELY(stack->count))
            return (struct block){stack->blocks[--stack->count], source};
    }
    return async__block_take_slowly(size, align);
}

static inline void block_give(struct block block)
{
    if (LIKELY(async__block_stacks && block.source < BLOCK_SIZES)) {
        struct block_stack *stack = &async__block_stacks[block.source];
        if (LIKELY(stack->count < stack->limit)) {
            stack->blocks[stack->count++] = block.memory;
            return;
        }
    }
    async__block_give_slowly(block);
}

#endif
