/* Making a task for a call that this thread is submitting. */
#ifndef ASYNCGEN_SUBMIT_NEW_TASK_H
#define ASYNCGEN_SUBMIT_NEW_TASK_H

#include "executor/ancestry.h"
#include "executor/claim.h"

/* As async__task_new. The task descends from the body that is running here, if there is one. */
static inline async_future *new_task(const struct job *job, struct node_layout layout,
                                     struct failure **failure)
{
    struct family *parent;
    if (parent_for_new_call(&parent))
        return async__task_new(job, layout, parent, failure);
    *failure = job->bare ? NULL : async__failure(ASYNC_ENOMEM, job->function->name, NULL);
    return NULL;
}

/* The commonest case of new_task, or NULL to leave it to that. `*parent` is set to the task's. */
static ALWAYS_INLINE async_future *new_plain_task(struct async_function *function,
                                                  async_executor *executor, const void *frame,
                                                  unsigned traits, struct family **parent)
{
    if (UNLIKELY(function->bound.carries != CARRIES_KNOWN || executor->counted.made_in_code ||
                 instruments_enabled() || function->result.carry == ASYNC_CARRY_FUTURE ||
                 !parent_for_new_call(parent)))
        return NULL;
    if (!(traits & IS_DETACHED))
        fifo_expect_push(&executor->queue.fifo);
    size_t size = frame ? function->frame_size : 0;
    struct shape shape = {sizeof(async_future) + (*parent ? sizeof *parent : 0), size,
                          function->frame_align, 0};
    async_future *task =
        future_new(function, shape, traits & IS_DETACHED ? REFERENCE : 2 * REFERENCE,
                   traits | (*parent ? HAS_PARENT : 0));
    if (UNLIKELY(!task)) {
        async__family_release(*parent);
        return NULL;
    }
    task->executor = executor;
    task->head_size = sizeof(async_future);
    if (*parent)
        *parent_slot(task) = *parent;
    frame_copy(future_frame(task), frame, size);
    return task;
}

#endif
