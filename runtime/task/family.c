#include "task/family.h"

/* Part of the count while the body runs. It stands for the references not yet reported. */
#define RUNNING (SIZE_MAX / 2)
enum {
    NEAREST_ANCESTORS = 8
};

static void lock(struct family *family)
{
    struct spin spin = {0};
    /* Pairs with the store in unlock. */
    while (atomic_exchange_explicit(&family->locked, true, memory_order_acquire))
        async__back_off(&spin);
}

static void unlock(struct family *family)
{
    atomic_store_explicit(&family->locked, false, memory_order_release);
}

/* Moves from a locked family to its parent, which it returns locked; or to NULL. */
static struct family *climb(struct family *family)
{
    struct family *parent = family->parent;
    if (parent)
        lock(parent);
    unlock(family);
    return parent;
}

struct family *async__family_new(struct family *parent, const struct executor_thread *thread,
                                 uint64_t position)
{
    struct block block = block_take(sizeof(struct family), alignof(struct family));
    struct family *family = block.memory;
    if (family)
        *family = (struct family){.references = RUNNING,
                                  .depth = parent ? parent->depth + 1 : 0,
                                  .position = position,
                                  .parent = parent,
                                  .thread = thread,
                                  .source = block.source};
    return family;
}

static void drop_references(struct family *family, size_t count)
{
    while (family && atomic_fetch_sub(&family->references, count) == count) {
        lock(family); /* a climber may still be here, having let go of the last child */
        struct family *parent = family->parent;
        block_give((struct block){family, family->source});
        family = parent;
        count = 1;
    }
}

struct family *async__family_retain(struct family *family)
{
    if (family)
        atomic_fetch_add(&family->references, 1);
    return family;
}

void async__family_release(struct family *family)
{
    drop_references(family, 1);
}

void async__family_end(struct family *family, size_t references_given)
{
    /* Only this thread changes `parent`, so it can read it without the lock. */
    struct family *parent = family->parent, *running = parent;
    if (parent)
        lock(parent);
    while (running && !running->thread)
        running = climb(running);
    if (running) {
        if (running != parent)
            async__family_retain(running);
        unlock(running);
    }
    lock(family);
    family->thread = NULL;
    family->parent = running;
    unlock(family);
    if (running != parent)
        async__family_release(parent);
    drop_references(family, RUNNING - references_given);
}

bool async__family_descends(struct family *family, struct ancestor ancestor)
{
    if (!family || family->depth < ancestor.depth)
        return false;
    lock(family);
    while (family && family->thread != ancestor.thread && family->depth > ancestor.depth)
        family = climb(family);
    if (!family)
        return false;
    bool found = family->thread == ancestor.thread;
    unlock(family);
    return found;
}

void async__family_listen(struct family *family, struct listener *listener)
{
    lock(family);
    family->listener = listener;
    unlock(family);
}

void async__family_visit_listeners(struct family *family,
                                   void (*visit)(struct listener *listener, void *context),
                                   void *context)
{
    lock(family);
    for (int visited = 0; family && visited < NEAREST_ANCESTORS; visited++) {
        if (family->listener)
            visit(family->listener, context);
        family = climb(family);
    }
    if (family)
        unlock(family);
}
