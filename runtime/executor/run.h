/* Running a task's body and settling it. The usual case is inline, for the workers' loops. */
#ifndef ASYNCGEN_EXECUTOR_RUN_H
#define ASYNCGEN_EXECUTOR_RUN_H

#include "executor/claim.h"
#include "future/firing.h"

/* Each of these consumes one reference. */
/* Runs a task that the caller has claimed with STARTED, and settles it. */
void async__task_run(async_future *task);
/* Claims a task as async__claim_dequeued does, and runs it. False if it was claimed already. */
bool async__task_serve(async_future *task);
/* Settles a task whose body has returned, however the call went. */
void async__call_finish(struct call *call);

static inline void show_task(struct executor_thread *thread, const struct call *call)
{
    const struct call *root = root_of_forks(call);
    STORE_RELAXED(&thread->task, (root ? root : call)->future);
}

/* Makes `call` the innermost. Returns what call_end needs. */
static ALWAYS_INLINE bool call_begin(struct call *call, async_future *task)
{
    struct self *self = &async__self;
    bool deferring = self->deferring;
    if (UNLIKELY(self->call))
        prepare_to_wait();
    call->outer = self->call;
    call->stop.scope = scope_of(task);
    call->unwind = NULL;
    call->future = task;
    call->failure = NULL;
    call->destroy = NULL;
    call->family = NULL;
    call->stops = task->executor ? LOAD_RELAXED(&task->executor->stops) : 0;
    call->overdrawn = 0;
    if (self->thread && !call->outer)
        STORE_RELAXED(&self->thread->running, task->function);
    if (self->thread)
        show_task(self->thread, call);
    self->deferring = UNLIKELY(self->firing) && self->firing->depth >= MAX_NESTED_FIRING;
    self->call = call;
    return deferring;
}

/* True if nothing happened in the body that only async__call_finish can deal with. */
static ALWAYS_INLINE bool call_end(const struct call *call, bool deferring)
{
    struct self *self = &async__self;
    self->call = call->outer;
    self->deferring = deferring;
    /* Settling the future publishes this, so whoever sees the result finds the thread free. */
    if (self->thread && !call->outer)
        STORE_RELAXED(&self->thread->running, NULL);
    else if (self->thread)
        show_task(self->thread, call->outer);
    return LIKELY(!call->failure && !call->destroy && !call->family && !call->unwind &&
                  !future_inherited(call->future));
}

/* As async__task_serve, on a thread of the task's own executor. */
static ALWAYS_INLINE void thread_serve(struct executor_thread *thread, async_future *task)
{
    const struct async_function *function = task->function;
    unsigned traits = task->traits;
    if (UNLIKELY(traits & (IS_NODE | SHARES_ARGUMENTS | IS_INSTRUMENTED) ||
                 function->result.carry > ASYNC_CARRY_BORROW)) {
        async__task_serve(task);
        return;
    }
    uint64_t fresh = 2 * REFERENCE;
    if ((UNLIKELY(task_is_large(task)) ||
         (!(traits & IS_DETACHED) && UNLIKELY(!atomic_compare_exchange_strong(
                                         &task->state, &fresh, fresh | CLAIMED | STARTED)))) &&
        !async__claim_dequeued(task, STARTED))
        return;
    /* Only a task that has yet to settle keeps its scope alive, so this must follow the claim. */
    if (UNLIKELY(scope_is_cancelled(scope_of(task)))) {
        async__task_run(task);
        return;
    }
    struct call call;
    bool deferring = call_begin(&call, task);
    body_of(function)(future_frame(task));
    if (!call_end(&call, deferring)) {
        async__call_finish(&call);
        return;
    }
    count_own(&thread->completed);
    if (UNLIKELY(traits & HAS_PARENT))
        async__family_release(*parent_slot(task));
    if (traits & IS_DETACHED)
        future_free(task);
    else if (UNLIKELY(traits & HAS_SCOPE))
        async__scope_settle(task, OWN_VALUE);
    else
        async__settle(task, OWN_VALUE);
}

#endif
