/*
 * A free block is in a thread's stack, in the shared depot, or back in the chunk that it was cut
 * from. The depot holds about a default queue's worth of each size, so a steady load maps nothing.
 * What overflows it returns to its chunk, and a chunk with no block out is unmapped.
 *
 * Under a memory checker every block comes from malloc, so that the checker sees each one.
 * `lock` guards the depots and the chunks, and no other lock is taken under it.
 */
#include "os/blocks.h"

#include "os/native.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    CHUNK_BYTES = 256 * 1024,
    DEPOT_BYTES = 4608 * 1024,
    STACK_BYTES = 128 * 1024,
    CLAIMED_BYTES = 512, /* larger blocks are filled in one run anyway */
    RESERVED_BLOCKS = 64
};

/* At the start of its own aligned memory, in place of the first block. */
struct chunk {
    struct chunk *next, **back; /* among those with a block to give; `back` is NULL otherwise */
    void *returned;             /* linked through the blocks */
    size_t uncut;               /* the offset of the first block never given out */
    size_t out;
};

static struct depot {
    size_t count;
    struct chunk *chunks;
    const struct block_stack *giver; /* the stacks of the thread that deposited last */
    void *blocks[DEPOT_BYTES / CACHE_LINE];
} depots[BLOCK_SIZES];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t thread_end;
static bool pooling;

static alignas(CACHE_LINE) char reserve[RESERVED_BLOCKS][BLOCK_RESERVED_SIZE];
static atomic_bool reserve_taken[RESERVED_BLOCKS];

THREAD_LOCAL struct block_stack *async__block_stacks;

static size_t size_of(unsigned source)
{
    return (size_t)CACHE_LINE << source;
}

static void list_chunk(struct depot *depot, struct chunk *chunk)
{
    chunk->next = depot->chunks;
    chunk->back = &depot->chunks;
    if (chunk->next)
        chunk->next->back = &chunk->next;
    depot->chunks = chunk;
}

static void unlist_chunk(struct chunk *chunk)
{
    *chunk->back = chunk->next;
    if (chunk->next)
        chunk->next->back = chunk->back;
    chunk->back = NULL;
}

