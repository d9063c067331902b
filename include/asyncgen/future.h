/*
 * Futures: waiting, ownership, cancellation, failure and promises.
 *
 * Whoever receives a future owns one reference, and gives it up once: by async_release, by
 * async_take, or by passing it to a stage or a combinator. Nothing here returns NULL for a future:
 * lack of memory gives a failed one. Functions named async_future_* are the untyped forms that the
 * macros call.
 */
#ifndef ASYNCGEN_FUTURE_H
#define ASYNCGEN_FUTURE_H

#include <asyncgen/typed.h>

#include <asyncgen/hide_macros.h>

#ifdef ASYNC__AS_SYSTEM_HEADER
#pragma GCC system_header
#endif

/* Why a future failed. A failure passes down a chain unchanged. */
struct async_error {
    int code;             /* never 0 */
    const char *message;  /* never NULL */
    const char *function; /* the function or operation in which it began; never NULL */
};

/*
 * Waits, then returns 0 or the failure's code. On success the value is copied to `out`, which may
 * be NULL; an owned result is only lent, until the future is released or the result is taken.
 * ASYNC_EDEADLOCK means that the wait could never end, and leaves the future pending. ASYNC_EINVAL
 * means that the future carries another type than the one that it was assigned to.
 */
#define async_get(future, out) \
    ASYNC__READ(ASYNC__FRESH, future, out, async_future_get, ASYNC_FOREVER)
/* As async_get, but gives ASYNC_ETIMEOUT after `limit` and leaves the future as it is. */
#define async_get_timed(future, out, limit) \
    ASYNC__READ(ASYNC__FRESH, future, out, async_future_get, limit)
/*
 * Waits, moves the value to `out` and releases the future, whatever the outcome. One taker gets an
 * owned result, once no stage is reading it; later readers get ASYNC_ETAKEN. With a NULL `out`
 * nothing is moved. After a failure, async_last_error() has its text. If the wait fails and this
 * was the only handle of a call that borrows, the call is cancelled, and this returns once it has
 * ended.
 */
#define async_take(future, out) \
    ASYNC__READ(ASYNC__FRESH, future, out, async_future_take, ASYNC_FOREVER)

/* Adds a reference and returns the same future. A cancel does not flow into a shared future. */
#define async_retain(future) ASYNC__RETAIN(ASYNC__FRESH, future)
/*
 * Drops a reference; NULL is allowed. It never cancels. The last release destroys an untaken owned
 * result and sends an unread failure to the uncaught-error handler.
 */
#define async_release(future) async_future_release(ASYNC__HANDLE(ASYNC__FRESH, future))
/* The same reference as an ASYNC_FUTURE(void), to mix value types in one array. */
#define async_ignore(future) ((ASYNC_FUTURE(void))ASYNC__HANDLE(ASYNC__FRESH, future))

/*
 * True if the body will never start; the future then fails with ASYNC_ECANCELLED, unless it had
 * failed already. A running body sees async_cancel_requested(). The cancel flows on to each input
 * that nobody else holds, and the future settles only once those that borrow have ended. Does not
 * release, and waits only for the store of a durable call.
 */
#define async_cancel(future) async_future_cancel(ASYNC__HANDLE(ASYNC__FRESH, future))
/* Whether the future has settled. Does not wait. */
#define async_is_done(future) async_future_is_done(ASYNC__HANDLE(ASYNC__FRESH, future))
/* The failure, or NULL while pending and after success. Valid until release. Counts as read. */
#define async_error_of(future) async_future_error(ASYNC__HANDLE(ASYNC__FRESH, future))
/* The failure's text, or "" while pending and after success. Valid until release. */
#define async_error_message(future) async_future_message(ASYNC__HANDLE(ASYNC__FRESH, future))

/*
 * Fails the innermost submitted call or stage on this thread, and returns; the body should return
 * next. Code 0 becomes ASYNC_EFAILED. The first failure stands. With no call in progress the
 * failure goes to the uncaught-error handler. errno is preserved.
 */
ASYNC_API void async_fail(int code, const char *format, ...) ASYNC_PRINTF(2, 3);
/* In a body: whether its call has failed so far, as in a function that it called or a join. */
ASYNC_API bool async_has_failed(void);
/*
 * Whether the call that is running here has been asked to stop: by a cancel, a timeout, its scope,
 * the call that forked it, or a stop of its executor. Also true inside a scope that has been
 * cancelled.
 */
ASYNC_API bool async_cancel_requested(void);
/* Which attempt of its call the running body is, from 1; or 0 outside any body. */
ASYNC_API unsigned async_attempt(void);
/*
 * In the callback of a stage or of async_submit whose result is a pointer: the future owns what it
 * points to, and calls `destroy` on it, unless it is NULL, if nobody takes it.
 */
ASYNC_API void async_own_result(void (*destroy)(void *pointer));

/* A future that has succeeded with a value, with none, or has failed. */
#define async_completed(T, ...) ASYNC__COMPLETED(ASYNC__FRESH, T, __VA_ARGS__)
#define async_done() ((ASYNC_FUTURE(void))async_future_completed(NULL, ASYNC__TYPE(void)))
#define async_failed(T, code, ...) ((ASYNC_FUTURE(T))async_future_failed(code, __VA_ARGS__))

/*
 * A future that the program settles by hand. Keep a reference for that: give stages
 * async_retain(promise). If async_release then leaves only stages holding it, unsettled, they fail
 * with ASYNC_EABANDONED.
 */
#define async_promise(T) ((ASYNC_FUTURE(T))async_future_promise(ASYNC__TYPE(T)))
/*
 * These settle a promise and run its inline stages. They return false if it had settled or is not
 * a promise, and do not release it.
 */
