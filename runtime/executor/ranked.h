/*
 * The part of a queue that holds the tasks whose priority is not 0. The urgent ones, above 0, come
 * before the FIFO's tasks, and the others after them.
 */
#ifndef ASYNCGEN_EXECUTOR_RANKED_H
#define ASYNCGEN_EXECUTOR_RANKED_H

#include "executor/fifo.h"
#include "os/heap.h"
#include "os/table.h"

/* Start it zeroed. */
struct ranked {
    /* These are written under the lock, and are sequentially consistent as the FIFO's size is. */
    _Atomic size_t size;
    atomic_bool has_urgent;

    atomic_bool locked; /* it has the place of a FIFO's head in the order of locks */
    bool closed;
    struct heap heap;
};

/* These behave as their namesakes in fifo.h. */
int async__ranked_push(struct ranked *ranked, async_future *task, int64_t priority,
                       size_t capacity);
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
