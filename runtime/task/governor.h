/*
 * The functions through which the lower layers call policy/ for a task that HAS_POLICY. Such a task
 * is a node, is never detached, and is WAITING until its policies let it go. Other tasks never use
 * them.
 */
#ifndef ASYNCGEN_TASK_GOVERNOR_H
#define ASYNCGEN_TASK_GOVERNOR_H

#include "future/state.h"
#include "os/table.h"

struct job;
struct trace_call;

/* Why a task has come to its policies, or is going on from one of them. */
enum arrival {
    BY_CALL,     /* its submitter is here, and meets the rejection policy */
    BY_STAGE,    /* its inputs have settled */
    BY_HANDOVER, /* it was accepted earlier */
    BY_TIMER     /* likewise, but no user code may run on this thread */
};

/* The policies that a new task is under, and the room that they need in its block. */
struct policy_plan {
    size_t size;
    unsigned parts;
};

struct governor {
    struct policy_plan (*plan)(const struct job *job, unsigned inputs);
    void (*init)(async_future *task, const struct job *job, struct policy_plan plan);
    /*
     * Passes a task that is due to its policies. Consumes the reference that was made for its
     * executor.
     */
    void (*submit)(async_future *task, enum arrival arrival);
    /* Calls the body of the innermost call. */
    void (*run_body)(struct call *call);
    /* Its body has just returned. Fills in what the trace says about its policies. */
    void (*describe)(async_future *task, struct trace_call *traced);
    /* Its body has returned a future. The caller has a reference, but it may have settled. */
    void (*adopted)(async_future *task);
    /* A call with no policy has returned this future, while async__holders_may_adopt is set. */
    void (*returned)(async_future *inner);
    /* Frees what the task held, and calls async__task_settle. */
    void (*conclude)(async_future *task, outcome result);

    /* These two are for a task that is due, or running. */
    int64_t (*priority)(async_future *task);
    int64_t (*deadline)(async_future *task);
    /*
     * Call this with the task pinned. It returns the call numbered `index` among those that hold
     * the task back, with a reference. After the last one it returns NULL, and sets `*only` if
     * nothing but those calls could let the task go.
     */
    async_future *(*blocker)(async_future *task, size_t index, bool *only);
    /* Adds the executor's held calls to the array, each with a reference. */
    void (*list_held)(const async_executor *executor, struct array *calls);
};

/* Set before the first such task is made. */
extern const struct governor *async__governor;
/* Set once a function that returns a future has had a key or a limit. */
extern atomic_bool async__holders_may_adopt;
/* Changes after any function has gained or lost a policy, or been given another timeout. */
extern _Atomic unsigned async__policy_revision;

#endif
