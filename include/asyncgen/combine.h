/* Combinators, which make one future out of several, and timeouts. */
#ifndef ASYNCGEN_COMBINE_H
#define ASYNCGEN_COMBINE_H

#include <asyncgen/future.h>

#include <asyncgen/hide_macros.h>

#ifdef ASYNC__AS_SYSTEM_HEADER
#pragma GCC system_header
#endif

/**
 * async_all - combine several futures into one
 *
 * `futures` is an array of `count` futures that have the same value type T; async_ignore lets you
 * mix types. These macros take over the caller's reference to each future, but do not keep the
 * array. They do not wait. Each returns a new future, which the caller must take, release or pass
 * on.
 */

/*
 *     ASYNC_FUTURE(void) async_all(ASYNC_FUTURE(T) futures[], size_t count);
 *
 * The future that async_all returns settles when every input has settled. If any of them failed, it
 * has the failure of the first such input in the array.
 */
#define async_all(futures, count) ASYNC__ALL(ASYNC__FRESH, false, futures, count)
/*
 *     ASYNC_FUTURE(T *) async_gather(ASYNC_FUTURE(T) futures[], size_t count);
 *
 * async_gather is like async_all, but its value is a new array of the inputs' values, in order.
 * Whoever takes that array with async_take owns the values in it, and must pass the array to
 * free(3). If nobody takes it, the future destroys both.
 */
#define async_gather(futures, count) ASYNC__GATHER(ASYNC__FRESH, false, futures, count)
/*
 *     ASYNC_FUTURE(void) async_all_or_fail(ASYNC_FUTURE(T) futures[], size_t count);
 *     ASYNC_FUTURE(T *) async_gather_or_fail(ASYNC_FUTURE(T) futures[], size_t count);
 *
 * async_all_or_fail and async_gather_or_fail do the same, but give up as soon as one input fails.
 * They cancel the other inputs, except those to which someone else holds a reference, and fail with
 * that first failure. If one of the cancelled calls borrows memory, the new future settles only
 * once that call has ended.
 */
#define async_all_or_fail(futures, count) ASYNC__ALL(ASYNC__FRESH, true, futures, count)
#define async_gather_or_fail(futures, count) ASYNC__GATHER(ASYNC__FRESH, true, futures, count)

/**
 * async_any - use whichever of several futures settles first
 *
 * `futures` is an array of `count` futures that have the same value type T. These macros take over
 * the caller's reference to each future, and do not wait. The caller must take, release or pass on
 * each new future.
 */

/*
 *     ASYNC_FUTURE(T) async_any(ASYNC_FUTURE(T) futures[], size_t count);
 *     ASYNC_FUTURE(T) async_first_success(ASYNC_FUTURE(T) futures[], size_t count);
 *
 * async_any returns a future that has the outcome of the first input to settle, whether that
 * succeeded or failed. async_first_success returns a future that has the first success or, if every
 * input fails, the last failure. Both fail with ASYNC_EINVAL if `count` is 0. async_any ignores a
 * promise that was released without being settled, unless every input was.
 *
 * The other inputs are released and go on running. If one of them fails, its failure goes to the
 * uncaught-error handler. There are two exceptions, both for inputs to which nobody else holds a
 * reference. A future that waits for a descriptor or a signal is cancelled. A call that borrows
 * memory is cancelled too, and the new future settles only once that call has ended.
 */
#define async_any(futures, count) ASYNC__RACE(ASYNC__FRESH, async_future_any, futures, count)
#define async_first_success(futures, count) \
    ASYNC__RACE(ASYNC__FRESH, async_future_first_success, futures, count)
/*
 *     void async_as_completed(ASYNC_FUTURE(T) futures[], size_t count);
 *
 * async_as_completed replaces the futures in the array with new ones. The first of these gets the
 * outcome of the first input to settle, the second gets the next, and so on. A loop that takes them
 * in order therefore gets each result as soon as it is ready.
 */
#define async_as_completed(futures, count) ASYNC__AS_COMPLETED(ASYNC__FRESH, futures, count)

/** async_timeout - put a time limit on a future */

/*
 *     ASYNC_FUTURE(T) async_timeout(ASYNC_FUTURE(T) future, async_duration limit);
 *
 * async_timeout returns a new future that has the outcome of `future`, or fails with ASYNC_ETIMEOUT
 * if `limit` passes first. It takes over the caller's reference to `future`, and does not wait. The
 * caller must take, release or pass on the new future.
 *
 * When the time runs out, or the new future is cancelled, the input is cancelled too, unless
 * someone else holds a reference to it. A call that borrows memory is cancelled when the time runs
 * out even then.
 *
 * If the input borrows memory and nobody else holds it, the new future settles only once its body
 * has returned, so the memory can then be reused. Any other body may still be running. To stop
 * waiting without cancelling anything, use async_get_timed.
 */
