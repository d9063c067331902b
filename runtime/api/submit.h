/* The last step of every kind of call. */
#ifndef ASYNCGEN_API_SUBMIT_H
#define ASYNCGEN_API_SUBMIT_H

#include "pool/pool.h"
#include "submit/admit.h"
#include "submit/new_task.h"

/*
 * For a job's `caller`. Use it in the function whose variable the job is, or in one that is always
 * inlined there.
 */
#define CALLER __builtin_return_address(0)

/* `parent` is the task's. It stays alive, because it belongs to a body on this thread. */
static ALWAYS_INLINE void submit_task(async_executor *executor, async_future *task,
                                      struct family *parent)
{
    task_charge(task);
    if (LIKELY(pool_offer_quickly(executor, task)))
        announce_queued(parent, executor, NEWS_OF_CALL);
    else
        async__admit(executor, task, ENTRY_CALL);
}

/*
 * Submits a member of a scope. Queueing a task may change its traits, so it is listed in the scope,
 * where a cancel can reach it, only afterwards.
 */
static inline void submit_member(async_executor *executor, async_future *task)
{
    future_retain(task);
    if (scope_is_cancelled(scope_of(task)))
        async__refuse(executor, task, ASYNC_ECANCELLED);
    else if (task->traits & HAS_POLICY)
        async__governor->submit(task, BY_CALL);
    else
        async__admit(executor, task, ENTRY_CALL);
    task_enlist(task);
    future_drop_reference(task);
}

/* Consumes the job's owned arguments. Returns its future, or NULL if it is detached. */
static inline async_future *submit_job(const struct job *job, struct failure *failure)
{
    async_future *task = job->executor ? new_task(job, (struct node_layout){0}, &failure) : NULL;
    bool detached = job->traits & IS_DETACHED;
    if (UNLIKELY(task && is_member(task))) {
        submit_member(job->executor, task);
        return detached ? NULL : task;
    }
    if (task) {
        /* A detached task has no reference to keep its executor alive under the submitter. */
        if (task->traits & HAS_POLICY)
            async__governor->submit(task, BY_CALL);
        else if (detached && job->executor->counted.made_in_code)
            async__admit(job->executor, task, ENTRY_CALL);
        else
            submit_task(job->executor, task, parent_of(task));
        return detached ? NULL : task;
    }
    if (!detached)
        return async__job_abandon(job, failure);
    failure_note_origin(failure, origin_for(job));
    async__arguments_release(job->function, job->frame, 0, ASYNC_CARRY_OWN);
    async__scope_watch_failure(scope_for_new_calls(), failure);
    async__failure_release(failure);
    return NULL;
}

#endif
