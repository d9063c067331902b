/* What a task carries only while a decorator, timing, tracing or the recording of origins is on. */
#ifndef ASYNCGEN_INSTRUMENTATION_H
#define ASYNCGEN_INSTRUMENTATION_H

#include "task/governor.h"
#include "task/origins.h"

/* Takes over the reference to `captures`, which may be NULL. */
void async__instrumentation_init(struct instrumentation *instrumentation, struct captures *captures,
                                 origin_id origin);
/* Gives an attempt the captures and the origin of the call that it belongs to. */
void async__instrumentation_inherit(struct instrumentation *instrumentation,
                                    const struct instrumentation *whole);
/* The task is about to be queued, by this thread. */
void async__instrumentation_stamp(struct instrumentation *instrumentation);

static ALWAYS_INLINE void call_body(struct call *call)
{
    async_future *task = call->future;
    if (UNLIKELY(task->traits & HAS_POLICY))
        async__governor->run_body(call);
    else
        body_of(task->function)(future_frame(task));
}

/* Calls the task's body, decorated and timed. */
void async__instrumentation_run(struct instrumentation *instrumentation, const struct call *call);

/* The task has ended, and is about to be settled with `result`. */
static inline void instrumentation_end(async_future *task, outcome result)
{
    if (UNLIKELY(task->traits & IS_INSTRUMENTED)) {
        failure_note_origin(outcome_failure(result), instrumentation_of(task)->origin);
        async__failure_take_captures(outcome_failure(result), instrumentation_of(task)->captures);
    }
}

#endif
