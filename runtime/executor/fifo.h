/*
 * The queue: first in, first out, for any number of producers and consumers, with no lock. Its
 * capacity is an argument of each push, so it can change under load or be overstepped in order.
 */
#ifndef ASYNCGEN_EXECUTOR_FIFO_H
#define ASYNCGEN_EXECUTOR_FIFO_H

#include "os/sleep.h"

#include <asyncgen/base.h>

#include <pthread.h>

enum {
    FIFO_SLOTS = 512,
    /* In an end's word. */
    FIFO_BUSY = 1,
    FIFO_CLOSED = 2,
    FIFO_STEP = 4,
    TASKS_AHEAD = 12 /* how far ahead a consumer prefetches */
};

struct executor_thread;

struct segment {
    _Atomic(struct segment *) next;
    struct segment *next_retired;
    uint8_t source; /* of its block */
    _Atomic(async_future *) slots[FIFO_SLOTS];
    /* Apart from the slots, whose lines a consumer then only has to read. */
    atomic_bool consumed[FIFO_SLOTS];
};

struct fifo_end {
    alignas(APART) _Atomic uint64_t word; /* a position and flags */
    _Atomic(struct segment *) segment;    /* holds that position */
    _Atomic uint64_t other;               /* a position that the other end has reached or passed */
    /* At the tail: a task that was lately pushed, or is about to be. It is never followed. */
    _Atomic(async_future *) latest;
};

struct fifo {
    struct fifo_end tail, head;
    alignas(APART) _Atomic(struct segment *) spare;
    pthread_mutex_t
        retired_lock;        /* taken once a segment; only the blocks' lock is taken under it */
    struct segment *retired; /* passed by the head, but perhaps still being read */
    /* Searchers sleep on this, so that only one at a time competes with consumers for the head. */
    pthread_mutex_t search_lock;
    struct segment first;
};

/* A position, and the segment that holds it. It is valid until the head passes it. */
struct fifo_cursor {
    struct segment *segment;
    uint64_t position;
};

/* Picks out queued tasks. `wanted` is called while consumers are held off, so it must be brief. */
struct selection {
    bool (*wanted)(async_future *task, const void *context);
    const void *context;
    const struct executor_thread *maker; /* if it selects one thread's descendants; else NULL */
    bool remove;
};

void async__fifo_init(struct fifo *fifo);
void async__fifo_destroy(struct fifo *fifo);
/*
 * Returns 0, ASYNC_EREJECTED if `capacity` are queued, ASYNC_ESHUTDOWN if closed, or ASYNC_ENOMEM.
 */
int async__fifo_push(struct fifo *fifo, async_future *task, size_t capacity);
/* NULL if it is empty. */
async_future *async__fifo_pop(struct fifo *fifo);
/* Sequentially consistent with pushes and pops, which the sleep and wake protocols rely on. */
size_t async__fifo_size(struct fifo *fifo);
/* A push either precedes the closing or fails. */
void async__fifo_set_closed(struct fifo *fifo, bool closed);
/* Shows each task to `visit`, while consumers are held off. `visit` must not block. */
void async__fifo_visit(struct fifo *fifo, void (*visit)(async_future *task, void *context),
                       void *context);

/*
 * Returns the oldest selected task at or after both `from` and the cursor, or NULL. If the task is
 * to be removed, `filler` takes its slot. Start the cursor zeroed: it keeps later searches with the
 * same selection from looking at any task twice.
 */
async_future *async__fifo_find(struct fifo *fifo, struct fifo_cursor *cursor, uint64_t from,
                               struct selection selection, async_future *filler);
/*
 * Removes the unwanted tasks, and keeps the rest in order. Returns an array that begins with the
 * `*count` removed, for the caller to free. With no memory it removes none.
 */
async_future **async__fifo_sift(struct fifo *fifo, bool (*unwanted)(const async_future *task),
                                size_t *count);

/* How many tasks have ever been pushed, and how many have ever left. */
static inline uint64_t fifo_tail(struct fifo *fifo)
{
    return atomic_load(&fifo->tail.word) / FIFO_STEP;
}

