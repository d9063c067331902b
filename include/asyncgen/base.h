/* What every other header needs: the version, handles, error codes and durations. */
#ifndef ASYNCGEN_BASE_H
#define ASYNCGEN_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <asyncgen/hide_macros.h>

#define ASYNC_VERSION "0.1.0"

#ifdef __cplusplus
#define ASYNC_API extern "C" __attribute__((__visibility__("default")))
#else
#define ASYNC_API extern __attribute__((__visibility__("default")))
#endif
#define ASYNC_MUST_USE __attribute__((__warn_unused_result__))
#define ASYNC_PRINTF(format_at, first_at) \
    __attribute__((__format__(__printf__, format_at, first_at)))

/* A future without its value type. Programs hold ASYNC_FUTURE(T) instead. */
typedef struct async_future async_future;
typedef struct async_executor async_executor;
/* An accepted call in the hands of a program's own executor or rejection callback. */
typedef struct async_task async_task;

/* The runtime's codes. They lie far from errno values and from their negations. */
enum {
    ASYNC_EFAILED = -70001,    /* async_fail was given code 0 */
    ASYNC_EREJECTED = -70002,  /* the executor had no room */
    ASYNC_EDISCARDED = -70003, /* a discard policy dropped the call */
    ASYNC_ECANCELLED = -70004,
    ASYNC_ETIMEOUT = -70005,
    ASYNC_EDEADLOCK = -70006, /* the wait could never end */
    ASYNC_ESHUTDOWN = -70007, /* the executor or the runtime was shut down first */
    ASYNC_ENOMEM = -70008,
    ASYNC_ENOTHREAD = -70009,  /* the system would not start a thread */
    ASYNC_EINVAL = -70010,     /* a bad argument, such as a future of the wrong type */
    ASYNC_ETAKEN = -70011,     /* someone else took the owned result */
    ASYNC_EABANDONED = -70012, /* a promise was released without being settled */
    ASYNC_EFORKED = -70013,    /* the future was pending when this process was forked */
    ASYNC_ESETTINGS = -70014,
    /* The rest are for durable calls. */
    ASYNC_ESTORE = -70015,   /* the store could not be used, so nothing was stored */
    ASYNC_EINDOUBT = -70016, /* the commit may or may not have happened */
    ASYNC_EEXPIRED = -70017, /* the call has been removed from the store */
    ASYNC_EUNKNOWN = -70018, /* the call was never stored */
    ASYNC_ECRASHED = -70019, /* its worker died as often as max-crashes allows */
    ASYNC_EMISMATCH = -70020 /* a stored value does not fit the function */
};

/* Describes a runtime code or an errno value. The text is static. */
ASYNC_API const char *async_strerror(int code);

/* A struct, so that a number with no unit does not compile. Measured on the monotonic clock. */
typedef struct async_duration {
    int64_t ns;
} async_duration;

/* `count` units of `unit_ns`. Below zero gives zero; too long to represent gives for ever. */
static inline async_duration async_duration_of(int64_t count, int64_t unit_ns)
{
    async_duration duration = {0};
    if (count > 0 && __builtin_mul_overflow(count, unit_ns, &duration.ns))
        duration.ns = INT64_MAX;
    return duration;
}

#define async_micros(count) async_duration_of(count, 1000)
#define async_millis(count) async_duration_of(count, 1000000)
#define async_seconds(count) async_duration_of(count, 1000000000)
#define ASYNC_FOREVER async_duration_of(INT64_MAX, 1)

#include <asyncgen/restore_macros.h>

#endif
