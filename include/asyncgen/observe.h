/* Seeing inside a running program. All of this is thread-safe; none of it is for signal handlers.
 */
#ifndef ASYNCGEN_OBSERVE_H
#define ASYNCGEN_OBSERVE_H

#include <asyncgen/base.h>

#include <stdio.h>

#include <asyncgen/hide_macros.h>

/* Under load the fields are read one after another. They agree once the executor is idle. */
struct async_stats {
    size_t threads;
    size_t largest_threads;
    size_t active; /* threads that are running a call */
    size_t queued;
    uint64_t completed; /* bodies that returned without failing, wherever they ran */
    uint64_t failed;    /* bodies that called async_fail */
    uint64_t rejected;  /* calls refused or discarded */
    uint64_t cancelled; /* calls cancelled before they started */
    uint64_t steals;
    size_t delayed;      /* delayed and repeated calls that are not yet due */
    size_t queued_bytes; /* what counts against queue-memory */
    size_t held;         /* those of the queued calls that wait for a key, a limit or a retry */
    uint64_t retries;    /* failed attempts after which the call was to run again */
    uint64_t timeouts;   /* attempts that ran past their function's timeout */
};
ASYNC_API struct async_stats async_executor_stats(async_executor *executor);

/* Times the calls made from now on, by function. Off unless ASYNC_TIMING=1. */
ASYNC_API void async_set_timing(bool enabled);

struct async_percentiles {
    async_duration p50, p90, p99, max, total;
    async_duration recent_max; /* of the calls that ended in the last two to three minutes */
};
struct async_timing {
    const char *function;
    const char *executor;
    uint64_t calls;
    struct async_percentiles queue_wait, run_time;
};
/* Fills up to `capacity` entries, one for each timed function, and returns how many there are. */
ASYNC_API size_t async_timings(struct async_timing *timings, size_t capacity);

/* These return 0, ASYNC_ENOMEM, or the errno of a failed write. */
/* Every executor's statistics, and the timings, in Prometheus's text format. */
ASYNC_API int async_write_metrics(FILE *out);
/* What each worker is running and for how long, and what is queued. */
ASYNC_API int async_dump(FILE *out);

#include <asyncgen/restore_macros.h>

#endif
