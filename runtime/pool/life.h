/* What the two sorts of a pool's thread do between their start and their end. */
#ifndef ASYNCGEN_POOL_LIFE_H
#define ASYNCGEN_POOL_LIFE_H

#include "executor/run.h"
#include "pool/hooks.h"

enum {
    QUICK_CALLS = 16
};

/*
 * Each returns once the thread has retired. It returns false in the child of a fork that a body
 * made, where the pool knows nothing of this thread.
 */
bool async__work_as_worker(struct worker *worker, async_future *first);
bool async__work_as_spare(struct worker *spare, async_future *first);

/* Makes sure that no queued task is relying on this thread to find it. */
void async__pass_on_search(struct worker *worker);

/*
 * Notes when the call started, for the dump. Even the rough clock would slow a stream of quick
 * calls, so in such a stream it is read only once in QUICK_CALLS calls.
 */
static ALWAYS_INLINE void note_start(struct worker *worker)
{
    struct executor_thread *thread = &worker->thread;
    unsigned unclocked = LOAD_RELAXED(&thread->unclocked) + 1;
    if (worker->same_tick < QUICK_CALLS || unclocked == QUICK_CALLS) {
        int64_t now = clock_roughly();
        worker->same_tick = now == LOAD_RELAXED(&thread->since) ? worker->same_tick + 1 : 0;
        STORE_RELAXED(&thread->since, now);
        unclocked = 0;
    }
    STORE_RELAXED(&thread->unclocked, unclocked);
}

/* Runs a task. Returns as the two above. */
static ALWAYS_INLINE bool serve(struct worker *worker, async_future *task, bool claimed)
{
    struct executor_thread *thread = &worker->thread;
    /* The call was queued after any change that it must see, and taking it has ordered this. */
    if (UNLIKELY(LOAD_RELAXED(&thread->hooks_changed)))
        async__thread_hooks_change(worker);
    note_start(worker);
    if (LIKELY(!worker->side && !claimed))
        thread_serve(thread, task);
    else if (!worker->side)
        async__task_run(task);
    else if (claimed || async__claim_dequeued(task, STARTED))
        worker->pool->side->run(worker, task);
    STORE_RELAXED(&thread->running, NULL);
    worker->has_served = true;
    return async__self.thread == thread;
}

#endif
