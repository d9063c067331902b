/*
 * The part of a queue that holds the tasks whose priority is not 0. The urgent ones, above 0, come
 * before the FIFO's tasks, and the others after them.
 *
 * A producer only appends to the inbox. A consumer sorts the inbox into the heap when it holds
 * something better than the heap does. So the two sides share a cache line once for each batch, and
 * not for each call.
 */
#ifndef ASYNCGEN_EXECUTOR_RANKED_H
#define ASYNCGEN_EXECUTOR_RANKED_H

#include "executor/fifo.h"
#include "os/heap.h"
#include "os/table.h"

/* Start it zeroed. */
struct ranked {
    atomic_bool locked; /* in the order of locks, this counts as a FIFO's head */
    atomic_bool heap_is_urgent;
    atomic_bool heap_has_tasks;
    _Atomic uint64_t popped; /* how many have ever left */
    uint64_t sorted;         /* how many have ever left the inbox */
    struct heap heap;
    struct array spare_inbox;

    /* The highest priority in the inbox, or 0 if that is empty. Written under the inbox's lock. */
    alignas(APART) _Atomic int64_t best_arrival;

    alignas(APART) atomic_bool inbox_locked; /* it is taken after the other */
    bool closed;
    _Atomic uint64_t pushed;
    _Atomic uint64_t known_popped; /* a value that `popped` has reached or passed */
    struct array inbox;
};

/* Sequentially consistent with pushes and pops, as the FIFO's size is. */
static inline size_t ranked_size(struct ranked *ranked)
{
    uint64_t popped = atomic_load(&ranked->popped);
    return (size_t)(atomic_load(&ranked->pushed) - popped);
}

/* An upper bound on the size. It does not read what consumers write for each task. */
static inline size_t ranked_size_bound(struct ranked *ranked)
{
    uint64_t popped = atomic_load(&ranked->known_popped);
    return (size_t)(atomic_load(&ranked->pushed) - popped);
}

static inline bool ranked_has_urgent(struct ranked *ranked)
{
    return atomic_load(&ranked->best_arrival) > 0 || atomic_load(&ranked->heap_is_urgent);
}

void async__ranked_destroy(struct ranked *ranked);
/* As async__fifo_push. Without `exact`, it may find no room when there is some. */
int async__ranked_push(struct ranked *ranked, async_future *task, int64_t priority, size_t capacity,
                       bool exact);

/* These behave as their namesakes in fifo.h. */

void async__ranked_set_closed(struct ranked *ranked, bool closed);
void async__ranked_visit(struct ranked *ranked, void (*visit)(async_future *task, void *context),
                         void *context);
async_future *async__ranked_find(struct ranked *ranked, struct selection selection);

/* The first task, if its priority is at least `least`; otherwise NULL. */
async_future *async__ranked_pop(struct ranked *ranked, int64_t least);
/* The oldest task of the lowest priority, if that is at most `most`; otherwise NULL. */
async_future *async__ranked_pop_lowest(struct ranked *ranked, int64_t most);
/* Moves the tasks that have been claimed to the array, as far as there is memory. */
void async__ranked_sift(struct ranked *ranked, struct array *dead);

/* A heap puts the lowest rank first. This is its own inverse. */
static inline int64_t rank_of(int64_t priority)
{
    return ~priority;
}

#endif
