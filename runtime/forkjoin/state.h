/* What a fork-join pool adds to a pool. */
#ifndef ASYNCGEN_FORKJOIN_STATE_H
#define ASYNCGEN_FORKJOIN_STATE_H

#include "forkjoin/deque.h"
#include "pool/pool.h"

struct fork_join {
    struct pool pool;
    alignas(APART) struct side_queue side;
    struct executor_kind kind;
    _Atomic(struct deque *) deques; /* only grows, at the front, under the executor's lock */
    _Atomic unsigned deque_count;
    atomic_bool oldest_first; /* `order = fifo` */
};

/* NULL unless it is a thread of a fork-join pool. */
static inline struct deque *deque_of(const struct executor_thread *thread)
{
    return thread ? ((const struct worker *)thread)->side : NULL;
}

static inline struct deque *first_deque(const async_executor *executor)
{
    return atomic_load(&((const struct fork_join *)executor)->deques);
}

#endif
