/* Stages whose bodies are callbacks. */
#ifndef ASYNCGEN_STAGE_H
#define ASYNCGEN_STAGE_H

#include <asyncgen/future.h>

#include <asyncgen/hide_macros.h>

#ifdef ASYNC__AS_SYSTEM_HEADER
#pragma GCC system_header
#endif

/**
 * async_then - run a callback when a future has settled
 *
 * Each of these macros makes a stage: a call of `callback` that starts when its input, `future`,
 * has settled. The macro takes over the caller's reference to the input, and does not wait for it.
 * It returns a future for the stage, which the caller must take, release or pass on.
 *
 * T and U stand for the value types of the inputs. R is the value type of the new future, and you
 * pass it as an argument. A callback of the wrong type does not compile.
 *
 *     static void halve(double *result, const int *value, void *context)
 *     {
 *         *result = *value / 2.0;
 *     }
 *
 *     ASYNC_FUTURE(double) half =
 *         async_then(count_async(), NULL, double, halve, NULL);
 *
 * The callback runs on `executor`. If that is NULL, it runs on the thread that settles the input,
 * or on the caller if the input has settled already. The stages of one future start in the order in
 * which they were attached. If the executor's queue is full, its rejection policy may block the
 * caller or fail the stage.
 *
 * The callback reads the input's value through a pointer that is valid until it returns. It writes
 * its own value to `*result`, which starts as zero, or fails the stage with async_fail. Where a
 * type is void, its pointer must not be used. Keep `context` alive until the new future has
 * settled. To make a stage of a marked function, use f_then.
 */

/*
 *     ASYNC_FUTURE(R) async_then(ASYNC_FUTURE(T) future, async_executor *executor, R,
 *         void (*callback)(R *result, T const *value, void *context), void *context);
 *
 * async_then runs the callback if the input succeeds. If the input fails, the new future has the
 * same failure.
 */
#define async_then(future, executor, R, callback, context) \
    ASYNC__THEN(ASYNC__FRESH, future, executor, R, callback, context)
/*
 *     ASYNC_FUTURE(R) async_compose(ASYNC_FUTURE(T) future, async_executor *executor, R,
 *         ASYNC_FUTURE(R) (*callback)(T const *value, void *context), void *context);
 *
 * async_compose is like async_then, but the callback returns a future, such as that of another
 * call. The stage takes over that future, and gets its outcome.
 */
#define async_compose(future, executor, R, callback, context) \
    ASYNC__COMPOSE(ASYNC__FRESH, future, executor, R, callback, context)
/*
 *     ASYNC_FUTURE(R) async_both(ASYNC_FUTURE(T) a, ASYNC_FUTURE(U) b, async_executor *executor, R,
 *         void (*callback)(R *result, T const *a, U const *b, void *context), void *context);
 *
 * async_both has two inputs, and runs the callback if both succeed. It waits for both even if one
 * fails. If both fail, the new future has the failure of `a`.
 */
#define async_both(a, b, executor, R, callback, context) \
    ASYNC__BOTH(ASYNC__FRESH, ASYNC__FRESH, a, b, executor, R, callback, context)
/*
 *     ASYNC_FUTURE(R) async_handle(ASYNC_FUTURE(T) future, async_executor *executor, R,
 *         void (*callback)(R *result, T const *value, const struct async_error *error,
 *             void *context), void *context);
 *
 * async_handle runs the callback whether the input succeeds or fails. After a success `error` is
 * NULL, and after a failure `value` is NULL.
 */
#define async_handle(future, executor, R, callback, context) \
    ASYNC__HANDLE_STAGE(ASYNC__FRESH, future, executor, R, callback, context)
/*
 *     ASYNC_FUTURE(T) async_recover(ASYNC_FUTURE(T) future, async_executor *executor,
 *         void (*callback)(T *result, const struct async_error *error, void *context),
 *         void *context);
 *
 * async_recover runs the callback if the input fails, so that it can supply a value instead. If the
 * input succeeds, the new future has the same value.
 */
#define async_recover(future, executor, callback, context) \
    ASYNC__RECOVER(ASYNC__FRESH, future, executor, callback, context)
/*
 *     ASYNC_FUTURE(T) async_recover_with(ASYNC_FUTURE(T) future, async_executor *executor,
 *         ASYNC_FUTURE(T) (*callback)(const struct async_error *error, void *context),
 *         void *context);
 *
 * async_recover_with is like async_recover, but the callback returns a future, as for
 * async_compose.
 */
