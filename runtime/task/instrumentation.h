/* What a task carries only while a decorator, timing or tracing is on. */
#ifndef ASYNCGEN_TASK_INSTRUMENTATION_H
#define ASYNCGEN_TASK_INSTRUMENTATION_H

#include "task/parts.h"

enum instrument {
    INSTRUMENT_DECORATOR = 1 << 0,
    INSTRUMENT_TIMING = 1 << 1,
    INSTRUMENT_TRACE = 1 << 2
};

extern _Atomic unsigned async__instruments;

static inline unsigned instruments_enabled(void)
{
    return LOAD_RELAXED(&async__instruments);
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
