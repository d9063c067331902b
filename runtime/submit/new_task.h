/* Making a task for a call that this thread is submitting. */
#ifndef ASYNCGEN_SUBMIT_NEW_TASK_H
#define ASYNCGEN_SUBMIT_NEW_TASK_H

#include "executor/ancestry.h"
#include "executor/cancel.h"
#include "executor/claim.h"

/* As async__task_new. The task descends from the body that is running here, if there is one, and
 * joins the current scope unless its function is durable. */
static inline async_future *new_task(const struct job *job, struct node_layout layout,
                                     struct failure **failure)
{
    struct family *parent;
    struct scope *scope = job->bare || job->function->signature ? NULL : scope_for_new_calls();
    if (parent_for_new_call(&parent))
        return async__task_new(job, layout, (struct lineage){parent, scope, async__self.call},
                               failure);
    *failure = job->bare ? NULL : async__failure(ASYNC_ENOMEM, job->function->name, NULL);
    return NULL;
}

/*
 * The commonest case of new_task, or NULL to leave it to that. `*parent` is set to the task's.
 * `scope` is the current one, in which the task is listed already.
 */
static ALWAYS_INLINE async_future *new_plain_task(struct async_function *function,
                                                  async_executor *executor, void *frame,
                                                  unsigned traits, struct scope *scope,
                                                  struct family **parent)
{
    if (UNLIKELY(__atomic_load_n(&function->bound.carries, __ATOMIC_RELAXED) != CARRIES_KNOWN ||
                 executor->counted.made_in_code || function->frame_align > alignof(async_future) ||
                 instruments_enabled() || function->result.carry == ASYNC_CARRY_FUTURE ||
                 (scope && (!executor->plain_pool || scope == &async__failed_scope)) ||
                 !parent_for_new_call(parent)))
        return NULL;
    const struct job job = {.function = function,
                            .executor = executor,
                            .frame = frame,
                            .size = frame ? function->frame_size : 0,
                            .align = alignof(async_future),
                            .type = function->result.type,
                            .traits = traits};
    async_future *task = task_lay_out(&job, scope ? HAS_SCOPE : traits, (struct node_layout){0},
                                      *parent, (struct extra_room){0});
    if (LIKELY(task)) {
        if (!(traits & IS_DETACHED))
            fifo_expect_push(&executor->queue.fifo, task);
        if (LIKELY(!scope || async__scope_join(scope, membership_of(task), task)))
            return task;
        future_free(task);
    }
    async__family_release(*parent);
    return NULL;
}

#endif
