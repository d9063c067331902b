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
#include "task/job.h"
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

/*
 * To make a task a node, give the size of the node's struct and the number of links that it needs.
 */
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

/* Bytes for the parts whose size the traits do not give. */
struct extra_room {
    size_t policy, adopter, copies;
};

static ALWAYS_INLINE void task_fill_frame(void *frame, const struct job *job, unsigned traits)
{
    if (!(traits & HAS_CALLBACK)) {
        frame_copy(frame, job->frame, job->size);
        return;
    }
    *callback_before(frame) = job->callback;
    if (job->size <= sizeof(uint64_t))
        memset(frame, 0, job->size ? sizeof(uint64_t) : 0);
    else
        memset(frame, 0, job->size);
}

/* What follows the frame: the adopter's entry, the links and the copies, if it has them. */
static inline char *task_tail(async_future *task, const struct job *job)
{
    return (char *)future_frame(task) + frame_room(job->size);
}

/*
 * Every task is laid out here, with its header, its parent and its frame filled in. The parts that
 * the other traits call for are left to the caller. It is inline so that a caller which knows the
 * traits pays only for those. Returns NULL if there is no memory.
 */
static ALWAYS_INLINE async_future *task_lay_out(const struct job *job, unsigned traits,
                                                struct node_layout layout, struct family *parent,
                                                struct extra_room room)
{
    traits |= (parent ? HAS_PARENT : 0) | (layout.kind ? IS_NODE : 0);
    size_t head = (layout.kind ? layout.head : sizeof(async_future)) + room.policy;
    struct shape shape = {head + size_of_parts(traits), job->size, job->align,
                          room.adopter + layout.links * sizeof(struct link) + room.copies,
                          job->type};
    uint64_t state = (job->traits & IS_DETACHED ? REFERENCE : 2 * REFERENCE) |
                     (layout.kind ? HAS_LINKS : 0) | (traits & HAS_POLICY ? WAITING : 0);
    async_future *task = future_new(job->function, shape, state, traits);
    if (UNLIKELY(!task))
        return NULL;
    task->executor = job->executor;
    void *frame = future_frame(task);
    if (layout.kind) {
        struct node *node = (struct node *)task;
        node->kind = layout.kind;
        node->links = (void *)(task_tail(task, job) + room.adopter);
        node->count = 0;
    }
    if (parent)
        *parent_slot(task) = parent;
    task_fill_frame(frame, job, traits);
    return task;
}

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

/*
 * Releases what a claimed task held for the length of its call: its parent, its shared arguments
 * and its inputs. The task is then said to have let go.
 */
void async__task_let_go(async_future *task);

/*
 * For a claimed task that will not run: lets go, and also destroys what its body would have owned.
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
