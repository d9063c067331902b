/*
 * Combinators. `futures` is an array of `count` futures of one type T (see async_ignore). Each
 * consumes the futures, but not the array, and returns without waiting.
 *
 * An input that loses a race is released, not cancelled: if it fails, the uncaught-error handler
 * hears. But no combinator settles while it has the only handle of a call that borrows. It cancels
 * such a call, and settles once the call has ended.
 */
#ifndef ASYNCGEN_COMBINE_H
#define ASYNCGEN_COMBINE_H

#include <asyncgen/future.h>

#include <asyncgen/hide_macros.h>

#ifdef ASYNC__AS_SYSTEM_HEADER
#pragma GCC system_header
#endif

/* ASYNC_FUTURE(void). Waits for every input, then fails as the first failed one in the array. */
#define async_all(futures, count) ASYNC__ALL(ASYNC__FRESH, false, futures, count)
/*
 * ASYNC_FUTURE(T *). As async_all, and gives the values in order, as an owned result: whoever
 * takes it owns the values in it and calls free() on the array.
 */
#define async_gather(futures, count) ASYNC__GATHER(ASYNC__FRESH, false, futures, count)
/* As those two, but the first failure is the outcome, and cancels the inputs that nobody else
 * holds. */
#define async_all_or_fail(futures, count) ASYNC__ALL(ASYNC__FRESH, true, futures, count)
#define async_gather_or_fail(futures, count) ASYNC__GATHER(ASYNC__FRESH, true, futures, count)
/* ASYNC_FUTURE(T). The outcome of the first to settle. No inputs is ASYNC_EINVAL. */
#define async_any(futures, count) ASYNC__RACE(ASYNC__FRESH, async_future_any, futures, count)
/* ASYNC_FUTURE(T). The first success or, if there is none, the last failure. */
#define async_first_success(futures, count) \
    ASYNC__RACE(ASYNC__FRESH, async_future_first_success, futures, count)
/*
 * Replaces the futures in the array with new ones in order of completion: the first element gets
 * the first outcome, and so on. Taking them in a loop takes the results as they finish.
 */
#define async_as_completed(futures, count) ASYNC__AS_COMPLETED(ASYNC__FRESH, futures, count)

/*
 * ASYNC_FUTURE(T). The future's outcome, or ASYNC_ETIMEOUT after `limit`. Timing out, or cancelling
 * the result, cancels the input unless someone else holds it too. Timing out cancels a call that
 * borrows in any case. A body that borrows nothing may still be running when the result settles.
 */
#define async_timeout(future, limit) ASYNC__TIMEOUT(ASYNC__FRESH, future, limit)
/* As async_timeout, but on timing out it succeeds with the given value, which it does not own. */
#define async_timeout_or(future, limit, ...) \
    ASYNC__TIMEOUT_OR(ASYNC__FRESH, future, limit, __VA_ARGS__)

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