#define async_recover_with(future, executor, callback, context) \
    ASYNC__RECOVER_WITH(ASYNC__FRESH, future, executor, callback, context)
/*
 *     ASYNC_FUTURE(T) async_observe(ASYNC_FUTURE(T) future, async_executor *executor,
 *         void (*callback)(T const *value, const struct async_error *error, void *context),
 *         void *context);
 *
 * async_observe is the place to clean up, for example to free a context. Its callback runs exactly
 * once, after the input has ended, with `value` and `error` as for async_handle. Unlike the other
 * callbacks, it runs even if the stage is cancelled or its executor refuses it. The new future has
 * the input's outcome, unless the input succeeded and the callback fails.
 */
#define async_observe(future, executor, callback, context) \
    ASYNC__OBSERVE(ASYNC__FRESH, future, executor, callback, context)

/**
 * internal
 *
 * async_then and the other macros on its page check their arguments' types and then call this
 * function.
 */

enum async_stage_kind {
    ASYNC_STAGE_THEN,
    ASYNC_STAGE_COMPOSE,
    ASYNC_STAGE_HANDLE,
    ASYNC_STAGE_RECOVER,
    ASYNC_STAGE_RECOVER_WITH,
    ASYNC_STAGE_OBSERVE,
    ASYNC_STAGE_BOTH
};

/* The untyped form. `second` is NULL except for ASYNC_STAGE_BOTH. */
ASYNC_API async_future *async_future_stage(enum async_stage_kind kind, async_future *first,
                                           async_future *second, async_executor *executor,
                                           async__callback callback, void *context,
                                           async__type result, unsigned first_code,
                                           unsigned second_code);

