#include "wait/view.h"

/*
 * Of the waits on a cycle, exactly one should fail. A wait that may not fail is never chosen, and
 * one that ends a loan is chosen last. Among the rest, the best is the one whose time limit runs
 * out first, then that of an ordered executor's own thread, and then the latest, which closed the
 * cycle.
 */
static bool is_more_fit_to_fail(const struct waiter *a, const struct waiter *b)
{
    if (a->may_fail != b->may_fail)
        return a->may_fail;
    if (a->ends_loan != b->ends_loan)
        return b->ends_loan;
    if (a->deadline != b->deadline)
        return a->deadline < b->deadline;
    if (a->keeps_order != b->keeps_order)
        return a->keeps_order;
    return a->start != b->start ? a->start > b->start : (uintptr_t)a > (uintptr_t)b;
}

void async__view_blocker(struct blocker blocker, void *context)
{
    struct view *view = context;
    const struct waiter *other = blocker.waiter;
    async_future *future = other ? other->sleeper.link.input : blocker.future;
    view->future = future ? future_retain(future) : NULL;
    if (!other)
        return;
    view->room = other->room ? executor_retain(other->room) : NULL;
    view->ancestor = other->ancestor;
    view->is_viewer = other == view->viewer;
    view->same_pool = other->pool && other->pool == view->viewer->pool;
    view->awaits_promise = atomic_load(&other->awaits_promise);
    view->cannot_lend = !other->pool || atomic_load(&other->place_is_tied_up);
    view->should_fail = is_more_fit_to_fail(other, view->viewer);
}

/* Needs the executor's lock. A thread that is only presumed to run a loop counts after a second. */
static void view_slot(struct wait_slot *slot, bool certain, struct view *view)
{
    pthread_mutex_lock(&slot->lock);
    if (slot->waiter && (certain || clock_now() - slot->waiter->start >= SECOND))
        async__view_blocker((struct blocker){.waiter = slot->waiter}, view);
    pthread_mutex_unlock(&slot->lock);
}

size_t async__view_threads(const struct waiter *viewer, async_executor *executor,
                           struct view *views, size_t most)
{
    size_t count = 0;
    bool certain = true;
    pthread_mutex_lock(&executor->lock);
    struct wait_slot *program =
        executor->kind->program_thread ? executor->kind->program_thread(executor, &certain) : NULL;
    for (; count < most && count < (program ? 1 : executor->threads.alive); count++) {
        struct executor_thread *thread = program ? NULL : async__threads_sample(&executor->threads);
        views[count] = (struct view){.viewer = viewer};
        if (program || thread->serving)
            view_slot(program ? program : &thread->slot, certain, &views[count]);
    }
    pthread_mutex_unlock(&executor->lock);
    return count;
}

void async__view_release(const struct view *view)
{
    if (view->future)
        future_release(view->future);
    if (view->room)
        executor_release(view->room);
}