#define async_complete(promise, ...) ASYNC__COMPLETE(ASYNC__FRESH, promise, NULL, __VA_ARGS__)
#define async_complete_void(promise) ASYNC__COMPLETE_VOID(ASYNC__FRESH, promise)
#define async_complete_error(promise, code, ...) \
    async_future_complete_error(ASYNC__HANDLE(ASYNC__FRESH, promise), code, __VA_ARGS__)
/* The promise owns `pointer`. If this returns false, `destroy` has run on it. */
#define async_complete_owned(promise, pointer, destroy) \
    ASYNC__COMPLETE_OWNED(ASYNC__FRESH, promise, destroy, pointer)

/*
 * A promise of void that succeeds when its count falls to zero: the JDK's CountedCompleter. Work
 * that spawns more work counts up first. async_complete_error fails it early.
 */
#define async_countdown(count) ((ASYNC_FUTURE(void))async_future_countdown(count))
#define async_count_up(countdown, more) \
    async_future_count_up(ASYNC__HANDLE(ASYNC__FRESH, countdown), more)
#define async_count_down(countdown) async_future_count_down(ASYNC__HANDLE(ASYNC__FRESH, countdown))

ASYNC_API int async_future_get(async_future *future, void *out, async__type type,
                               async_duration limit);
ASYNC_API int async_future_take(async_future *future, void *out, async__type type,
                                async_duration limit);
ASYNC_API async_future *async_future_retain(async_future *future);
ASYNC_API void async_future_release(async_future *future);
ASYNC_API bool async_future_cancel(async_future *future);
ASYNC_API bool async_future_is_done(async_future *future);
ASYNC_API const struct async_error *async_future_error(async_future *future);
ASYNC_API const char *async_future_message(async_future *future);
ASYNC_API async_future *async_future_completed(const void *value, async__type type);
ASYNC_API async_future *async_future_failed(int code, const char *format, ...) ASYNC_PRINTF(2, 3);
ASYNC_API async_future *async_future_promise(async__type type);
ASYNC_API bool async_future_complete(async_future *promise, const void *value, async__type type,
                                     void (*destroy)(void *pointer));
ASYNC_API bool async_future_complete_error(async_future *promise, int code, const char *format, ...)
    ASYNC_PRINTF(3, 4);
ASYNC_API async_future *async_future_countdown(size_t count);
ASYNC_API void async_future_count_up(async_future *countdown, size_t more);
ASYNC_API void async_future_count_down(async_future *countdown);

#define ASYNC__READ(v, future, out, reader, limit)                                               \
    __extension__({                                                                              \
        ASYNC__AUTO v = (future);                                                                \
        ASYNC__EXPECT_FUTURE(v);                                                                 \
        ASYNC__AUTO ASYNC__B(v) = ASYNC__POINTER(out);                                           \
        ASYNC__REQUIRE(v, ASYNC__RECEIVES(ASYNC__T(v), ASYNC__B(v)),                             \
                       "asyncgen: out must point to the type of value that the future carries"); \
        reader(ASYNC__UNTYPED(v), (void *)ASYNC__OR_POINTER(ASYNC__B(v)),                        \
               ASYNC__TYPE(ASYNC__T(v)), limit);                                                 \
    })
#define ASYNC__RETAIN(v, future)                              \
    __extension__({                                           \
        ASYNC__AUTO v = (future);                             \
        ASYNC__EXPECT_FUTURE(v);                              \
        (ASYNC__F(v)) async_future_retain(ASYNC__UNTYPED(v)); \
    })
#define ASYNC__COMPLETED(v, T, ...)                                                       \
    __extension__({                                                                       \
        typedef __typeof__(T) ASYNC__T(v);                                                \
        ASYNC__T(v) v = __VA_ARGS__;                                                      \
        (ASYNC_FUTURE(ASYNC__T(v))) async_future_completed(&v, ASYNC__TYPE(ASYNC__T(v))); \
    })
#define ASYNC__COMPLETE(v, promise, destroy, ...)                                                  \
    __extension__({                                                                                \
        ASYNC__AUTO v = (promise);                                                                 \
        ASYNC__EXPECT_FUTURE(v);                                                                   \
        ASYNC__T(v) ASYNC__B(v) = __VA_ARGS__;                                                     \
        async_future_complete(ASYNC__UNTYPED(v), &ASYNC__B(v), ASYNC__TYPE(ASYNC__T(v)), destroy); \
    })
#define ASYNC__COMPLETE_VOID(v, promise)                                            \
    __extension__({                                                                 \
        ASYNC__AUTO v = (promise);                                                  \
        ASYNC__EXPECT_FUTURE(v);                                                    \
        ASYNC__REQUIRE(v, ASYNC__SAME(ASYNC__T(v), void),                           \
                       "asyncgen: this promise needs a value: use async_complete"); \
        async_future_complete(ASYNC__UNTYPED(v), NULL, ASYNC__TYPE(void), NULL);    \
    })
#define ASYNC__COMPLETE_OWNED(v, promise, destroy, pointer)                                        \
    __extension__({                                                                                \
        ASYNC__AUTO v = (promise);                                                                 \
        ASYNC__EXPECT_FUTURE(v);                                                                   \
        ASYNC__REQUIRE(v, ASYNC__IS_POINTER(ASYNC__T(v)),                                          \
                       "asyncgen: only a promise of a pointer can own its value");                 \
        ASYNC__T(v) ASYNC__B(v) = (pointer);                                                       \
        async_future_complete(ASYNC__UNTYPED(v), &ASYNC__B(v), ASYNC__TYPE(ASYNC__T(v)), destroy); \
    })

#include <asyncgen/restore_macros.h>

#endif
