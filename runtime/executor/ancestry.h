/* Giving a new call its parent, and telling waiting ancestors about it. See task/family.h. */
#ifndef ASYNCGEN_EXECUTOR_ANCESTRY_H
#define ASYNCGEN_EXECUTOR_ANCESTRY_H

#include "executor/executor.h"
#include "task/family.h"

/* Raised in a waiter's event to make it look again at what it needs. */
enum {
    SLEEPER_LOOK_AGAIN = 2
};

bool async__first_child(struct call *call, struct family **parent);

/*
 * Stores the parent of a call that this thread is making, with a reference, or NULL if it has none.
 * Returns false if there is no memory.
 */
static ALWAYS_INLINE bool parent_for_new_call(struct family **parent)
{
    struct call *call = async__self.call;
    *parent = call ? call->family : NULL;
    if (*parent)
        call->children++;
    return *parent || LIKELY(!call) || async__first_child(call, parent);
}

/* The nearest family of a body on this thread, or NULL. It takes no reference. */
static inline struct family *family_of_call(const struct call *call)
{
    return !call ? NULL : call->family ? call->family : parent_of(call->future);
}

/* False if every call that descends from a body on this thread has ended. */
bool async__has_descendants(void);

/* A new reference to the parent of a task that another thread could claim meanwhile, or NULL. */
struct family *async__retain_parent(async_future *task);

/*
 * Wakes the waiting ancestors that want this news and could act on it. `executor` is where the work
 * now is, or NULL if that is not known; it is only compared. `family` may be NULL.
 */
void async__tell_ancestors(struct family *family, const async_executor *executor, enum news news);

/*
 * Call this after queueing a task. A listener adds itself to `listeners` and then searches the
 * queue, so either it finds the task or this finds the listener.
 */
static inline void announce_queued(struct family *parent, async_executor *executor, enum news news)
{
    if (UNLIKELY(parent) && atomic_load(&executor->listeners))
        async__tell_ancestors(parent, executor, news);
}

#endif
