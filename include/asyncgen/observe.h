/* Seeing inside a running program. */
#ifndef ASYNCGEN_OBSERVE_H
#define ASYNCGEN_OBSERVE_H

#include <asyncgen/base.h>

#include <stdio.h>

#include <asyncgen/hide_macros.h>

/** async_executor_stats - count an executor's threads and calls */

/* A struct async_stats holds an executor's current state, and totals for the whole of its life. */
struct async_stats {
    size_t threads;         /* The threads that it has now. */
    size_t largest_threads; /* The most threads that it has had at once. */
    size_t active;          /* Threads that are running a call. */
    size_t queued;          /* Calls that are waiting to run. */
    uint64_t completed;     /* Bodies that returned without failing, wherever they ran. */
    uint64_t failed;        /* Bodies that called async_fail. Each attempt counts. */
    uint64_t rejected;      /* Calls that were refused or discarded. */
    uint64_t cancelled;     /* Calls that were cancelled before they started. */
    uint64_t steals;        /* Calls that a fork-join worker took from another. */
    size_t delayed;         /* Delayed and repeated calls that are not yet due. */
    size_t queued_bytes;    /* The bytes that count against `queue-memory`. */
    size_t held;            /* Those of the queued calls that wait for a key, a limit or a retry. */
    uint64_t retries;       /* Failed attempts after which the call was to run again. */
    uint64_t timeouts;      /* Attempts that ran past their function's `timeout`. */
};
/*
 * async_executor_stats returns these figures for `executor`. It reads them one after another, so
 * they may not agree with each other while the executor is busy.
 */
ASYNC_API struct async_stats async_executor_stats(async_executor *executor);

/** async_timings - measure how long calls wait and run */

/*
 * async_set_timing turns the timing of marked functions on or off, for the calls that are made from
 * now on. Timing starts off, unless the environment has `ASYNC_TIMING=1`.
 */
ASYNC_API void async_set_timing(bool enabled);

/* A struct async_percentiles sums up a set of times. A percentile may be about 6% too high. */
struct async_percentiles {
    /* The 50th, 90th and 99th percentiles, the longest time, and the sum of all. */
    async_duration p50, p90, p99, max, total;
    /* The longest time among the calls that ended in the last two to three minutes. */
    async_duration recent_max;
};
/* A struct async_timing holds the times of one function. */
struct async_timing {
    const char *function; /* The function's name. */
    const char *executor; /* The name of the executor that it is marked with. */
    uint64_t calls;       /* How many calls were timed. */
    /* How long the calls waited in the queue, and how long their bodies ran. */
    struct async_percentiles queue_wait, run_time;
};
/*
 * async_timings fills in one element of `timings` for each function that has been timed, up to
 * `capacity`. It returns the number of such functions, which may be more than `capacity`. The names
 * belong to the library.
 */
ASYNC_API size_t async_timings(struct async_timing *timings, size_t capacity);

/**
 * async_dump - write out the state of every executor
 *
 * These functions write to `out` and flush it. They return 0, ASYNC_ENOMEM, or the errno value of a
 * write that failed. Do not call them from a signal handler.
 */

/*
 * async_write_metrics writes every executor's statistics, and any timings, in the text format of
 * Prometheus. For a durable executor, it blocks while it reads the store. See async_executor_stats
 * and async_timings.
 */
ASYNC_API int async_write_metrics(FILE *out);
/*
 * async_dump writes a report for people to read. It says what each worker is running and for how
 * long, which calls are queued, delayed or held back, and which scopes have not ended.
 */
ASYNC_API int async_dump(FILE *out);
/*
 * async_write_origin writes where the running call was submitted, by which call, and so on back. In
 * a handler that async_set_uncaught_handler has set, it describes the call that failed. It writes
 * nothing outside a call, or unless the environment variable `ASYNC_ORIGINS` was 1 when the runtime
 * started. With that variable set, async_dump shows the origins of calls too.
 */
ASYNC_API int async_write_origin(FILE *out);

#include <asyncgen/restore_macros.h>

#endif
