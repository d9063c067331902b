/*
 * How other threads find a waiter. It can be reached from its thread's wait slots, from the futures
 * of the calls on its stack, and from its family. If it is running a call for an executor that it
 * does not belong to, such as a sync executor or an event loop, it is also in one list for a drain.
 */
#ifndef ASYNCGEN_WAIT_SHOW_H
#define ASYNCGEN_WAIT_SHOW_H

#include "wait/waiter.h"

enum {
    SHOWN_CALLS = 8 /* the outermost call on the stack, and the innermost ones */
};

struct showing {
    struct waiter *waiter;
    struct showing *outer; /* user code that a wait runs may wait in turn, which hides the first */
    uint8_t generation;
    struct sleeper blockers[SHOWN_CALLS];
    size_t blocker_count;
    struct family *family; /* that `listener` is set in, or NULL */
    struct listener listener;
    const struct hold *foreign;   /* the innermost hold that has a task, or NULL */
    struct showing *next, **back; /* in the list of those that have one */
};

/* Fills in the waiter's facts about this thread, and then lets others see it. */
void async__show(struct showing *showing, struct waiter *waiter);
/* After this, no other thread touches the waiter. */
void async__hide(struct showing *showing);
/* Says which news of its descendants should wake the waiter: bits of enum news, or 0. */
void async__listen(struct showing *showing, unsigned news);
/* Tells the waiter's ancestors that they may now need what it is waiting for. */
void async__announce_wait(const struct waiter *waiter);

/*
 * Visits each of the executor's foreign calls whose thread is blocked, under a lock that comes
 * after the executor's. `task` may only be compared.
 */
void async__visit_foreign_waits(const async_executor *executor,
                                void (*visit)(const async_future *task, const struct waiter *waiter,
                                              void *context),
                                void *context);

#endif