#define async_timeout(future, limit) ASYNC__TIMEOUT(ASYNC__FRESH, future, limit)
/*
 *     ASYNC_FUTURE(T) async_timeout_or(ASYNC_FUTURE(T) future, async_duration limit, T value);
 *
 * async_timeout_or does the same, but succeeds with a copy of `value` when the time runs out. If
 * `value` is a pointer, the future does not own what it points to.
 */
#define async_timeout_or(future, limit, ...) \
    ASYNC__TIMEOUT_OR(ASYNC__FRESH, future, limit, __VA_ARGS__)

/**
 * internal
 *
 * async_all, async_any, async_timeout and the macros on their pages check their arguments' types
 * and then call these functions.
 */

ASYNC_API async_future *async_future_all(const void *futures, size_t count, bool fails_fast);
ASYNC_API async_future *async_future_gather(const void *futures, size_t count, bool fails_fast,
                                            async__type type);
ASYNC_API async_future *async_future_any(const void *futures, size_t count, unsigned code);
ASYNC_API async_future *async_future_first_success(const void *futures, size_t count,
                                                   unsigned code);
ASYNC_API void async_future_as_completed(void *futures, size_t count, unsigned code);
ASYNC_API async_future *async_future_timeout(async_future *future, async_duration limit,
                                             const void *fallback, async__type type);

#define ASYNC__ALL(v, fails_fast, futures, count)                              \
    __extension__({                                                            \
        ASYNC__AUTO v = (futures);                                             \
        ASYNC__EXPECT_FUTURES(v);                                              \
        async_future *ASYNC__MADE(v) = async_future_all(v, count, fails_fast); \
        (ASYNC_FUTURE(void)) ASYNC__MADE(v);                                   \
    })
#define ASYNC__GATHER(v, fails_fast, futures, count)                              \
    __extension__({                                                               \
        ASYNC__AUTO v = (futures);                                                \
        ASYNC__EXPECT_FUTURES(v);                                                 \
        ASYNC__REQUIRE(v, !ASYNC__SAME(ASYNC__T(v), void),                        \
                       "asyncgen: there are no values to gather: use async_all"); \
        async_future *ASYNC__MADE(v) =                                            \
            async_future_gather(v, count, fails_fast, ASYNC__TYPE(ASYNC__T(v)));  \
        (ASYNC_FUTURE(ASYNC__T(v) *)) ASYNC__MADE(v);                             \
    })
#define ASYNC__RACE(v, race, futures, count)                                     \
    __extension__({                                                              \
        ASYNC__AUTO v = (futures);                                               \
        ASYNC__EXPECT_FUTURES(v);                                                \
        async_future *ASYNC__MADE(v) = race(v, count, ASYNC__CODE(ASYNC__T(v))); \
        (ASYNC_FUTURE(ASYNC__T(v))) ASYNC__MADE(v);                              \
    })
#define ASYNC__AS_COMPLETED(v, futures, count)                         \
    __extension__({                                                    \
        ASYNC__AUTO v = (futures);                                     \
        ASYNC__EXPECT_FUTURES(v);                                      \
        async_future_as_completed(v, count, ASYNC__CODE(ASYNC__T(v))); \
    })
#define ASYNC__TIMEOUT(v, future, limit)                                                    \
    __extension__({                                                                         \
        ASYNC__AUTO v = (future);                                                           \
        ASYNC__EXPECT_FUTURE(v);                                                            \
        async_future *ASYNC__MADE(v) =                                                      \
            async_future_timeout(ASYNC__UNTYPED(v), limit, NULL, ASYNC__TYPE(ASYNC__T(v))); \
        (ASYNC__F(v)) ASYNC__MADE(v);                                                       \
    })
#define ASYNC__TIMEOUT_OR(v, future, limit, ...)                               \
    __extension__({                                                            \
        ASYNC__AUTO v = (future);                                              \
        ASYNC__EXPECT_FUTURE(v);                                               \
        ASYNC__T(v) ASYNC__B(v) = __VA_ARGS__;                                 \
        async_future *ASYNC__MADE(v) = async_future_timeout(                   \
            ASYNC__UNTYPED(v), limit, &ASYNC__B(v), ASYNC__TYPE(ASYNC__T(v))); \
        (ASYNC__F(v)) ASYNC__MADE(v);                                          \
    })

#include <asyncgen/restore_macros.h>

#endif
