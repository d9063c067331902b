/*
 * The queue: first in, first out, for any number of producers and consumers, with no lock. Its
 * capacity is an argument of each push, so it can change under load or be overstepped in order.
 */
#ifndef ASYNCGEN_EXECUTOR_FIFO_H
#define ASYNCGEN_EXECUTOR_FIFO_H

#include "os/machine.h"

#include <asyncgen/base.h>

#include <pthread.h>

enum {
    FIFO_SLOTS = 512
};

struct segment {
    _Atomic(struct segment *) next;
    struct segment *next_retired;
    _Atomic(async_future *) slots[FIFO_SLOTS];
};

struct fifo_end {
    alignas(APART) _Atomic uint64_t word; /* a position and flags */
    _Atomic(struct segment *) segment;    /* holds that position */
    _Atomic uint64_t other;               /* a position that the other end has reached or passed */
};

struct fifo {
    struct fifo_end tail, head;
    alignas(APART) _Atomic(struct segment *) spare;
    pthread_mutex_t retired_lock; /* taken once a segment; no other lock is taken under it */
    struct segment *retired;      /* passed by the head, but perhaps still being read */
    struct segment first;
};

void async__fifo_init(struct fifo *fifo);
void async__fifo_destroy(struct fifo *fifo);
/* Returns 0, ASYNC_EREJECTED if `capacity` are queued, ASYNC_ESHUTDOWN if closed, or ASYNC_ENOMEM.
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
 * Removes the unwanted tasks, and keeps the rest in order. Returns an array that begins with the
 * `*count` removed, for the caller to free. With no memory it removes none.
 */
async_future **async__fifo_sift(struct fifo *fifo, bool (*unwanted)(const async_future *task),
                                size_t *count);

#endif
