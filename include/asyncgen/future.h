/* Futures: waiting, ownership, cancellation, failure and promises. */
#ifndef ASYNCGEN_FUTURE_H
#define ASYNCGEN_FUTURE_H

#include <asyncgen/typed.h>

#include <asyncgen/hide_macros.h>

#ifdef ASYNC__AS_SYSTEM_HEADER
#pragma GCC system_header
#endif

/**
 * async_take - wait for a future and get its result
 *
 * These macros block until `future` has settled. If it succeeded, they store its value in `*out`
 * and return 0. `out` may be NULL if you do not want the value. If the future failed, they return
 * the failure's code, and the failure does not go to the uncaught-error handler.
 */

/*
 *     int async_take(ASYNC_FUTURE(T) future, T *out);
 *
 * async_take also releases the future, whatever the outcome. After an error, async_last_error
 * returns the message.
 *
 *     int words;
 *     if (async_take(count_words_async(path), &words) != 0)
 *         fprintf(stderr, "%s\n", async_last_error());
 *
 * If the future owns its result, as it does when that is marked ASYNC_OWN or ASYNC_COPY, the result
 * passes to the caller, who must free it. The macro first waits until no stage is reading it. Only
 * one caller can take such a result, and later readers get ASYNC_ETAKEN. With a NULL `out`, the
 * result is not taken.
 */
#define async_take(future, out) \
    ASYNC__READ(ASYNC__FRESH, future, out, async_future_take, ASYNC_FOREVER)
/*
 *     int async_get(ASYNC_FUTURE(T) future, T *out);
 *
 * async_get does not release the future, so the caller must do that later. A result that the future
 * owns still belongs to it, and is valid until the future is released or the result is taken.
 */
#define async_get(future, out) \
    ASYNC__READ(ASYNC__FRESH, future, out, async_future_get, ASYNC_FOREVER)
/*
 *     int async_get_timed(ASYNC_FUTURE(T) future, T *out, async_duration limit);
 *
 * async_get_timed is like async_get, but returns ASYNC_ETIMEOUT if `limit` passes first. The call
 * is not cancelled, and you may wait for it again.
 *
 * All three return ASYNC_EINVAL if the future was assigned to a variable of the wrong type. They
 * return ASYNC_EDEADLOCK, and leave the future pending, if the wait could never end. An example is
 * a body on an executor with `type = single` that waits for a call which is queued behind it. If
 * async_take then has the only reference to a call that borrows memory, it cancels that call and
 * returns once the call has ended.
 */
#define async_get_timed(future, out, limit) \
    ASYNC__READ(ASYNC__FRESH, future, out, async_future_get, limit)

/**
 * async_release - add or drop a reference to a future
 *
 * Whoever receives a future holds one reference to it, and must give that up exactly once: with
 * async_release, with async_take, or by passing the future to something that takes it over, such as
 * async_then or async_all. None of the macros on this page waits.
 */

/*
 *     ASYNC_FUTURE(T) async_retain(ASYNC_FUTURE(T) future);
 *
 * async_retain adds a reference and returns the same future, so that it can be used twice. While
 * you hold that reference, cancelling a stage that has the future as its input does not cancel the
 * future.
 */
#define async_retain(future) ASYNC__RETAIN(ASYNC__FRESH, future)
/*
 *     void async_release(ASYNC_FUTURE(T) future);
 *
 * async_release drops a reference. `future` may be a null pointer. The call is not cancelled, so
 * memory that it borrows must stay alive. When the last reference has gone, a result that the
 * future still owns is destroyed, and a failure that nobody has read goes to the uncaught-error
 * handler; see async_set_uncaught_handler.
 */
#define async_release(future) async_future_release(ASYNC__HANDLE(ASYNC__FRESH, future))
/*
 *     ASYNC_FUTURE(void) async_ignore(ASYNC_FUTURE(T) future);
 *
 * async_ignore returns the same reference as a future that has no value. It lets futures of
 * different types share one array.
 */
#define async_ignore(future) ((ASYNC_FUTURE(void))ASYNC__HANDLE(ASYNC__FRESH, future))

/** async_cancel - cancel a call */

