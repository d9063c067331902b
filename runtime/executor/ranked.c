#include "executor/ranked.h"

#include "future/state.h"

static void publish_and_unlock(struct ranked *ranked)
{
    bool has_urgent = rank_of(heap_first_rank(&ranked->heap)) > 0;
    if (LOAD_RELAXED(&ranked->has_urgent) != has_urgent)
        atomic_store(&ranked->has_urgent, has_urgent);
    atomic_store(&ranked->size, ranked->heap.count);
    spin_unlock(&ranked->locked);
}

int async__ranked_push(struct ranked *ranked, async_future *task, int64_t priority, size_t capacity)
{
    spin_lock(&ranked->locked);
    int answer = ranked->closed                                            ? ASYNC_ESHUTDOWN
                 : ranked->heap.count >= capacity                          ? ASYNC_EREJECTED
                 : async__heap_add(&ranked->heap, rank_of(priority), task) ? 0
                                                                           : ASYNC_ENOMEM;
    publish_and_unlock(ranked);
    return answer;
}

void async__ranked_set_closed(struct ranked *ranked, bool closed)
{
    spin_lock(&ranked->locked);
    ranked->closed = closed;
    spin_unlock(&ranked->locked);
}

void async__ranked_visit(struct ranked *ranked, void (*visit)(async_future *task, void *context),
                         void *context)
{
    spin_lock(&ranked->locked);
    for (size_t place = 1; place <= ranked->heap.count; place++)
        visit(ranked->heap.entries[place].item, context);
    spin_unlock(&ranked->locked);
}

async_future *async__ranked_find(struct ranked *ranked, struct selection selection)
{
    struct heap *heap = &ranked->heap;
    size_t place = 1;
    spin_lock(&ranked->locked);
    while (place <= heap->count && !selection.wanted(heap->entries[place].item, selection.context))
        place++;
    async_future *task = place > heap->count ? NULL
                         : selection.remove  ? async__heap_remove(heap, place)
                                             : heap->entries[place].item;
    publish_and_unlock(ranked);
    return task;
}

async_future *async__ranked_pop(struct ranked *ranked, int64_t least)
{
    struct heap *heap = &ranked->heap;
    spin_lock(&ranked->locked);
    async_future *task =
        heap->count && rank_of(heap_first_rank(heap)) >= least ? async__heap_remove(heap, 1) : NULL;
    publish_and_unlock(ranked);
    return task;
}

async_future *async__ranked_pop_lowest(struct ranked *ranked, int64_t most)
{
    struct heap *heap = &ranked->heap;
    spin_lock(&ranked->locked);
    size_t place = heap->count ? async__heap_lowest(heap) : 0;
    async_future *task = place && rank_of(heap->entries[place].rank) <= most
                             ? async__heap_remove(heap, place)
                             : NULL;
    publish_and_unlock(ranked);
    return task;
}

static bool take_if_dead(void *item, void *dead)
{
    async_future *task = item;
    async_future **place =
        atomic_load(&task->state) & CLAIMED ? async__array_add(dead, sizeof(async_future *)) : NULL;
    if (place)
        *place = task;
    return place != NULL;
}

void async__ranked_sift(struct ranked *ranked, struct array *dead)
{
    spin_lock(&ranked->locked);
    async__heap_filter(&ranked->heap, take_if_dead, dead);
    publish_and_unlock(ranked);
}
