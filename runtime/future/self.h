/* What the runtime knows about the current thread. */
#ifndef ASYNCGEN_FUTURE_SELF_H
#define ASYNCGEN_FUTURE_SELF_H

#include "os/machine.h"

#include <asyncgen/base.h>

/* A body in progress, on its thread's stack. */
struct call {
    struct call *outer;
    async_future *future;

    struct failure *failure;        /* from async_fail */
    void (*destroy)(void *pointer); /* from async_own_result */
    unsigned stops;                 /* how often its executor had been stopped when it began */
};

/* This thread keeps an executor busy, outside any body, or with NULL is draining them all. */
struct hold {
    const async_executor *executor;
    struct hold *outer;
};

struct self {
    struct call *call;     /* the innermost, or NULL */
    struct hold *hold;     /* likewise */
    struct firing *firing; /* the innermost loop that is firing links, or NULL */
    bool deferring;        /* links that become due join that loop, and do not start another */
    bool reporting;        /* inside the uncaught-error handler */
    bool exiting;          /* this thread has done the drain at exit */
    struct executor_thread *thread; /* set on an executor's thread */
    uint64_t loop_thread; /* identifies it to the loops that it has run; 0 if there are none */
};

extern THREAD_LOCAL struct self async__self;

/* Whether a drain would have to wait for what this thread is doing. */
static inline bool is_insider(void)
{
    return async__self.call || async__self.thread || async__self.hold || async__self.firing;
}

/* User code that runs between these two must not wait for the executor, for it would wait for
 * itself. */
static inline void hold_begin(struct hold *hold, const async_executor *executor)
{
    *hold = (struct hold){executor, async__self.hold};
    async__self.hold = hold;
}

static inline void hold_end(const struct hold *hold)
{
    async__self.hold = hold->outer;
}

#endif
