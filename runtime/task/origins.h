/* Giving a call its origin while ASYNC_ORIGINS is on. record/origin.h says what one is. */
#ifndef ASYNCGEN_TASK_ORIGINS_H
#define ASYNCGEN_TASK_ORIGINS_H

#include "task/job.h"
#include "task/remote.h"

/*
 * The innermost function of the runtime that is calling a body on this thread. What lies beyond it
 * on the stack is of no interest to the program. Only instrumented calls set it.
 */
extern THREAD_LOCAL const struct landmark *async__body_caller;

origin_id async__record_origin(const struct job *job);

/* For a job that this thread is submitting. Running out of memory only makes it return 0. */
static inline origin_id origin_for(const struct job *job)
{
    return UNLIKELY(instruments_enabled() & INSTRUMENT_ORIGINS) ? async__record_origin(job) : 0;
}

/* For any future. It does not change once other threads can see the future. */
static inline origin_id origin_of(async_future *future)
{
    return future->traits & IS_INSTRUMENTED ? instrumentation_of(future)->origin
           : future_as_remote(future)       ? future_as_remote(future)->origin
                                            : 0;
}

static inline origin_id current_origin(void)
{
    return async__self.call ? origin_of(async__self.call->future) : 0;
}

#endif
