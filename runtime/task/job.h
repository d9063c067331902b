/* What a task will do, as its submitter describes it. */
#ifndef ASYNCGEN_TASK_JOB_H
#define ASYNCGEN_TASK_JOB_H

#include "task/parts.h"

struct async_run;

struct job {
    struct async_function *function;
    async_executor *executor; /* NULL for an inline stage */
    void *frame;              /* to copy, for a marked function */
    size_t size, align;       /* of the frame */
    struct callback callback; /* if it is not a marked function */
    unsigned type;            /* the code of its future's value */
    unsigned fed;
    unsigned traits;       /* IS_DETACHED, IS_LOCAL, HAS_POLICY, IS_ATTEMPT, IS_FORK, ALWAYS_RUNS */
    bool bare;             /* it is not decorated, so no user code runs in making it */
    bool by_cron;          /* the settings make it, on a schedule */
    async_future *retried; /* the call of which it is an attempt, if that may be retried */
    struct async_run *run; /* if it is an attempt of a stored call */
    /* The return address of the function that has this job on its stack; or NULL if the runtime
     * submits it of its own accord. */
    const void *caller;
};

/* A job that calls a marked function with this frame. The caller sets whatever else applies. */
static inline struct job marked_job(struct async_function *function, async_executor *executor,
                                    void *frame)
{
    return (struct job){.function = function,
                        .executor = executor,
                        .frame = frame,
                        .size = function->frame_size,
                        .align = function->frame_align,
                        .type = function->result.type};
}

#endif
