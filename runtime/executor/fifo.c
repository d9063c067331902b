/*
 * Positions only grow. A thread wins a position by advancing an end's word, and only then touches
 * the segment, which it read beforehand: an unchanged word shows that it was the right one. Whoever
 * wins a segment's last position holds the end FIFO_BUSY while moving it to the next segment.
 *
 * A slot is NULL until it is filled. A segment is reused or freed once all its slots are marked
 * consumed, for then no thread that won a position in it will touch it again.
 *
 * As in any ring of slots, a thread that is preempted between winning a position and filling it
 * holds up the consumer of that one slot.
 */
#include "executor/fifo.h"

#include "os/blocks.h"

#include <stdlib.h>
#include <string.h>

enum {
    SEARCH_STRETCH = 128
};

void async__fifo_init(struct fifo *fifo)
{
    memset(fifo, 0, sizeof *fifo);
    atomic_init(&fifo->tail.segment, &fifo->first);
    atomic_init(&fifo->head.segment, &fifo->first);
    pthread_mutex_init(&fifo->retired_lock, NULL);
    pthread_mutex_init(&fifo->search_lock, NULL);
}

static struct segment *blank(struct block block)
{
    struct segment *segment = block.memory;
    if (segment) {
        memset(segment, 0, sizeof *segment);
        segment->source = block.source;
    }
    return segment;
}

/* Not from malloc, which would keep a burst's segments for as long as the newest is in use. */
static void free_segment(struct fifo *fifo, struct segment *segment)
{
    if (segment && segment != &fifo->first)
        async__block_retire((struct block){segment, segment->source});
}

void async__fifo_destroy(struct fifo *fifo)
{
    for (struct segment *segment = fifo->retired, *next; segment; segment = next) {
        next = segment->next_retired;
        free_segment(fifo, segment);
    }
    free_segment(fifo, atomic_load(&fifo->head.segment));
    free_segment(fifo, atomic_load(&fifo->spare));
    pthread_mutex_destroy(&fifo->retired_lock);
    pthread_mutex_destroy(&fifo->search_lock);
}

static void keep_spare(struct fifo *fifo, struct segment *spare)
{
    free_segment(fifo, atomic_exchange(&fifo->spare, spare));
}

static bool all_consumed(struct segment *segment)
{
    /* Pairs with fifo_consume. */
    for (size_t i = 0; i < FIFO_SLOTS; i++)
        if (!atomic_load_explicit(&segment->consumed[i], memory_order_acquire))
            return false;
    return true;
}

static OUT_OF_LINE void retire(struct fifo *fifo, struct segment *passed)
{
    pthread_mutex_lock(&fifo->retired_lock);
    passed->next_retired = fifo->retired;
    fifo->retired = passed;
    for (struct segment **place = &fifo->retired; *place;) {
        struct segment *segment = *place;
        if (all_consumed(segment)) {
            *place = segment->next_retired;
            keep_spare(fifo, blank((struct block){segment, segment->source}));
        } else {
            place = &segment->next_retired;
        }
    }
    pthread_mutex_unlock(&fifo->retired_lock);
}

static OUT_OF_LINE bool push_last(struct fifo *fifo, uint64_t word, struct segment *segment,
                                  int *code)
{
    struct segment *next = atomic_exchange(&fifo->spare, NULL);
    if (!next)
        next = blank(block_take(sizeof *next, alignof(struct segment)));
    if (!next) {
        *code = ASYNC_ENOMEM;
        return false;
    }
    if (!atomic_compare_exchange_strong(&fifo->tail.word, &word, word + FIFO_STEP + FIFO_BUSY)) {
        keep_spare(fifo, next);
        return false;
    }
    atomic_store(&segment->next, next);
    atomic_store(&fifo->tail.segment, next);
    atomic_fetch_and(&fifo->tail.word, ~(uint64_t)FIFO_BUSY);
    return true;
}

int async__fifo_push(struct fifo *fifo, async_future *task, size_t capacity)
{
    struct spin spin = {0};
    for (int code = 0;; async__back_off(&spin)) {
        uint64_t word = atomic_load(&fifo->tail.word);
        if (UNLIKELY(word & FIFO_CLOSED))
            return ASYNC_ESHUTDOWN;
        if (UNLIKELY(word & FIFO_BUSY))
            continue;
        uint64_t position = word / FIFO_STEP;
        if (UNLIKELY(position - LOAD_RELAXED(&fifo->tail.other) >= capacity)) {
            uint64_t head = fifo_head(fifo);
            if (head > position)
                continue;
            if (position - head >= capacity)
                return ASYNC_EREJECTED;
            STORE_RELAXED(&fifo->tail.other, head);
        }
        struct segment *segment = atomic_load(&fifo->tail.segment);
        size_t index = position % FIFO_SLOTS;
        if (LIKELY(index != FIFO_SLOTS - 1)
                ? atomic_compare_exchange_strong(&fifo->tail.word, &word, word + FIFO_STEP)
                : push_last(fifo, word, segment, &code)) {
            fifo_fill(segment, index, task);
            return 0;
        }
        if (code)
            return code;
    }
}

static bool may_pop(struct fifo *fifo, uint64_t position)
{
    if (position < LOAD_RELAXED(&fifo->head.other))
        return true;
    uint64_t tail = fifo_tail(fifo);
    if (position >= tail)
        return false;
    /* With calls coming singly, this fetches the task at the same time as its slot. A stale address
     * does no harm. */
    prefetch_to_write(LOAD_RELAXED(&fifo->tail.latest));
    STORE_RELAXED(&fifo->head.other, tail);
    return true;
}

