/*
 * A task is a future that has a body. This layer makes one and disposes of it, and executor/run.h
 * runs it. parts.h describes its block.
 */
#ifndef ASYNCGEN_TASK_TASK_H
#define ASYNCGEN_TASK_TASK_H

#include "task/arguments.h"
#include "task/family.h"
#include "task/governor.h"
#include "task/instrumentation.h"
#include "task/scope.h"

/*
 * The typed macros have checked each callback's type. Here its object pointers are passed as
 * pointers to void, which every supported ABI passes alike.
 */
#ifdef __clang__
#define CALLS_BY_CAST __attribute__((no_sanitize("function", "cfi-icall")))
#else
#define CALLS_BY_CAST
#endif

/* What a task will do. */
struct job {
    struct async_function *function;
    async_executor *executor; /* NULL for an inline stage */
    void *frame;              /* to copy, for a marked function */
    size_t size, align;       /* of the frame */
    struct callback callback; /* if it is not a marked function */
    unsigned type;            /* the code of its future's value */
    unsigned fed;
    unsigned traits;       /* IS_DETACHED, IS_LOCAL, HAS_POLICY, IS_ATTEMPT, IS_FORK, ALWAYS_RUNS */
    bool bare;             /* it is not decorated, so no user code runs in making it */
    async_future *retried; /* the call of which it is an attempt, if that may be retried */
    struct async_run *run; /* if it is an attempt of a stored call */
};

/* How to make a task a node: the size of the node's struct, and how many links it needs. */
struct node_layout {
    size_t head;
    unsigned links;
    const struct node_kind *kind; /* NULL if it is not to be a node */
};

/* Where a new task comes from. Each may be NULL. */
struct lineage {
    struct family *parent; /* with a reference, which the task takes over */
    struct scope *scope;
    const struct call *forker;
};

/*
 * Makes a task with a reference for its executor and, unless the job is detached, one for its
 * caller. A task that has a scope or a policy is never detached itself. A member of a scope is left
 * for task_enlist. A node's links are left for the caller to fill. On failure it returns NULL and
 * sets `*failure`, and the job's owned arguments are still the caller's: see async__job_abandon.
 */
async_future *async__task_new(const struct job *job, struct node_layout layout,
                              struct lineage lineage, struct failure **failure);
/* Destroys the job's owned arguments. Returns a future that has failed with `failure`. */
async_future *async__job_abandon(const struct job *job, struct failure *failure);

/* Gives up what a claimed task held for the length of its call. */
void async__task_let_go(async_future *task);

/* For a claimed task that will not run: lets go, and also destroys what its body would have owned.
 */
void async__task_discard(async_future *task);
/* Whether it has been given a pointer that its caller must keep alive until it has ended. */
bool async__task_borrows(async_future *task);

/* Both of these consume one reference. */
/* Settles a task that the caller has claimed, without running it. */
void async__task_drop(async_future *task, outcome result);
/* Settles a task that has let go. A detached one is freed instead, and its failure is reported. */
void async__task_conclude(async_future *task, outcome result);
/* The last step of that, for a task that is not detached. */
void async__task_settle(async_future *task, outcome result);

#endif
