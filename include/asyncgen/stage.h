/*
 * Callback stages. Each consumes its input futures and returns a new one, without waiting.
 *
 * `executor` says where the callback runs. NULL means inline: on the thread that settles the input,
 * or on the caller if it has settled already. Stages of one future fire in the order attached.
 * A callback reads its input through a pointer that is valid until it returns, writes its value to
 * `result` (which starts zeroed), and may call async_fail. For a void type the pointer is
 * `void *` or `const void *` and points to nothing useful. `context` is borrowed until the
 * returned future settles. A callback of the wrong type does not compile.
 *
 * Below, T and U are the inputs' value types and R is the result's.
 */
#ifndef ASYNCGEN_STAGE_H
#define ASYNCGEN_STAGE_H

#include <asyncgen/future.h>

#include <asyncgen/hide_macros.h>

#ifdef ASYNC__AS_SYSTEM_HEADER
#pragma GCC system_header
#endif

/* On success: void callback(R *result, T const *value, void *context) */
#define async_then(future, executor, R, callback, context) \
    ASYNC__THEN(ASYNC__FRESH, future, executor, R, callback, context)
/* On success: ASYNC_FUTURE(R) callback(T const *value, void *context), whose outcome is adopted */
#define async_compose(future, executor, R, callback, context) \
    ASYNC__COMPOSE(ASYNC__FRESH, future, executor, R, callback, context)
/*
 * Always: void callback(R *result, T const *value, const struct async_error *error, void *context)
 * One of `value` and `error` is NULL.
 */
#define async_handle(future, executor, R, callback, context) \
    ASYNC__HANDLE_STAGE(ASYNC__FRESH, future, executor, R, callback, context)
/* On failure: void callback(T *result, const struct async_error *error, void *context) */
#define async_recover(future, executor, callback, context) \
    ASYNC__RECOVER(ASYNC__FRESH, future, executor, callback, context)
/* On failure: ASYNC_FUTURE(T) callback(const struct async_error *error, void *context) */
#define async_recover_with(future, executor, callback, context) \
    ASYNC__RECOVER_WITH(ASYNC__FRESH, future, executor, callback, context)
/*
 * Always: void callback(T const *value, const struct async_error *error, void *context)
 * It runs exactly once, after the input has ended, even if it was cancelled or its executor refused
 * it. The input's outcome passes on, unless it succeeded and the callback fails.
 */
#define async_observe(future, executor, callback, context) \
    ASYNC__OBSERVE(ASYNC__FRESH, future, executor, callback, context)
/*
 * When both have succeeded: void callback(R *result, T const *a, U const *b, void *context)
 * It waits for both in any case. If both fail, the failure of `a` passes on.
 */
#define async_both(a, b, executor, R, callback, context) \
    ASYNC__BOTH(ASYNC__FRESH, ASYNC__FRESH, a, b, executor, R, callback, context)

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
