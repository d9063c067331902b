#include "executor/ranked.h"

#include "future/state.h"

enum {
    LARGEST_SPARE = 4096,
    LINES_OF_TASK = 3
};

struct arrival {
    int64_t priority;
    async_future *task;
};

void async__ranked_destroy(struct ranked *ranked)
{
    async__heap_clear(&ranked->heap);
    array_free(&ranked->inbox);
    array_free(&ranked->spare_inbox);
}

int async__ranked_push(struct ranked *ranked, async_future *task, int64_t priority, size_t capacity,
                       bool exact)
{
    spin_lock(&ranked->inbox_locked);
    size_t size = exact ? ranked_size(ranked) : ranked_size_bound(ranked);
    int answer = ranked->closed ? ASYNC_ESHUTDOWN : size >= capacity ? ASYNC_EREJECTED : 0;
    struct arrival *arrival = answer ? NULL : async__array_add(&ranked->inbox, sizeof *arrival);
    if (arrival) {
        *arrival = (struct arrival){priority, task};
        if (ranked->inbox.count == 1 || priority > LOAD_RELAXED(&ranked->best_arrival))
            atomic_store(&ranked->best_arrival, priority);
        atomic_fetch_add(&ranked->pushed, 1);
    }
    spin_unlock(&ranked->inbox_locked);
    return answer || arrival ? answer : ASYNC_ENOMEM;
}

void async__ranked_set_closed(struct ranked *ranked, bool closed)
{
    spin_lock(&ranked->inbox_locked);
    ranked->closed = closed;
    spin_unlock(&ranked->inbox_locked);
}

/* Needs the lock. If the heap cannot grow, the tasks stay in the inbox. */
static void sort_inbox(struct ranked *ranked)
{
    spin_lock(&ranked->inbox_locked);
    struct array batch = ranked->inbox;
    size_t total = ranked->heap.count + batch.count;
    bool moves = batch.count && async__heap_reserve(&ranked->heap, total);
    if (moves) {
        ranked->inbox = ranked->spare_inbox;
        if (LOAD_RELAXED(&ranked->best_arrival) > 0)
            atomic_store(&ranked->heap_is_urgent, true);
        ranked->sorted += batch.count;
        atomic_store(&ranked->known_popped, LOAD_RELAXED(&ranked->popped));
        atomic_store(&ranked->best_arrival, 0);
    }
    spin_unlock(&ranked->inbox_locked);
    if (!moves)
        return;
    const struct arrival *arrivals = batch.items;
    for (size_t i = 0; i < batch.count; i++)
        async__heap_add(&ranked->heap, rank_of(arrivals[i].priority), arrivals[i].task);
    if (batch.room > LARGEST_SPARE)
        array_free(&batch);
    batch.count = 0;
    ranked->spare_inbox = batch.room > LARGEST_SPARE ? (struct array){0} : batch;
}

/* Needs the lock. With no memory to sort them, the tasks still run, though out of order. */
static async_future *take_unsorted(struct ranked *ranked)
{
    struct array *inbox = &ranked->inbox;
    spin_lock(&ranked->inbox_locked);
    async_future *task =
        inbox->count ? ((struct arrival *)inbox->items)[--inbox->count].task : NULL;
    ranked->sorted += task != NULL;
    if (!inbox->count)
        atomic_store(&ranked->best_arrival, 0);
    spin_unlock(&ranked->inbox_locked);
    return task;
}

static void lock_and_sort(struct ranked *ranked)
{
    spin_lock(&ranked->locked);
    sort_inbox(ranked);
}

static void publish_and_unlock(struct ranked *ranked)
{
    bool is_urgent = rank_of(heap_first_rank(&ranked->heap)) > 0;
    if (LOAD_RELAXED(&ranked->heap_is_urgent) != is_urgent)
        atomic_store(&ranked->heap_is_urgent, is_urgent);
    STORE_RELAXED(&ranked->heap_has_tasks, ranked->heap.count > 0); /* only a hint */
    atomic_store(&ranked->popped, ranked->sorted - ranked->heap.count);
    if (!ranked->heap.count)
        atomic_store(&ranked->known_popped, ranked->sorted);
    spin_unlock(&ranked->locked);
}

void async__ranked_visit(struct ranked *ranked, void (*visit)(async_future *task, void *context),
                         void *context)
{
    lock_and_sort(ranked);
    for (size_t place = 1; place <= ranked->heap.count; place++)
        visit(ranked->heap.entries[place].item, context);
    spin_unlock(&ranked->locked);
}

async_future *async__ranked_find(struct ranked *ranked, struct selection selection)
{
    struct heap *heap = &ranked->heap;
    size_t place = 1;
    lock_and_sort(ranked);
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
    int64_t best = atomic_load(&ranked->best_arrival);
    bool sorts = best && (!heap->count || rank_of(best) < heap_first_rank(heap));
    if (sorts)
        sort_inbox(ranked);
    async_future *task = NULL;
    if (heap->count && rank_of(heap_first_rank(heap)) >= least)
        task = async__heap_remove(heap, 1);
    else if (sorts && !heap->count)
        task = take_unsorted(ranked);
    /* The tasks of a long queue have left the cache by the time that their turn comes. */
    for (size_t line = 0; heap->count && line < LINES_OF_TASK; line++)
        prefetch_to_write((char *)heap->entries[1].item + line * CACHE_LINE);
    publish_and_unlock(ranked);
    return task;
}

async_future *async__ranked_pop_lowest(struct ranked *ranked, int64_t most)
{
    struct heap *heap = &ranked->heap;
    lock_and_sort(ranked);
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
    lock_and_sort(ranked);
    async__heap_filter(&ranked->heap, take_if_dead, dead);
    publish_and_unlock(ranked);
}
