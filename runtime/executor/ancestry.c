#include "executor/ancestry.h"

bool async__first_child(struct call *call, struct family **parent)
{
    struct executor_thread *thread = async__self.thread;
    async_future *task = call->future;
    if (!thread) {
        /* Only a pool's thread can lend its place, so any other body just passes its parent on. */
        *parent = async__family_retain(parent_of(task));
        return true;
    }
    *parent = call->family =
        async__family_new(parent_of(task), thread, fifo_tail(&thread->executor->queue.fifo));
    if (!call->family)
        return false;
    if (task->traits & HAS_PARENT)
        *parent_slot(task) = NULL;
    call->children = 1;
    return true;
}

bool async__has_descendants(void)
{
    for (const struct call *call = async__self.call; call; call = call->outer)
        if (call->family && async__family_has_descendants(call->family, call->children))
            return true;
    return async__self.thread && atomic_load(&async__self.thread->forks);
}

struct family *async__retain_parent(async_future *task)
{
    uint64_t state = task->traits & HAS_PARENT ? async__future_pin(task) : 0;
    if (!state)
        return NULL;
    struct family *parent = state & CLAIMED ? NULL : async__family_retain(parent_of(task));
    future_unpin(task);
    return parent;
}

struct report {
    const async_executor *executor;
    enum news news;
};

static void tell(struct listener *listener, void *context)
{
    const struct report *report = context;
    async_executor *pool = listener->executor;
    if (atomic_load(&listener->wanted) & report->news &&
        (!report->executor || report->executor == pool) && !pool->kind->has_idle_thread(pool) &&
        async__queue_entries(&pool->queue))
        async__event_raise(listener->event, SLEEPER_LOOK_AGAIN);
}

void async__tell_ancestors(struct family *family, const async_executor *executor, enum news news)
{
    if (family)
        async__family_visit_listeners(family, tell, &(struct report){executor, news});
}
