/* A task is a future with a body: making one, claiming it, and dropping it. run.h runs it. */
#ifndef ASYNCGEN_TASK_TASK_H
#define ASYNCGEN_TASK_TASK_H

#include "executor/executor.h"
#include "task/arguments.h"
#include "task/instrumentation.h"

/* A plain callback's task has this just before its frame, which holds only the result. */
struct callback {
    async__callback function;
    void *context;
};

/*
 * The typed macros have checked each callback's type. Here its object pointers are passed as
 * pointers to void, which every supported ABI passes alike.
 */
#ifdef __clang__
#define CALLS_BY_CAST __attribute__((no_sanitize("function", "cfi-icall")))
#else
#define CALLS_BY_CAST
#endif

static inline struct callback *callback_before(void *frame)
{
    return (struct callback *)frame - 1;
}

/* What a task will do. */
struct job {
    struct async_function *function;
    async_executor *executor; /* NULL for an inline stage */
    void *frame;              /* to copy, for a marked function */
    size_t size, align;       /* of the frame */
    struct callback callback; /* if it is not a marked function */
    unsigned fed;
    unsigned traits; /* IS_DETACHED, IS_TRAMPOLINE, LENT_ARGUMENTS */
    bool bare;       /* no instrumentation, and so no user code runs in making it */
};

/* How to make it a node, if at all: the size of the node's struct and the number of links. */
struct node_layout {
    size_t head;
    unsigned links;
    const struct node_kind *kind;
};

/*
 * A task with a reference for its executor and, unless detached, one for its caller. A node's
 * links are left for the caller to fill. On failure it returns NULL and sets `*failure`, and the
 * job's owned arguments are still the caller's: see async__job_abandon.
 */
async_future *async__task_new(const struct job *job, struct node_layout layout,
                              struct failure **failure);
/* Destroys the job's owned arguments. Returns a future that has failed with `failure`. */
async_future *async__job_abandon(const struct job *job, struct failure *failure);

/* Each of these consumes one reference. */
/* Settles a task that the caller has claimed, without running it. */
void async__task_drop(async_future *task, outcome result);
/*
 * For whoever holds the executor's reference. True if the caller has claimed it, with `also`
 * STARTED or 0. Otherwise it was claimed already, and the reference is gone.
 */
bool async__claim_dequeued(async_future *task, uint64_t also);
/* Settles a claimed task that has let go; or if it is detached, frees it and reports a failure. */
void async__task_conclude(async_future *task, outcome result);

/* Gives up what the task held for the length of its call. */
void async__task_let_go(async_future *task);

/* Claims a task that is in its executor's hands, and adds the reference to run or drop it with. */
bool async__claim_in_queue(async_future *task, uint64_t also);

/* After running or dropping a snatched task: if the queue is now mostly dead tasks, removes them.
 */
void async__sweep(async_executor *executor);

/*
 * Makes a claimed node wait for `inner`, consuming both references. `kind` handles its outcome, and
 * must begin with async__adoption_end.
 */
void async__adoption_begin(struct node *node, async_future *inner, const struct node_kind *kind);
void async__adoption_end(struct node *node);
/* Settles the node as its inner future does. */
extern const struct node_kind async__adopter;

/* The commonest case of async__task_new, or NULL to leave it to that. */
static ALWAYS_INLINE async_future *task_new_plain(struct async_function *function,
                                                  async_executor *executor, const void *frame,
                                                  unsigned traits)
{
    if (UNLIKELY(function->bound.carries != CARRIES_KNOWN || executor->made_in_code ||
                 instruments_enabled() || function->result.carry == ASYNC_CARRY_FUTURE))
        return NULL;
    if (!(traits & IS_DETACHED))
        fifo_expect_push(&executor->queue);
    size_t size = frame ? function->frame_size : 0;
    struct shape shape = {sizeof(async_future), size, function->frame_align, 0};
    async_future *task =
        future_new(function, shape, traits & IS_DETACHED ? REFERENCE : 2 * REFERENCE, traits);
    if (UNLIKELY(!task))
        return NULL;
    task->executor = executor;
    frame_copy(future_frame(task), frame, size);
    return task;
}

#endif
