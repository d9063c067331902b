/*
 * An executor's queue: the FIFO, the tasks with a priority, an optional side queue, their limits,
 * and the line of submitters that wait for room.
 *
 * A task that is cancelled, or is run out of turn, stays in the FIFO as a dead entry until it is
 * popped or swept. Dead entries do not count against the limits.
 *
 * Calls that a policy holds back are kept elsewhere, but count against the limits. They cannot keep
 * a free thread from a call that is ready to run.
 *
 * Memory is counted in two parts, so that a small call needs no atomic operation for it. Every
 * queued or delayed task counts for SMALL_TASK bytes, so that part follows from the number of
 * tasks. A larger task is charged for the rest of its size, from when it is submitted until it is
 * claimed. A push can skip the check on memory while those charges are below a quarter of the limit
 * and the queue is shorter than `quick_capacity`.
 *
 * A submitter joins the line and then tries the queue again. Whoever makes room does so and then
 * looks at the line. Both are sequentially consistent, so at least one of them sees the other.
 */
#ifndef ASYNCGEN_EXECUTOR_QUEUE_H
#define ASYNCGEN_EXECUTOR_QUEUE_H

#include "executor/fifo.h"
#include "executor/ranked.h"
#include "future/future.h"
#include "task/governor.h"

enum {
    SMALL_TASK = CACHE_LINE
};

/*
 * Tasks that an executor keeps in some other order than the FIFO's, such as those in fork-join's
 * deques. They have the trait IS_LOCAL. The executor's own threads take them as they see fit, and
 * these functions are how the rest of the runtime counts, evicts, lists and finds them.
 */
struct side_queue {
    size_t (*size)(const struct side_queue *side); /* takes no lock */
    /* As async__fifo_pop, async__fifo_visit and async__fifo_find. */
    async_future *(*pop)(const struct side_queue *side);
    void (*visit)(const struct side_queue *side, void (*visit)(async_future *task, void *context),
                  void *context);
    async_future *(*find)(const struct side_queue *side, struct selection selection);
};

/* A submitter's place in the line. SLEEPER_WOKEN is raised in its event when it is taken out. */
struct room_request {
    struct event *event;
    struct room_request *next;
    /* It is a delayed or held call, or a stage. Those wait in a line of their own. */
    bool for_later;
    bool listed;
};

struct queue {
    /* Read on every call, and seldom written. */
    _Atomic size_t capacity, memory_limit;
    _Atomic size_t quick_capacity; /* of the FIFO; lower while other calls take up room */
    _Atomic size_t safe_capacity;  /* `quick_capacity` while none do; at most `capacity` */
    atomic_bool memory_is_tight;   /* the charges may be above a quarter of the limit */
    _Atomic unsigned line_length;
    const struct side_queue *side; /* or NULL */

    struct fifo fifo;
    alignas(APART) struct ranked ranked;
    alignas(APART) _Atomic size_t held; /* calls that policies hold back */
    _Atomic size_t backing_off;         /* those of them that wait to be retried */
    alignas(APART) atomic_bool pausing; /* a worker is between two batches: see pool/pace.h */

    /* Totals that only grow. Producers and consumers each have a cache line. */
    alignas(APART) _Atomic uint64_t charged;
    _Atomic uint64_t known_discharged; /* a value that `discharged` has reached or passed */
    alignas(APART) _Atomic uint64_t discharged;

    alignas(APART) _Atomic ptrdiff_t dead; /* entries in the FIFO; it can be negative briefly */
    _Atomic size_t dead_bytes;             /* of large tasks that have died since the last sweep */
    _Atomic size_t delayed;                /* calls that wait for their timers */
    async_future filler;                   /* a dead entry that stands in for a removed task */

    pthread_mutex_t line_lock; /* guards the line; no other lock is taken under it */
    struct line {
        struct room_request *first, *last;
    } lines[2]; /* by `for_later` */
};

/* Also for the child of a fork, where it forgets the parent's calls but keeps the limits. */
void async__queue_init(struct queue *queue, async_executor *executor);
void async__queue_destroy(struct queue *queue);
void async__queue_set_limits(struct queue *queue, size_t capacity, size_t memory_limit);

/* Entries that any thread can pop, dead or not. It is sequentially consistent with pushes. */
size_t async__queue_shared_entries(struct queue *queue);
/* Those, and the side queue's. */
size_t async__queue_entries(struct queue *queue);
/* Calls that wait only for a thread. */
size_t async__queue_ready(struct queue *queue);
/* Those, and the calls that are held back. */
size_t async__queue_length(struct queue *queue);
/* The memory that queued and delayed calls take, along with those that are waiting for room. */
size_t async__queue_bytes(struct queue *queue);
/* Whether a task that has just been charged must stay out. An empty queue takes any task. */
bool async__queue_lacks_memory(struct queue *queue, bool count_delayed);

/* As async__fifo_push. With `force` the limits do not apply. */
int async__queue_push(struct queue *queue, async_future *task, bool force);
void async__queue_set_closed(struct queue *queue, bool closed);
/* These leave the side queue alone, and return NULL if there is no task. */
async_future *async__queue_pop(struct queue *queue);
async_future *async__queue_pop_least_urgent(struct queue *queue);

/* Whether one more call may be held back. A queue with no capacity holds them by memory alone. */
bool async__queue_can_hold(struct queue *queue);
/* Whether calls that wait to be retried fill the queue by themselves. */
bool async__queue_is_full_of_retries(struct queue *queue);
/* Counts a call in. See async__executor_count_unheld. */
void async__queue_count_held(struct queue *queue);
/* Shows each entry to `visit`, which must not block. */
void async__queue_visit(struct queue *queue, void (*visit)(async_future *task, void *context),
                        void *context);
/*
 * As async__fifo_find, and then in the side queue. The caller has a removed task as if it had
 * popped it, and calls queue_note_room.
 */
async_future *async__queue_find(struct queue *queue, struct fifo_cursor *cursor, uint64_t from,
                                struct selection selection);

/* These two leave the task's CHARGED flag to the caller. */
void async__queue_charge(struct queue *queue, async_future *task);
void async__queue_discharge(struct queue *queue, async_future *task);

void async__queue_join_line(struct queue *queue, struct room_request *request);
/* Returns false if the request had been woken, and so was no longer in the line. */
bool async__queue_leave_line(struct queue *queue, struct room_request *request);
/* Wakes the submitter of each sort that has waited longest, or all of them. */
void async__queue_wake_line(struct queue *queue, bool all);
void async__queue_made_room(struct queue *queue);

/* Call after doing anything that may have made room. */
static inline void queue_note_room(struct queue *queue)
{
    if (UNLIKELY(atomic_load(&queue->line_length)))
        async__queue_made_room(queue);
}

static inline bool task_is_large(const async_future *task)
{
    return task->source != block_source_for(SMALL_TASK);
}

static inline size_t task_size(async_future *task)
{
    return async__block_size((struct block){task, task->source});
}

/* One try at the usual push. False leaves it to async__queue_push. */
static ALWAYS_INLINE bool queue_push_quickly(struct queue *queue, async_future *task)
{
    return LIKELY(!LOAD_RELAXED(&queue->memory_is_tight)) &&
           fifo_push_quickly(&queue->fifo, task, LOAD_RELAXED(&queue->quick_capacity));
}

/* For a thread that is about to wait for one of the calls: ends a worker's pause. */
static inline void queue_hurry(struct queue *queue)
{
    if (LOAD_RELAXED(&queue->pausing))
        STORE_RELAXED(&queue->pausing, false);
}

#endif