/*
 *     bool async_cancel(ASYNC_FUTURE(T) future);
 *
 * async_cancel cancels the call behind `future`. If the body has not started, it never will, and
 * the macro returns true. The future then fails with ASYNC_ECANCELLED, unless it had failed
 * already. Otherwise the macro returns false. A body that is running is only asked to stop, and the
 * future gets whatever that body returns or fails with.
 *
 * If the future has inputs, as a stage does, each input to which nobody else holds a reference is
 * cancelled too. If any of those borrows memory, the future settles only once that call has ended.
 *
 * async_cancel does not release the future, and does not wait for it. For a durable call, it waits
 * until the store has recorded the cancel.
 */
#define async_cancel(future) async_future_cancel(ASYNC__HANDLE(ASYNC__FRESH, future))
/*
 * async_cancel_requested returns true if the call that is running on this thread has been asked to
 * stop. The request may come from a cancel, a timeout, the call's scope, the call that forked it,
 * or async_executor_stop. It also returns true inside a scope that has been cancelled. A body that
 * computes for long should check it from time to time. For a body that blocks, see async_sleep.
 */
ASYNC_API bool async_cancel_requested(void);

/**
 * async_error_of - look at a future without waiting
 *
 * These macros neither wait for `future` nor release it.
 */

/*
 * A struct async_error says why a future failed. When a stage fails because its input did, it has
 * the same error.
 */
struct async_error {
    int code;             /* The error code, which is never 0. See async_strerror. */
    const char *message;  /* The message, which is never NULL. */
    const char *function; /* The function or operation that first failed. It is never NULL. */
};

/*
 *     bool async_is_done(ASYNC_FUTURE(T) future);
 *
 * async_is_done returns true if the future has succeeded or failed.
 */
#define async_is_done(future) async_future_is_done(ASYNC__HANDLE(ASYNC__FRESH, future))
/*
 *     const struct async_error *async_error_of(ASYNC_FUTURE(T) future);
 *     const char *async_error_message(ASYNC_FUTURE(T) future);
 *
 * async_error_of returns the future's failure, and async_error_message returns only its message. If
 * the future is pending or has succeeded, the first returns NULL and the second an empty string.
 * The result is valid until the future is released. A failure that either has returned counts as
 * read, so it does not go to the uncaught-error handler.
 */
#define async_error_of(future) async_future_error(ASYNC__HANDLE(ASYNC__FRESH, future))
#define async_error_message(future) async_future_message(ASYNC__HANDLE(ASYNC__FRESH, future))

/** async_fail - make the running call fail */

/*
 * async_fail marks the innermost call or stage that is running on this thread as failed. It returns
 * normally, and the body should then return too. The call's future gets the failure in place of a
 * value.
 *
 * `code` is an errno value or a code of your own; 0 is replaced by ASYNC_EFAILED. The message is
 * formatted as by printf(3). If `format` is NULL, the message is that of async_strerror. If the
 * call has failed already, the first failure is kept. If no call is running on this thread, the
 * failure goes to the uncaught-error handler. errno is not changed.
 */
ASYNC_API void async_fail(int code, const char *format, ...) ASYNC_PRINTF(2, 3);
/*
 * async_has_failed returns true if the running call has been marked as failed. A body can use it to
 * learn that a function it called, or an f_join, has done so.
 */
ASYNC_API bool async_has_failed(void);
/*
 * async_attempt returns 1 during a call's first attempt, 2 during its first retry, and so on.
 * Outside any body it returns 0. The `max-retries` key of asyncgen(5) turns retries on.
 */
ASYNC_API unsigned async_attempt(void);

/** async_own_result - make a future own the pointer that a callback returns */

/*
 * Call async_own_result in a callback whose result is a pointer. The future then owns what the
 * result points to. If nobody takes the result with async_take, and it is not NULL, it is passed to
 * `destroy` when the future is freed.
 *
 * It works in the callbacks that write a result, such as those of async_submit, async_then,
 * async_both, async_handle and async_recover. Anywhere else it fails the running call with
 * ASYNC_EINVAL. A marked function uses ASYNC_OWN instead.
 */
ASYNC_API void async_own_result(void (*destroy)(void *pointer));

/**
 * async_completed - make a future that has already settled
 *
 * The caller must take, release or pass on the future that each of these macros returns. If memory
 * runs out, that future has failed with ASYNC_ENOMEM.
 */