static struct chunk *map_chunk(unsigned source)
{
    char *mapped = mmap(NULL, (size_t)2 * CHUNK_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        return NULL;
    size_t before = align_up((uintptr_t)mapped, CHUNK_BYTES) - (uintptr_t)mapped;
    if (before)
        munmap(mapped, before);
    munmap(mapped + before + CHUNK_BYTES, CHUNK_BYTES - before);

    struct chunk *chunk = (void *)(mapped + before);
    chunk->uncut = size_of(source);
    list_chunk(&depots[source], chunk);
    return chunk;
}

static void *take_from_chunk(unsigned source)
{
    struct chunk *chunk = depots[source].chunks ? depots[source].chunks : map_chunk(source);
    if (!chunk)
        return NULL;
    void *memory = chunk->returned;
    if (memory) {
        chunk->returned = *(void **)memory;
    } else {
        memory = (char *)chunk + chunk->uncut;
        chunk->uncut += size_of(source);
    }
    chunk->out++;
    if (chunk->back && !chunk->returned && chunk->uncut == CHUNK_BYTES)
        unlist_chunk(chunk);
    return memory;
}

static void return_to_chunk(unsigned source, void *memory)
{
    struct chunk *chunk = (void *)((char *)memory - (uintptr_t)memory % CHUNK_BYTES);
    *(void **)memory = chunk->returned;
    chunk->returned = memory;
    if (!chunk->back)
        list_chunk(&depots[source], chunk);
    if (--chunk->out == 0) {
        unlist_chunk(chunk);
        munmap(chunk, CHUNK_BYTES);
    }
}

static void deposit(unsigned source, void *const *blocks, size_t count)
{
    struct depot *depot = &depots[source];
    pthread_mutex_lock(&lock);
    if (depot->count + count <= DEPOT_BYTES / size_of(source)) {
        memcpy(depot->blocks + depot->count, blocks, count * sizeof *blocks);
        depot->count += count;
        depot->giver = async__block_stacks;
    } else {
        for (size_t i = 0; i < count; i++)
            return_to_chunk(source, blocks[i]);
    }
    pthread_mutex_unlock(&lock);
}

/* Returns whether another thread probably used the blocks last. */
static bool refill(unsigned source, struct block_stack *stack)
{
    struct depot *depot = &depots[source];
    unsigned batch = stack->limit / 2;
    pthread_mutex_lock(&lock);
    if (depot->count) {
        stack->count = depot->count < batch ? (unsigned)depot->count : batch;
        depot->count -= stack->count;
        memcpy(stack->blocks, depot->blocks + depot->count, stack->count * sizeof(void *));
    } else {
        while (stack->count < batch && (stack->blocks[stack->count] = take_from_chunk(source)))
            stack->count++;
    }
    bool foreign = depot->giver != async__block_stacks;
    pthread_mutex_unlock(&lock);
    return foreign;
}

/* This goes by its argument, because macOS has freed the thread's variables by now. */
static void close_stacks(void *value)
{
    struct block_stack *stacks = value;
    for (unsigned source = 0; source < BLOCK_SIZES; source++)
        deposit(source, stacks[source].blocks, stacks[source].count);
    async__block_stacks = NULL;
    free(stacks);
}

static bool open_stacks(void)
{
    if (async__block_stacks || !pooling)
        return pooling;
    struct block_stack *stacks = malloc(BLOCK_SIZES * sizeof *stacks);
    if (!stacks)
        return false;
    for (unsigned source = 0; source < BLOCK_SIZES; source++) {
        size_t limit = STACK_BYTES / size_of(source);
        stacks[source].count = 0;
        stacks[source].limit = limit < BLOCK_STACK ? (unsigned)limit : BLOCK_STACK;
    }
    if (pthread_setspecific(thread_end, stacks) != 0) {
        free(stacks);
        return false;
    }
    async__block_stacks = stacks;
    return true;
}

struct block async__block_take_slowly(size_t size, size_t align)
{
    if (size > PTRDIFF_MAX)
        return (struct block){NULL, BLOCK_FROM_HEAP};
    if (size > BLOCK_LARGEST || align > CACHE_LINE || !open_stacks()) {
        void *memory = align <= alignof(max_align_t) ? malloc(size)
                                                     : aligned_alloc(align, align_up(size, align));
        return (struct block){memory, BLOCK_FROM_HEAP};
    }
    uint8_t source = block_source_for(size);
    struct block_stack *stack = &async__block_stacks[source];
    bool foreign = refill(source, stack);
    /*
     * Other threads have these lines. Taken in one run, the misses overlap; left to the calls, each
     * would be waited for in full by the queue's fence. A prefetch does not take a line that is
     * shared.
     */
    for (unsigned i = stack->count; foreign && i-- > 0 && size <= CLAIMED_BYTES;)
        for (size_t offset = 0; offset < size; offset += CACHE_LINE)
            ((volatile char *)stack->blocks[i])[offset] = 0;
    return (struct block){stack->count ? stack->blocks[--stack->count] : NULL, source};
}

void async__block_give_slowly(struct block block)
{
    if (block.source == BLOCK_FROM_HEAP) {
        free(block.memory);
    } else if (block.source == BLOCK_FROM_RESERVE) {
        atomic_store(&reserve_taken[((char *)block.memory - reserve[0]) / BLOCK_RESERVED_SIZE],
                     false);
    } else if (!open_stacks()) {
        deposit(block.source, &block.memory, 1);
    } else {
        struct block_stack *stack = &async__block_stacks[block.source];
        if (stack->count == stack->limit) {
            /* The older half goes, so that no block stays behind to keep its chunk mapped. */
            stack->count /= 2;
            deposit(block.source, stack->blocks, stack->count);
            memcpy(stack->blocks, stack->blocks + stack->count, stack->count * sizeof(void *));
        }
        stack->blocks[stack->count++] = block.memory;
    }
}

void async__block_retire(struct block block)
{
    if (block.source >= BLOCK_SIZES) {
        async__block_give_slowly(block);
        return;
    }
    pthread_mutex_lock(&lock);
    return_to_chunk(block.source, block.memory);
    pthread_mutex_unlock(&lock);
}

size_t async__block_size(struct block block)
{
    return block.source < BLOCK_SIZES ? size_of(block.source) : async__allocated_size(block.memory);
}

struct block async__block_take_reserved(void)
{
    for (size_t i = 0; i < RESERVED_BLOCKS; i++)
        if (!atomic_exchange(&reserve_taken[i], true))
            return (struct block){reserve[i], BLOCK_FROM_RESERVE};
    return (struct block){NULL, BLOCK_FROM_RESERVE};
}

static void lock_for_fork(void)
{
    pthread_mutex_lock(&lock);
}

static void unlock_after_fork(void)
{
    pthread_mutex_unlock(&lock);
}

/* Early, so that fork takes this lock after every other. */
__attribute__((constructor(101))) static void set_up(void)
{
    const char *preloaded = getenv("LD_PRELOAD");
    bool checked =
        async__has_leak_checker() || (preloaded && strstr(preloaded, "vgpreload_memcheck"));
    pooling = !checked && pthread_key_create(&thread_end, close_stacks) == 0;
    pthread_atfork(lock_for_fork, unlock_after_fork, unlock_after_fork);
}
