/* What every other header needs: the version, handles, error codes and durations. */
#ifndef ASYNCGEN_BASE_H
#define ASYNCGEN_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <asyncgen/hide_macros.h>

/** ASYNC_VERSION - the version of asyncgen */

/* ASYNC_VERSION is the version of these headers, as a string. */
#define ASYNC_VERSION "0.2.0"

/**
 * internal
 *
 * The headers put these attributes on their own declarations. async_future is a future without its
 * value type; programs hold an ASYNC_FUTURE instead.
 */

#ifdef __cplusplus
#define ASYNC_API extern "C" __attribute__((__visibility__("default")))
#else
#define ASYNC_API extern __attribute__((__visibility__("default")))
#endif
#define ASYNC_MUST_USE __attribute__((__warn_unused_result__))
#define ASYNC_PRINTF(format_at, first_at) \
    __attribute__((__format__(__printf__, format_at, first_at)))

typedef struct async_future async_future;

/** async_executor - the handles of an executor and of a task */

/*
 * An async_executor is a named queue of calls, together with the threads that run them.
 * async_executor_find looks one up, and async_executor_create makes one.
 */
typedef struct async_executor async_executor;
/*
 * An async_task is a call that has been handed to the program's own executor or rejection callback.
 * See async_task_run.
 */
typedef struct async_task async_task;

/** async_strerror - describe an error code */

/*
 * async_strerror returns a description of one of the library's codes or of an errno value. The text
 * is static, so do not change or free it.
 */
ASYNC_API const char *async_strerror(int code);

/*
 * A call may fail with an errno value, with a code of your own, or with one of the library's codes
 * below. These are far from the errno values and from their negations. The last six are only for
 * durable calls.
 */
enum {
    ASYNC_EFAILED = -70001,    /* async_fail was given the code 0. */
    ASYNC_EREJECTED = -70002,  /* The executor had no room for the call. */
    ASYNC_EDISCARDED = -70003, /* The executor had no room, and a discard policy dropped it. */
    ASYNC_ECANCELLED = -70004, /* The call was cancelled, or its executor was stopped. */
    ASYNC_ETIMEOUT = -70005,   /* A time limit ran out. */
    ASYNC_EDEADLOCK = -70006,  /* The wait could never have ended. */
    ASYNC_ESHUTDOWN = -70007,  /* The executor or the runtime was shut down first. */
    ASYNC_ENOMEM = -70008,     /* Memory ran out. */
    ASYNC_ENOTHREAD = -70009,  /* The system would not start a thread. */
    ASYNC_EINVAL = -70010,     /* An argument is invalid, such as a future of the wrong type. */
    ASYNC_ETAKEN = -70011,     /* Someone else has taken the result that the future owned. */
    ASYNC_EABANDONED = -70012, /* A promise was released without being settled. */
    ASYNC_EFORKED = -70013,    /* The future was pending when this process was forked. */
    ASYNC_ESETTINGS = -70014,  /* The settings or a configuration have an error. */
    ASYNC_ESTORE = -70015,     /* The store could not be used, so nothing was stored. */
    ASYNC_EINDOUBT = -70016,   /* It is not known whether the store committed the call. */
    ASYNC_EEXPIRED = -70017,   /* The call has been removed from the store. */
    ASYNC_EUNKNOWN = -70018,   /* The call was never stored. */
    ASYNC_ECRASHED = -70019,   /* The process running the call died `max-crashes` times. */
    ASYNC_EMISMATCH = -70020   /* A stored value does not fit the function's declaration. */
};

/** async_duration - make a length of time */

/*
 * An async_duration is a length of time, as measured by the monotonic clock. It is a struct so that
 * passing a number with no unit does not compile.
 */
typedef struct async_duration {
    int64_t ns; /* The length in nanoseconds. */
} async_duration;

/*
 * async_duration_of returns `count` units of `unit_ns` nanoseconds each. A negative count gives
 * zero, and a length that is too long to represent gives ASYNC_FOREVER.
 */
static inline async_duration async_duration_of(int64_t count, int64_t unit_ns)
{
    async_duration duration = {0};
    if (count > 0 && __builtin_mul_overflow(count, unit_ns, &duration.ns))
        duration.ns = INT64_MAX;
    return duration;
}

/*
 *     async_duration async_micros(int64_t count);
 *     async_duration async_millis(int64_t count);
 *     async_duration async_seconds(int64_t count);
 *
 * async_micros, async_millis and async_seconds do the same for microseconds, milliseconds and
 * seconds.
 */
#define async_micros(count) async_duration_of(count, 1000)
#define async_millis(count) async_duration_of(count, 1000000)
#define async_seconds(count) async_duration_of(count, 1000000000)
/* ASYNC_FOREVER is the longest duration. As a time limit, it means that there is no limit. */
#define ASYNC_FOREVER async_duration_of(INT64_MAX, 1)

#include <asyncgen/restore_macros.h>

#endif