/*
 *     ASYNC_FUTURE(T) async_completed(T, T value);
 *
 * async_completed returns a future of the type T that has succeeded with a copy of `value`.
 */
#define async_completed(T, ...) ASYNC__COMPLETED(ASYNC__FRESH, T, __VA_ARGS__)
/*
 *     ASYNC_FUTURE(void) async_done(void);
 *
 * async_done returns a future that has succeeded and has no value.
 */
#define async_done() ((ASYNC_FUTURE(void))async_future_completed(NULL, ASYNC__TYPE(void)))
/*
 *     ASYNC_FUTURE(T) async_failed(T, int code, const char *format, ...);
 *
 * async_failed returns a future that has failed. Its code and message are made as by async_fail.
 */
#define async_failed(T, code, ...) ((ASYNC_FUTURE(T))async_future_failed(code, __VA_ARGS__))

/** async_promise - make a future that the program settles itself */

/*
 *     ASYNC_FUTURE(T) async_promise(T);
 *
 * async_promise returns a promise: a pending future of the type T, which the program settles later,
 * from any thread. If memory runs out, the future has failed already.
 *
 * Keep one reference with which to settle it, and use async_retain to get others for stages and
 * waiters. If you release the promise without settling it, and only stages still hold it, they fail
 * with ASYNC_EABANDONED.
 */
#define async_promise(T) ((ASYNC_FUTURE(T))async_future_promise(ASYNC__TYPE(T)))
/*
 *     bool async_complete(ASYNC_FUTURE(T) promise, T value);
 *     bool async_complete_void(ASYNC_FUTURE(void) promise);
 *     bool async_complete_error(ASYNC_FUTURE(T) promise, int code, const char *format, ...);
 *
 * async_complete makes the promise succeed with a copy of `value`, and async_complete_void does so
 * for a promise that has no value. async_complete_error makes it fail, with a code and a message as
 * for async_fail. The promise's stages that have no executor then run on this thread.
 *
 * Each returns true, or false if `promise` had settled already or is not a promise. None of them
 * releases it.
 */
#define async_complete(promise, ...) ASYNC__COMPLETE(ASYNC__FRESH, promise, NULL, __VA_ARGS__)
#define async_complete_void(promise) ASYNC__COMPLETE_VOID(ASYNC__FRESH, promise)
#define async_complete_error(promise, code, ...) \
    async_future_complete_error(ASYNC__HANDLE(ASYNC__FRESH, promise), code, __VA_ARGS__)
/*
 *     bool async_complete_owned(ASYNC_FUTURE(T *) promise, T *pointer, void (*destroy)(void *));
 *
 * async_complete_owned is like async_complete, but the promise owns `pointer`, and passes it to
 * `destroy` if nobody takes it. If the macro returns false, it has done that already.
 */
#define async_complete_owned(promise, pointer, destroy) \
    ASYNC__COMPLETE_OWNED(ASYNC__FRESH, promise, destroy, pointer)

/** async_countdown - make a future that succeeds when a count reaches zero */

/*
 *     ASYNC_FUTURE(void) async_countdown(size_t count);
 *
 * async_countdown returns a promise that succeeds when its count, which starts at `count`, reaches
 * zero. The caller must take, release or pass it on. async_complete_error makes it fail early.
 */
#define async_countdown(count) ((ASYNC_FUTURE(void))async_future_countdown(count))
/*
 *     void async_count_up(ASYNC_FUTURE(void) countdown, size_t more);
 *     void async_count_down(ASYNC_FUTURE(void) countdown);
 *
 * async_count_up adds `more` to the count, and async_count_down subtracts one. Neither waits or
 * releases the future. A call that starts more work should count up for that work before it counts
 * down for itself.
 *
 * A call that is cancelled before it starts never counts down. To wait for calls that may be
 * cancelled, use async_scope_open.
 */
#define async_count_up(countdown, more) \
    async_future_count_up(ASYNC__HANDLE(ASYNC__FRESH, countdown), more)
#define async_count_down(countdown) async_future_count_down(ASYNC__HANDLE(ASYNC__FRESH, countdown))

/**
 * internal
 *
 * The macros for futures, such as async_take, async_release and async_complete, check their
 * arguments' types and then call these functions.
 */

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
