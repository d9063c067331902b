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

/* On success: void callback(R *result, T const *value, void *context) */
#define async_then(future, executor, R, callback, context) \
    ASYNC__WITH_NAME(ASYNC__THEN, future, executor, R, callback, context)
/* On success: ASYNC_FUTURE(R) callback(T const *value, void *context), whose outcome is adopted */
#define async_compose(future, executor, R, callback, context) \
    ASYNC__WITH_NAME(ASYNC__COMPOSE, future, executor, R, callback, context)
/*
 * Always: void callback(R *result, T const *value, const struct async_error *error, void *context)
 * One of `value` and `error` is NULL.
 */
#define async_handle(future, executor, R, callback, context) \
    ASYNC__WITH_NAME(ASYNC__HANDLE_STAGE, future, executor, R, callback, context)
/* On failure: void callback(T *result, const struct async_error *error, void *context) */
#define async_recover(future, executor, callback, context) \
    ASYNC__WITH_NAME(ASYNC__RECOVER, future, executor, callback, context)
/* On failure: ASYNC_FUTURE(T) callback(const struct async_error *error, void *context) */
#define async_recover_with(future, executor, callback, context) \
    ASYNC__WITH_NAME(ASYNC__RECOVER_WITH, future, executor, callback, context)
/*
 * Always: void callback(T const *value, const struct async_error *error, void *context)
 * It runs exactly once, after the input has ended, even if it was cancelled or its executor refused
 * it. The input's outcome passes on, unless it succeeded and the callback fails.
 */
#define async_observe(future, executor, callback, context) \
    ASYNC__WITH_NAME(ASYNC__OBSERVE, future, executor, callback, context)
/*
 * When both have succeeded: void callback(R *result, T const *a, U const *b, void *context)
 * It waits for both in any case. If both fail, the failure of `a` passes on.
 */
#define async_both(a, b, executor, R, callback, context) \
    ASYNC__WITH_NAME(ASYNC__BOTH, a, b, executor, R, callback, context)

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

/* Declares `name` as the callback, which must have type `Result (parameters)`. */
#define ASYNC__CALLBACK(name, callback, Result, parameters, message) \
    ASYNC__AUTO name = (callback);                                   \
    typedef Result(*name##_t) parameters;                            \
    ASYNC__ASSERT(ASYNC__SAME(__typeof__(name), name##_t), "asyncgen: " message)
#define ASYNC__STAGE(v, kind, second, second_code, executor, R, context)                    \
    (ASYNC_FUTURE(R)) async_future_stage(kind, (async_future *)v, (async_future *)(second), \
                                         executor, (async__callback)v##_fn, context,        \
                                         ASYNC__TYPE(R), ASYNC__CODE(v##_t), second_code)

#define ASYNC__THEN(v, future, executor, R, callback, context)                           \
    __extension__({                                                                      \
        ASYNC__BIND(v, future);                                                          \
        ASYNC__CALLBACK(                                                                 \
            v##_fn, callback, void, (__typeof__(R) *, v##_t const *, void *),            \
            "async_then needs void callback(R *result, T const *value, void *context)"); \
        ASYNC__STAGE(v, ASYNC_STAGE_THEN, NULL, 0, executor, R, context);                \
    })
#define ASYNC__COMPOSE(v, future, executor, R, callback, context)                           \
    __extension__({                                                                         \
        ASYNC__BIND(v, future);                                                             \
        ASYNC__CALLBACK(                                                                    \
            v##_fn, callback, ASYNC_FUTURE(R), (v##_t const *, void *),                     \
            "async_compose needs ASYNC_FUTURE(R) callback(T const *value, void *context)"); \
        ASYNC__STAGE(v, ASYNC_STAGE_COMPOSE, NULL, 0, executor, R, context);                \
    })
#define ASYNC__HANDLE_STAGE(v, future, executor, R, callback, context)                        \
    __extension__({                                                                           \
        ASYNC__BIND(v, future);                                                               \
        ASYNC__CALLBACK(v##_fn, callback, void,                                               \
                        (__typeof__(R) *, v##_t const *, const struct async_error *, void *), \
                        "async_handle needs void callback(R *result, T const *value, const "  \
                        "struct async_error *error, void *context)");                         \
        ASYNC__STAGE(v, ASYNC_STAGE_HANDLE, NULL, 0, executor, R, context);                   \
    })
#define ASYNC__RECOVER(v, future, executor, callback, context)                                   \
    __extension__({                                                                              \
        ASYNC__BIND(v, future);                                                                  \
        ASYNC__CALLBACK(v##_fn, callback, void, (v##_t *, const struct async_error *, void *),   \
                        "async_recover needs void callback(T *result, const struct async_error " \
                        "*error, void *context)");                                               \
        ASYNC__STAGE(v, ASYNC_STAGE_RECOVER, NULL, 0, executor, v##_t, context);                 \
    })
#define ASYNC__RECOVER_WITH(v, future, executor, callback, context)                       \
    __extension__({                                                                       \
        ASYNC__BIND(v, future);                                                           \
        ASYNC__CALLBACK(v##_fn, callback, ASYNC_FUTURE(v##_t),                            \
                        (const struct async_error *, void *),                             \
                        "async_recover_with needs ASYNC_FUTURE(T) callback(const struct " \
                        "async_error *error, void *context)");                            \
        ASYNC__STAGE(v, ASYNC_STAGE_RECOVER_WITH, NULL, 0, executor, v##_t, context);     \
    })
#define ASYNC__OBSERVE(v, future, executor, callback, context)                            \
    __extension__({                                                                       \
        ASYNC__BIND(v, future);                                                           \
        ASYNC__CALLBACK(v##_fn, callback, void,                                           \
                        (v##_t const *, const struct async_error *, void *),              \
                        "async_observe needs void callback(T const *value, const struct " \
                        "async_error *error, void *context)");                            \
        ASYNC__STAGE(v, ASYNC_STAGE_OBSERVE, NULL, 0, executor, v##_t, context);          \
    })
#define ASYNC__BOTH(v, a, b, executor, R, callback, context)                                     \
    __extension__({                                                                              \
        ASYNC__BIND(v, a);                                                                       \
        ASYNC__BIND(v##_b, b);                                                                   \
        ASYNC__CALLBACK(                                                                         \
            v##_fn, callback, void, (__typeof__(R) *, v##_t const *, v##_b_t const *, void *),   \
            "async_both needs void callback(R *result, T const *a, U const *b, void *context)"); \
        ASYNC__STAGE(v, ASYNC_STAGE_BOTH, v##_b, ASYNC__CODE(v##_b_t), executor, R, context);    \
    })

#include <asyncgen/restore_macros.h>

#endif
