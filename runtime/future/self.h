/* What the runtime knows about the current thread. */
#ifndef ASYNCGEN_FUTURE_SELF_H
#define ASYNCGEN_FUTURE_SELF_H

#include "os/machine.h"
#include "os/uncancellable.h"

#include <asyncgen/base.h>

/* What cancels the code that is running: in a body, or on a thread outside any. */
struct stop_context {
    struct scope *scope; /* that new calls join, or NULL */
    /*
     * In a call, the members below are uninitialised until async__own_context has set its `unwind`.
     */
    struct scope *opened;   /* the innermost that it has open, or NULL */
    unsigned suspensions;   /* calls of async_scope_suspend that it has not yet resumed */
    struct own_hook *hooks; /* that it has added outside any such scope, newest first */
    struct stop_hook *ties; /* to the pending scopes that it opened: see executor/stop.h */
};

/* A body in progress. It lives on its thread's stack. */
struct call {
    struct call *outer;
    async_future *future;
    struct failure *failure;        /* from async_fail */
    void (*destroy)(void *pointer); /* from async_own_result */
    struct stop_context stop;
    void (*unwind)(
        struct stop_context *stop); /* undoes what the body has left in `stop`; or NULL */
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
    const async_future *task; /* that it is running for the executor, or NULL; only compared */
    struct hold *outer;
    int cancel_state; /* pthread_cancel is held off meanwhile */
};

struct self {
    struct call *call;        /* the innermost, or NULL */
    struct hold *hold;        /* likewise */
    struct stop_context stop; /* outside any call */
    struct firing *firing;    /* the innermost loop that is firing links, or NULL */
    bool deferring;           /* links that become due join that loop, and do not start another */
    bool reporting;           /* inside the uncaught-error handler */
    bool in_stop_hook;        /* inside a callback of async_on_cancel */
    bool ending_loan;         /* in the wait that async__end_loan makes */
    bool relaying;            /* inside async__relay, so whatever runs could not be handed over */
    bool exiting;             /* this thread has done the drain at exit */
    struct executor_thread *thread; /* set on a pool's thread */
    struct wait_slot *loop_thread;  /* set on a thread that has opened or run an event loop */
    struct showing *showing;        /* the innermost blocking wait, or NULL */
    /* While a batch is open here: whether a future cannot settle until such a batch has ended. */
    bool (*is_in_batch)(async_future *future, const void *unused);
};

extern THREAD_LOCAL struct self async__self;

static inline struct stop_context *current_stop_context(void)
{
    return async__self.call ? &async__self.call->stop : &async__self.stop;
}

/* A handler, or a callback for a cancel, is no part of the work that happens to call it. */
static inline struct scope *scope_for_new_calls(void)
{
    struct scope *scope = current_stop_context()->scope;
    return UNLIKELY(scope) && !async__self.reporting && !async__self.in_stop_hook ? scope : NULL;
}

/* Whether a drain would have to wait for what this thread is doing. */
static inline bool is_inside_runtime(void)
{
    return async__self.call || async__self.thread || async__self.hold || async__self.firing;
}

static inline void restore_caller_cancel(const int *before)
{
    if (*before >= 0)
        restore_thread_cancel(before);
}

/* As UNCANCELLABLE, around the program's callbacks. It costs nothing on a pool's thread. */
#define UNCANCELLABLE_ON_CALLER                                                      \
    __attribute__((cleanup(restore_caller_cancel), unused)) const int cancel_state = \
        async__self.thread ? -1 : disable_thread_cancel()

/*
 * User code that runs between these two calls must not wait for the executor to become idle, since
 * it would be waiting for itself. async__executor_is_current tells it so.
 */
static inline void hold_begin(struct hold *hold, const async_executor *executor)
{
    *hold = (struct hold){executor, NULL, async__self.hold, disable_thread_cancel()};
    async__self.hold = hold;
}

static inline void hold_end(const struct hold *hold)
{
    async__self.hold = hold->outer;
    restore_thread_cancel(&hold->cancel_state);
}

#endif
