/* What a task carries only while a decorator, timing or tracing is on. */
#ifndef ASYNCGEN_TASK_INSTRUMENTATION_H
#define ASYNCGEN_TASK_INSTRUMENTATION_H

#include "future/future.h"

enum instrument {
    INSTRUMENT_DECORATOR = 1 << 0,
    INSTRUMENT_TIMING = 1 << 1,
    INSTRUMENT_TRACE = 1 << 2
};

struct instrumentation {
    const struct async_decorator *decorator; /* or NULL */
    void *captured;
    int64_t submitted;
    int submitter; /* a thread, as the trace knows it */
    uint8_t wanted;
};

extern _Atomic unsigned async__instruments;

static inline unsigned instruments_enabled(void)
{
    return LOAD_RELAXED(&async__instruments);
}

/* For a task that IS_INSTRUMENTED. */
static inline struct instrumentation *instrumentation_of(async_future *task)
{
    size_t parent = task->traits & HAS_PARENT ? sizeof(struct family *) : 0;
    return (void *)((char *)task + task->head_size + parent);
}

void async__instrumentation_enable(enum instrument instrument, bool enabled);
/* With `decorate`, runs the decorator's capture. */
void async__instrumentation_init(struct instrumentation *instrumentation, bool decorate);
/* The task is about to be queued, by this thread. */
void async__instrumentation_stamp(struct instrumentation *instrumentation);
/* Calls the task's body, decorated and timed. */
void async__instrumentation_run(struct instrumentation *instrumentation, const struct call *call);
void async__instrumentation_release(struct instrumentation *instrumentation);

#endif