async_future *async__fifo_pop(struct fifo *fifo)
{
    struct spin spin = {0};
    for (;; async__back_off(&spin)) {
        uint64_t word = atomic_load(&fifo->head.word);
        uint64_t position = word / FIFO_STEP;
        if (!may_pop(fifo, position))
            return NULL;
        if (UNLIKELY(word & FIFO_BUSY))
            continue;
        struct segment *segment = atomic_load(&fifo->head.segment);
        size_t index = position % FIFO_SLOTS;
        bool last = index == FIFO_SLOTS - 1;
        if (!atomic_compare_exchange_strong(&fifo->head.word, &word,
                                            word + FIFO_STEP + (last ? FIFO_BUSY : 0)))
            continue;

        async_future *task = fifo_await(segment, index);
        if (UNLIKELY(last)) {
            /* The producer linked the next segment before it filled this slot. */
            atomic_store(&fifo->head.segment, atomic_load(&segment->next));
            atomic_store(&fifo->head.word, word + FIFO_STEP);
        }
        fifo_consume(segment, index);
        if (UNLIKELY(last))
            retire(fifo, segment);
        return task;
    }
}

size_t async__fifo_size(struct fifo *fifo)
{
    uint64_t head = fifo_head(fifo);
    return (size_t)(fifo_tail(fifo) - head);
}

void async__fifo_set_closed(struct fifo *fifo, bool closed)
{
    if (closed)
        atomic_fetch_or(&fifo->tail.word, FIFO_CLOSED);
    else
        atomic_fetch_and(&fifo->tail.word, ~(uint64_t)FIFO_CLOSED);
}

/* Holds consumers off. Returns the head's word, which the caller stores to let them go on. */
static uint64_t hold_head(struct fifo *fifo)
{
    struct spin spin = {0};
    uint64_t word;
    while ((word = atomic_fetch_or(&fifo->head.word, FIFO_BUSY)) & FIFO_BUSY)
        async__back_off(&spin);
    return word;
}

/* The slot must have been filled. Returns the segment that it has left behind, or NULL. */
static struct segment *advance(struct fifo_cursor *cursor)
{
    struct segment *segment = cursor->segment;
    if (++cursor->position % FIFO_SLOTS != 0)
        return NULL;
    cursor->segment = atomic_load(&segment->next);
    return segment;
}

static async_future *task_at(struct fifo_cursor cursor)
{
    return fifo_await(cursor.segment, cursor.position % FIFO_SLOTS);
}

void async__fifo_visit(struct fifo *fifo, void (*visit)(async_future *task, void *context),
                       void *context)
{
    uint64_t word = hold_head(fifo), tail = fifo_tail(fifo);
    for (struct fifo_cursor at = {atomic_load(&fifo->head.segment), word / FIFO_STEP};
         at.position < tail; advance(&at))
        visit(task_at(at), context);
    atomic_store(&fifo->head.word, word);
}

/* Moves the cursor on to `position`, which is at most the tail's, a whole segment at a time. */
static void skip_to(struct fifo_cursor *cursor, uint64_t position)
{
    while (cursor->position / FIFO_SLOTS < position / FIFO_SLOTS) {
        cursor->position |= FIFO_SLOTS - 1;
        task_at(*cursor); /* once the last slot is filled, the next segment is linked */
        advance(cursor);
    }
    if (cursor->position < position)
        cursor->position = position;
}

async_future *async__fifo_find(struct fifo *fifo, struct fifo_cursor *cursor, uint64_t from,
                               struct selection selection, async_future *filler)
{
    async_future *found = NULL;
    /* Consumers are let in after each stretch of slots. */
    for (uint64_t tail = fifo_tail(fifo); !found && cursor->position < tail;) {
        pthread_mutex_lock(&fifo->search_lock);
        uint64_t word = hold_head(fifo);
        if (cursor->position <= word / FIFO_STEP)
            *cursor = (struct fifo_cursor){atomic_load(&fifo->head.segment), word / FIFO_STEP};
        skip_to(cursor, from);
        for (size_t left = SEARCH_STRETCH; left && !found && cursor->position < tail; left--) {
            if (selection.wanted(task_at(*cursor), selection.context))
                found = task_at(*cursor);
            else
                advance(cursor);
        }
        if (found && selection.remove) {
            atomic_store(&cursor->segment->slots[cursor->position % FIFO_SLOTS], filler);
            advance(cursor);
        }
        atomic_store(&fifo->head.word, word);
        pthread_mutex_unlock(&fifo->search_lock);
    }
    return found;
}

async_future **async__fifo_sift(struct fifo *fifo, bool (*unwanted)(const async_future *task),
                                size_t *count)
{
    uint64_t word = hold_head(fifo);
    struct fifo_cursor head = {atomic_load(&fifo->head.segment), word / FIFO_STEP}, at = head;
    size_t size = (size_t)(fifo_tail(fifo) - head.position), removed = 0, kept = 0;
    /* Those removed fill it from the front, and those kept from the back. */
    async_future **tasks = calloc(size + 1, sizeof(async_future *));
    for (; tasks && removed + kept < size; advance(&at)) {
        async_future *task = task_at(at);
        tasks[unwanted(task) ? removed++ : size - ++kept] = task;
    }
    for (size_t i = 0; i < removed; i++) {
        fifo_consume(head.segment, head.position % FIFO_SLOTS);
        struct segment *passed = advance(&head);
        if (passed)
            retire(fifo, passed);
    }
    at = head;
    for (size_t i = 1; i <= kept; i++, advance(&at))
        atomic_store(&at.segment->slots[at.position % FIFO_SLOTS], tasks[size - i]);
    atomic_store(&fifo->head.segment, head.segment);
    atomic_store(&fifo->head.word, head.position * FIFO_STEP);
    *count = removed;
    return tasks;
}
