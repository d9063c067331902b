#include "task/family.h"

/* Part of the count while the body runs. It stands for the references not yet reported. */
#define RUNNING (SIZE_MAX / 2)
enum {
    NEAREST_ANCESTORS = 8
};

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

/*
 * One step up from `start`, which the caller keeps alive. Any other family on the way is returned
 * with a reference, which the next step or stop_climbing releases.
 */
static struct family *climb(struct family *family, const struct family *start)
{
    spin_lock(&family->locked);
    struct family *parent = async__family_retain(family->parent);
    spin_unlock(&family->locked);
    if (family != start)
        async__family_release(family);
    return parent;
}

static void stop_climbing(struct family *family, const struct family *start)
{
    if (family != start)
        async__family_release(family);
}

void async__family_end(struct family *family, size_t references_given)
{
    /* Only this thread changes `parent`, so it can read it without the lock. */
    struct family *parent = family->parent, *running = parent;
    /* From here on, any ancestor that is still running will end later than this body did. */
    atomic_store(&family->thread, NULL);
    while (running && !atomic_load(&running->thread))
        running = climb(running, parent);
    if (running != parent) {
        spin_lock(&family->locked);
        family->parent = running;
        spin_unlock(&family->locked);
        async__family_release(parent);
    }
    drop_references(family, RUNNING - references_given);
}

bool async__family_has_descendants(const struct family *family, size_t references_given)
{
    return atomic_load(&family->references) != RUNNING - references_given;
}

bool async__family_descends(struct family *start, struct ancestor ancestor)
{
    struct family *family = start;
    while (family && atomic_load(&family->thread) != ancestor.thread &&
           family->depth > ancestor.depth)
        family = climb(family, start);
    bool found = family && atomic_load(&family->thread) == ancestor.thread;
    stop_climbing(family, start);
    return found;
}

void async__family_listen(struct family *family, struct listener *listener)
{
    spin_lock(&family->locked);
    family->listener = listener;
    spin_unlock(&family->locked);
}

void async__family_visit_listeners(struct family *start,
                                   void (*visit)(struct listener *listener, void *context),
                                   void *context)
{
    struct family *family = start;
    for (int visited = 0; family && visited < NEAREST_ANCESTORS; visited++) {
        spin_lock(&family->locked);
        if (family->listener)
            visit(family->listener, context);
        spin_unlock(&family->locked);
        family = climb(family, start);
    }
    stop_climbing(family, start);
}
