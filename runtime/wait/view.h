/* Seeing what another thread is waiting for. */
#ifndef ASYNCGEN_WAIT_VIEW_H
#define ASYNCGEN_WAIT_VIEW_H

#include "executor/executor.h"
#include "wait/waiter.h"

/* A copy of what another thread is waiting for, which holds references. */
struct view {
    const struct waiter *viewer;
    async_future *future;
    async_executor *room;
    struct ancestor ancestor;
    bool is_viewer, same_pool, awaits_promise, cannot_lend, should_fail;
};

/* For async__future_visit_blocker. The context is a view that has only its `viewer` set. */
void async__view_blocker(struct blocker blocker, void *context);
/* Views what some of the executor's threads wait for, and returns how many views it has filled. */
size_t async__view_threads(const struct waiter *viewer, async_executor *executor,
                           struct view *views, size_t most);
/* This may run user code, as releasing any future may. */
void async__view_release(const struct view *view);

#endif
