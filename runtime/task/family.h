/*
 * Which running bodies a call descends from. A body that waits for a promise uses this to find the
 * calls that it started, directly or not.
 *
 * A body gets a family when it first makes a call. Each call that it makes has a reference to that
 * family, its parent, until the call has ended. A family in turn points to the parent of its own
 * body. Only running bodies matter, so when a body returns, its family skips the ancestors that
 * have already returned. A chain of families is therefore never longer than the number of bodies
 * that were running at one time, even if each call starts another for ever.
 *
 * Each family has a spin lock, which is held for a few instructions and never along with another's.
 */
#ifndef ASYNCGEN_TASK_FAMILY_H
#define ASYNCGEN_TASK_FAMILY_H

#include "task/parts.h"

/* Why a waiting body may want to be woken. */
enum news {
    NEWS_OF_CALL = 1,  /* a descendant has been queued */
    NEWS_OF_CHANGE = 2 /* a descendant has fallen due, returned a future, or blocked */
};

/* A waiting body's request to hear about its descendants. */
struct listener {
    struct event *event;
    async_executor *executor;
    _Atomic unsigned wanted; /* bits of enum news */
};

struct family {
    _Atomic size_t references;
    uint64_t depth;    /* greater than that of any ancestor */
    uint64_t position; /* in the FIFO of the body's own pool; no descendant is queued before it */
    /* The thread that is running the body, or NULL once it has returned. */
    _Atomic(const struct executor_thread *) thread;
    /* Guarded by `locked`. */
    struct family *parent;
    struct listener *listener;
    atomic_bool locked;
    uint8_t source; /* of its block */
};

/* Selects the calls that descend from any body that a thread is running. */
struct ancestor {
    const struct executor_thread *thread; /* only compared, never followed */
    uint64_t depth;                       /* the least of its families' */
};

/*
 * Takes over a reference to `parent`, which may be NULL. Returns NULL if there is no memory.
 *
 * The body's thread gives references to its calls without changing `references`, and tells
 * async__family_end how many it gave. So it does not write to a cache line that the workers write
 * to when they release those references.
 */
struct family *async__family_new(struct family *parent, const struct executor_thread *thread,
                                 uint64_t position);
void async__family_end(struct family *family, size_t references_given);
/* These two allow NULL. */
struct family *async__family_retain(struct family *family);
void async__family_release(struct family *family);

/* For the body's own thread: whether any call that descends from it has yet to end. */
bool async__family_has_descendants(const struct family *family, size_t references_given);
bool async__family_descends(struct family *start, struct ancestor ancestor);
/* Sets or, with NULL, removes the listener. */
void async__family_listen(struct family *family, struct listener *listener);
/* Shows `visit` the listeners of the family and of its nearest few ancestors, under their locks. */
void async__family_visit_listeners(struct family *start,
                                   void (*visit)(struct listener *listener, void *context),
                                   void *context);

#endif
