/* What the runtime knows about the current thread. */
#ifndef ASYNCGEN_FUTURE_SELF_H
#define ASYNCGEN_FUTURE_SELF_H

#include "os/machine.h"

#include <asyncgen/base.h>

/* A body in progress. It lives on its thread's stack. */
struct call {
    struct call *outer;
    async_future *future;
    struct failure *failure;        /* from async_fail */
    void (*destroy)(void *pointer); /* from async_own_result */
    struct family *family;          /* NULL until the body makes a call of its own */
    unsigned stops;                 /* how often its executor had been stopped when it began */
    unsigned overdrawn; /* bytes of calls that it has queued past its own pool's capacity */
    size_t children;    /* references to `family` that it has given out; set along with that */
};

/*
 * Records that this thread is working for an executor outside any body, for example by running a
 * rejection callback. A NULL executor means that it is draining them all.
 */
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
    struct executor_thread *thread; /* set on a pool's thread */
    struct wait_slot *loop_thread;  /* set on a thread that has opened or run an event loop */
    struct showing *showing;        /* the innermost blocking wait, or NULL */
};

extern THREAD_LOCAL struct self async__self;

/* Whether a drain would have to wait for what this thread is doing. */
static inline bool is_inside_runtime(void)
{
    return async__self.call || async__self.thread || async__self.hold || async__self.firing;
}

/*
 * User code that runs between these two calls must not wait for the executor to become idle, since
 * it would be waiting for itself. async__executor_is_current tells it so.
 */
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