static inline uint64_t fifo_head(struct fifo *fifo)
{
    return atomic_load(&fifo->head.word) / FIFO_STEP;
}

/* An upper bound on the size. It reads no cache line that consumers write. */
static inline size_t fifo_size_bound(struct fifo *fifo)
{
    uint64_t head = LOAD_RELAXED(&fifo->tail.other);
    return (size_t)(fifo_tail(fifo) - head);
}

static inline void fifo_fill(struct segment *segment, size_t index, async_future *task)
{
    /* Pairs with the load in fifo_await, and so publishes the task. */
    atomic_store_explicit(&segment->slots[index], task, memory_order_release);
}

static inline async_future *fifo_await(struct segment *segment, size_t index)
{
    struct spin spin = {0};
    async_future *task;
    while (UNLIKELY(!(task = atomic_load_explicit(&segment->slots[index], memory_order_acquire))))
        async__back_off(&spin);
    return task;
}

static inline void fifo_consume(struct segment *segment, size_t index)
{
    /* Pairs with all_consumed. */
    atomic_store_explicit(&segment->consumed[index], true, memory_order_release);
}

/*
 * Call this shortly before a push. The store starts to move the tail's cache line to this core,
 * even while a worker is polling it, which a prefetch would not do. It also tells that worker which
 * task to prefetch.
 */
static inline void fifo_expect_push(struct fifo *fifo, async_future *task)
{
    STORE_RELAXED(&fifo->tail.latest, task);
}

/*
 * Guesses whether the task was the last to be pushed. It reads no cache line that consumers write.
 */
static inline bool fifo_is_latest(struct fifo *fifo, const async_future *task)
{
    return LOAD_RELAXED(&fifo->tail.latest) == task;
}

/* One try at the usual push. False leaves it to async__fifo_push. */
static ALWAYS_INLINE bool fifo_push_quickly(struct fifo *fifo, async_future *task, size_t capacity)
{
    uint64_t word = atomic_load(&fifo->tail.word), position = word / FIFO_STEP;
    struct segment *segment = atomic_load(&fifo->tail.segment);
    size_t index = position % FIFO_SLOTS;
    if (UNLIKELY(word % FIFO_STEP || index == FIFO_SLOTS - 1 ||
                 position - LOAD_RELAXED(&fifo->tail.other) >= capacity))
        return false;
    if (UNLIKELY(!atomic_compare_exchange_strong(&fifo->tail.word, &word, word + FIFO_STEP))) {
        async__give_way();
        return false;
    }
    fifo_fill(segment, index, task);
    return true;
}

/* Whether a pop would have to look at the tail. */
static inline bool fifo_caught_up(struct fifo *fifo)
{
    return LOAD_RELAXED(&fifo->head.word) / FIFO_STEP >= LOAD_RELAXED(&fifo->head.other);
}

/* One try at popping a task that is known to be there. NULL leaves it to async__fifo_pop. */
static ALWAYS_INLINE async_future *fifo_pop_known(struct fifo *fifo)
{
    uint64_t word = atomic_load(&fifo->head.word), position = word / FIFO_STEP,
             known = LOAD_RELAXED(&fifo->head.other);
    struct segment *segment = atomic_load(&fifo->head.segment);
    size_t index = position % FIFO_SLOTS;
    if (UNLIKELY(word % FIFO_STEP || position >= known || index == 0 || index == FIFO_SLOTS - 1))
        return NULL;
    if (UNLIKELY(!atomic_compare_exchange_strong(&fifo->head.word, &word, word + FIFO_STEP))) {
        async__give_way();
        return NULL;
    }
    if (index + TASKS_AHEAD < FIFO_SLOTS && position + TASKS_AHEAD < known)
        prefetch_to_write(LOAD_RELAXED(&segment->slots[index + TASKS_AHEAD]));
    async_future *task = fifo_await(segment, index);
    fifo_consume(segment, index);
    return task;
}

#endif
