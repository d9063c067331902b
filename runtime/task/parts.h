/*
 * The optional parts of a task. Its block holds, in order:
 *
 *   its own struct          a future, a node, or a struct that begins with one
 *   what its policies keep  if it HAS_POLICY
 *   its instrumentation     if it IS_INSTRUMENTED
 *   the call that forked it if it IS_FORK
 *   its scope               if it HAS_SCOPE
 *   its parent              if it HAS_PARENT
 *   its callback            if it HAS_CALLBACK
 *   its frame
 *   its adopter's entry     if its body returns a future
 *   its links, and the copies of its arguments
 *
 * So each part before the frame is found from it, by the traits alone.
 */
#ifndef ASYNCGEN_TASK_PARTS_H
#define ASYNCGEN_TASK_PARTS_H

#include "future/future.h"

struct callback {
    async__callback function;
    void *context;
};

/* See scope.h. */
struct membership {
    struct scope *scope;
    _Atomic(_Atomic uintptr_t *) entry; /* in the scope's list, or NULL */
};

/* See instrumentation.h. */
struct instrumentation {
    struct captures *captures; /* with a reference, or NULL */
    int64_t submitted;
    int submitter; /* a thread, as the trace knows it */
    uint32_t origin : INTERN_ID_BITS;
    uint32_t wanted : 8; /* INSTRUMENT_TIMING and INSTRUMENT_TRACE */
};

/* See adopters.h. */
struct adopter_entry {
    alignas(TAGGED_ALIGN) struct node *node; /* NULL until it is listed */
    struct adopter_entry *next, **back;
    int64_t noticed; /* by a drain, or 0 */
};

/* Every part keeps the next one aligned, whichever of them a task has. */
#define PART_SIZE(type) ((sizeof(type) + TAGGED_ALIGN - 1) / TAGGED_ALIGN * TAGGED_ALIGN)

/* The size of the parts that these traits call for. */
static inline size_t size_of_parts(unsigned traits)
{
    return (traits & HAS_CALLBACK ? PART_SIZE(struct callback) : 0) +
           (traits & HAS_PARENT ? PART_SIZE(struct family *) : 0) +
           (traits & HAS_SCOPE ? PART_SIZE(struct membership) : 0) +
           (traits & IS_FORK ? PART_SIZE(const struct call *) : 0) +
           (traits & IS_INSTRUMENTED ? PART_SIZE(struct instrumentation) : 0);
}

/* `through` names the part, and those that lie between it and the frame. */
static inline void *part_of(async_future *task, unsigned through)
{
    return (char *)future_frame(task) - size_of_parts(task->traits & through);
}

static inline struct callback *callback_before(void *frame)
{
    return (void *)((char *)frame - PART_SIZE(struct callback));
}

/* Whoever has claimed the task may take its parent from here. */
static inline struct family **parent_slot(async_future *task)
{
    return part_of(task, HAS_PARENT | HAS_CALLBACK);
}

static inline struct membership *membership_of(async_future *task)
{
    return part_of(task, HAS_SCOPE | HAS_PARENT | HAS_CALLBACK);
}

static inline const struct call **forker_slot(async_future *task)
{
    return part_of(task, IS_FORK | HAS_SCOPE | HAS_PARENT | HAS_CALLBACK);
}

static inline struct instrumentation *instrumentation_of(async_future *task)
{
    return part_of(task, UINT16_MAX);
}

/* The size of this part varies, so it is found by its end. */
static inline void *end_of_policy_part(async_future *task)
{
    return part_of(task, UINT16_MAX);
}

static inline struct family *parent_of(async_future *task)
{
    return task->traits & HAS_PARENT ? *parent_slot(task) : NULL;
}

static inline struct scope *scope_of(async_future *task)
{
    return UNLIKELY(task->traits & HAS_SCOPE) ? membership_of(task)->scope : NULL;
}

/*
 * The call at the root of the tree of forks that `call` is in. It outlasts them all. May be NULL.
 */
static inline const struct call *root_of_forks(const struct call *call)
{
    return call && call->future->traits & IS_FORK ? *forker_slot(call->future) : call;
}

#endif