/* Holds the callback, whose type should be `Result (parameters)`. */
#define ASYNC__CALLBACK(v, callback, Result, parameters) \
    ASYNC__AUTO v##_fn = (callback);                     \
    typedef Result(*v##_fn_t) parameters
#define ASYNC__CALLBACK_FITS(v) ASYNC__SAME(__typeof__(v##_fn), v##_fn_t)
#define ASYNC__FN(v) ((async__callback)v##_fn)
#define ASYNC__STAGE(v, kind, second, second_code, executor, R, context)                     \
    async_future *v##_made =                                                                 \
        async_future_stage(kind, ASYNC__UNTYPED(v), second, executor, ASYNC__FN(v), context, \
                           ASYNC__TYPE(R), ASYNC__CODE(v##_t), second_code);                 \
    (ASYNC_FUTURE(R)) v##_made

#define ASYNC__THEN(v, future, executor, R, callback, context)                                     \
    __extension__({                                                                                \
        ASYNC__AUTO v = (future);                                                                  \
        ASYNC__EXPECT_FUTURE(v);                                                                   \
        typedef __typeof__(R) ASYNC__R(v);                                                         \
        ASYNC__CALLBACK(v, callback, void, (ASYNC__R(v) *, ASYNC__T(v) const *, void *));          \
        ASYNC__REQUIRE(                                                                            \
            v, ASYNC__CALLBACK_FITS(v),                                                            \
            "asyncgen: async_then needs void callback(R *result, T const *value, void *context)"); \
        ASYNC__STAGE(v, ASYNC_STAGE_THEN, NULL, 0, executor, ASYNC__R(v), context);                \
    })
#define ASYNC__COMPOSE(v, future, executor, R, callback, context)                                \
    __extension__({                                                                              \
        ASYNC__AUTO v = (future);                                                                \
        ASYNC__EXPECT_FUTURE(v);                                                                 \
        typedef __typeof__(R) ASYNC__R(v);                                                       \
        ASYNC__CALLBACK(v, callback, ASYNC_FUTURE(ASYNC__R(v)), (ASYNC__T(v) const *, void *));  \
        ASYNC__REQUIRE(v, ASYNC__CALLBACK_FITS(v),                                               \
                       "asyncgen: async_compose needs ASYNC_FUTURE(R) callback(T const *value, " \
                       "void *context)");                                                        \
        ASYNC__STAGE(v, ASYNC_STAGE_COMPOSE, NULL, 0, executor, ASYNC__R(v), context);           \
    })
#define ASYNC__HANDLE_STAGE(v, future, executor, R, callback, context)                       \
    __extension__({                                                                          \
        ASYNC__AUTO v = (future);                                                            \
        ASYNC__EXPECT_FUTURE(v);                                                             \
        typedef __typeof__(R) ASYNC__R(v);                                                   \
        ASYNC__CALLBACK(v, callback, void,                                                   \
                        (ASYNC__R(v) *, ASYNC__T(v) const *, const async__error *, void *)); \
        ASYNC__REQUIRE(                                                                      \
            v, ASYNC__CALLBACK_FITS(v),                                                      \
            "asyncgen: async_handle needs void callback(R *result, T const *value, const "   \
            "struct async_error *error, void *context)");                                    \
        ASYNC__STAGE(v, ASYNC_STAGE_HANDLE, NULL, 0, executor, ASYNC__R(v), context);        \
    })
#define ASYNC__RECOVER(v, future, executor, callback, context)                                 \
    __extension__({                                                                            \
        ASYNC__AUTO v = (future);                                                              \
        ASYNC__EXPECT_FUTURE(v);                                                               \
        ASYNC__CALLBACK(v, callback, void, (ASYNC__T(v) *, const async__error *, void *));     \
        ASYNC__REQUIRE(                                                                        \
            v, ASYNC__CALLBACK_FITS(v),                                                        \
            "asyncgen: async_recover needs void callback(T *result, const struct async_error " \
            "*error, void *context)");                                                         \
        ASYNC__STAGE(v, ASYNC_STAGE_RECOVER, NULL, 0, executor, ASYNC__T(v), context);         \
    })
#define ASYNC__RECOVER_WITH(v, future, executor, callback, context)                                \
    __extension__({                                                                                \
        ASYNC__AUTO v = (future);                                                                  \
        ASYNC__EXPECT_FUTURE(v);                                                                   \
        ASYNC__CALLBACK(v, callback, ASYNC_FUTURE(ASYNC__T(v)), (const async__error *, void *));   \
        ASYNC__REQUIRE(v, ASYNC__CALLBACK_FITS(v),                                                 \
                       "asyncgen: async_recover_with needs ASYNC_FUTURE(T) callback(const struct " \
                       "async_error *error, void *context)");                                      \
        ASYNC__STAGE(v, ASYNC_STAGE_RECOVER_WITH, NULL, 0, executor, ASYNC__T(v), context);        \
    })
#define ASYNC__OBSERVE(v, future, executor, callback, context)                                     \
    __extension__({                                                                                \
        ASYNC__AUTO v = (future);                                                                  \
        ASYNC__EXPECT_FUTURE(v);                                                                   \
        ASYNC__CALLBACK(v, callback, void, (ASYNC__T(v) const *, const async__error *, void *));   \
        ASYNC__REQUIRE(v, ASYNC__CALLBACK_FITS(v),                                                 \
                       "asyncgen: async_observe needs void callback(T const *value, const struct " \
                       "async_error *error, void *context)");                                      \
        ASYNC__STAGE(v, ASYNC_STAGE_OBSERVE, NULL, 0, executor, ASYNC__T(v), context);             \
    })
#define ASYNC__BOTH(v, w, a, b, executor, R, callback, context)                                   \
    __extension__({                                                                               \
        ASYNC__AUTO v = (a);                                                                      \
        ASYNC__EXPECT_FUTURE(v);                                                                  \
        ASYNC__AUTO w = (b);                                                                      \
        ASYNC__EXPECT_FUTURE(w);                                                                  \
        typedef __typeof__(R) ASYNC__R(v);                                                        \
        ASYNC__CALLBACK(v, callback, void,                                                        \
                        (ASYNC__R(v) *, ASYNC__T(v) const *, ASYNC__T(w) const *, void *));       \
        ASYNC__REQUIRE(v, ASYNC__CALLBACK_FITS(v),                                                \
                       "asyncgen: async_both needs void callback(R *result, T const *a, U const " \
                       "*b, void *context)");                                                     \
        ASYNC__STAGE(v, ASYNC_STAGE_BOTH, ASYNC__UNTYPED(w), ASYNC__CODE(ASYNC__T(w)), executor,  \
                     ASYNC__R(v), context);                                                       \
    })

#include <asyncgen/restore_macros.h>

#endif
