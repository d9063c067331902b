/* What a task carries only while a decorator, timing or tracing is on. */
#ifndef ASYNCGEN_EXECUTOR_EXTRAS_H
#define ASYNCGEN_EXECUTOR_EXTRAS_H

#include "future/future.h"

enum extra {
    EXTRA_DECORATOR = 1 << 0,
    EXTRA_TIMING = 1 << 1,
    EXTRA_TRACE = 1 << 2
};

struct extras {
    const struct async_decorator *decorator; /* or NULL */
    void *captured;
    int64_t submitted;
    int submitter; /* a thread, as the trace knows it */
    uint8_t wanted;
};

extern _Atomic unsigned async__extras_wanted;

static inline unsigned extras_wanted(void)
{
    return PEEK(&async__extras_wanted);
}

static inline struct extras *extras_of(async_future *task)
{
    return task->extras_offset ? (void *)((char *)task + task->extras_offset) : NULL;
}

void async__extras_enable(enum extra extra, bool enabled);
/* With `decorate`, runs the decorator's capture. */
void async__extras_init(struct extras *extras, bool decorate);
/* The task is about to be queued, by this thread. */
void async__extras_stamp(struct extras *extras);
/* Calls the task's body, decorated and timed. */
void async__extras_run(struct extras *extras, const struct call *call);
void async__extras_release(struct extras *extras);

#endif
