/* Running plain callbacks on an executor, now or later. */
#ifndef ASYNCGEN_SUBMIT_H
#define ASYNCGEN_SUBMIT_H

#include <asyncgen/stage.h>

#include <asyncgen/hide_macros.h>

#ifdef ASYNC__AS_SYSTEM_HEADER
#pragma GCC system_header
#endif

/**
 * async_submit - run a callback on an executor
 *
 * These run a function that is not marked. `executor` may be NULL for the default executor. If it
 * has no room, its rejection policy decides what happens: by default the caller blocks, but the
 * call may also be refused or run on the caller. Keep `context` alive until the call has ended. The
 * callback may fail its call with async_fail.
 */

/*
 * async_execute submits a call that has no future. If the call is refused or fails, that goes to
 * the uncaught-error handler.
 */
ASYNC_API void async_execute(async_executor *executor, void (*callback)(void *context),
                             void *context);

/*
 *     ASYNC_FUTURE(R) async_submit(async_executor *executor, R,
 *         void (*callback)(R *result, void *context), void *context);
 *
 * async_submit submits a call and returns its future, which the caller must take, release or pass
 * on. R is the type of the value that the callback writes to `*result`, and may be void. If the
 * call is refused, the future has failed.
 */
#define async_submit(executor, R, callback, context) \
    ASYNC__SUBMIT(ASYNC__FRESH, executor, async_millis(0), R, callback, context)
/*
 *     ASYNC_FUTURE(R) async_submit_after(async_executor *executor, async_duration delay, R,
 *         void (*callback)(R *result, void *context), void *context);
 *
 * async_submit_after is like async_submit, but the call is queued only after `delay`. The rejection
 * policy applies when the macro is called, if the queue is full then. When the call is due, it is
 * queued even if the queue is full.
 */
#define async_submit_after(executor, delay, R, callback, context) \
    ASYNC__SUBMIT(ASYNC__FRESH, executor, delay, R, callback, context)

/** async_repeat - run a callback on a schedule */

/*
 * An async_schedule says when a repeated call runs. Make one with the three functions below, and
 * pass it to async_repeat or f_every.
 */
typedef struct async_schedule {
    async_duration initial_delay; /* The time until the first run. */
    async_duration period; /* The time between runs. It is above zero unless `cron` is set. */
    bool fixed_rate;       /* True counts the period from a run's start, false from its end. */
    const char *cron;      /* A cron expression, used only if the period is zero. */
} async_schedule;

/*
 * With async_fixed_rate, the first run starts after `initial_delay`, and the starts are `period`
 * apart. A call that falls behind skips the runs that it missed, unless its executor has
 * `missed-runs = catch-up`.
 */
static inline async_schedule async_fixed_rate(async_duration initial_delay, async_duration period)
{
    async_schedule schedule = {initial_delay, period, true, NULL};
    return schedule;
}

/* With async_fixed_delay, each later run starts `period` after the previous one has ended. */
static inline async_schedule async_fixed_delay(async_duration initial_delay, async_duration period)
{
    async_schedule schedule = {initial_delay, period, false, NULL};
    return schedule;
}

/*
 * With async_cron, the runs start at the times that `expression` names, in the process's time zone.
 * asyncgen(5) gives the syntax. The text is not copied, and must be valid until the repeated call
 * has been made.
 */
static inline async_schedule async_cron(const char *expression)
{
    async_schedule schedule = {{0}, {0}, false, expression};
    return schedule;
}

/*
 * async_repeat runs `callback` on `schedule`, on `executor` or, if that is NULL, on the default
 * executor. Two runs never overlap. If a run fails, the failure goes to the uncaught-error handler
 * and the next run still happens.
 *
 * The runs go on until the returned future is passed to async_cancel, or the executor is shut down.
 * The future then fails with ASYNC_ECANCELLED, once no run is in progress. Keep `context` alive
 * until then. The caller must take or release the future, and releasing it does not stop the runs.
 * It fails at once with ASYNC_EINVAL if the schedule is invalid.
 */
ASYNC_API ASYNC_FUTURE(void) async_repeat(async_executor *executor, async_schedule schedule,
                                          void (*callback)(void *context), void *context);

/**
 * async_invoke_all - run a callback for each of many contexts, and wait
 *
 * These macros submit `count` calls of `callback`, one for each element of `contexts`, as
 * async_submit does. R is the type of the value that the callback writes to `*result`. They block,
 * and return only when no call is using its context.
 */

/*
 *     int async_invoke_all(async_executor *executor, R, void (*callback)(R *result, void *context),
 *         void *const contexts[], size_t count, R results[]);
 *
 * async_invoke_all waits for all the calls. If all succeed, it stores their values in `results`,
 * unless that is NULL, and returns 0. Otherwise it returns the code of the first call in the array
 * that failed.
 */
#define async_invoke_all(executor, R, callback, contexts, count, results)                        \
    ASYNC__INVOKE(ASYNC__FRESH, async_future_invoke_all, executor, R, callback, contexts, count, \
                  results)
/*
 *     int async_invoke_any(async_executor *executor, R, void (*callback)(R *result, void *context),
 *         void *const contexts[], size_t count, R *result);
 *
 * async_invoke_any waits for the first call that succeeds, and cancels the rest. It stores that
 * call's value in `*result`, and returns 0. If all fail, it returns the code of the last failure.
 */
#define async_invoke_any(executor, R, callback, contexts, count, result)                         \
    ASYNC__INVOKE(ASYNC__FRESH, async_future_invoke_any, executor, R, callback, contexts, count, \
                  result)

/**
 * internal
 *
 * async_submit, async_invoke_all and the macros on their pages check their arguments' types and
 * then call these functions.
 */

ASYNC_API async_future *async_future_submit(async_executor *executor, async_duration delay,
                                            async__callback callback, void *context,
                                            async__type type);
ASYNC_API int async_future_invoke_all(async_executor *executor, async__callback callback,
                                      void *const *contexts, size_t count, void *results,
                                      async__type type);
ASYNC_API int async_future_invoke_any(async_executor *executor, async__callback callback,
                                      void *const *contexts, size_t count, void *result,
                                      async__type type);

/* A job has no input, so no input is wrong. */
#define ASYNC__JOB(v, callback, R) \
    ASYNC__FLAG(v##_bad, 0);       \
    typedef __typeof__(R) v##_r;   \
    ASYNC__CALLBACK(v, callback, void, (v##_r *, void *))
#define ASYNC__SUBMIT(v, executor, delay, R, callback, context)                                    \
    __extension__({                                                                                \
        ASYNC__JOB(v, callback, R);                                                                \
        ASYNC__REQUIRE(v, ASYNC__CALLBACK_FITS(v),                                                 \
                       "asyncgen: this needs void callback(R *result, void *context)");            \
        async_future *ASYNC__MADE(v) =                                                             \
            async_future_submit(executor, delay, ASYNC__FN(v), context, ASYNC__TYPE(ASYNC__R(v))); \
        (ASYNC_FUTURE(ASYNC__R(v))) ASYNC__MADE(v);                                                \
    })
#define ASYNC__INVOKE(v, invoke, executor, R, callback, contexts, count, out)                   \
    __extension__({                                                                             \
        ASYNC__JOB(v, callback, R);                                                             \
        ASYNC__AUTO v = ASYNC__POINTER(out);                                                    \
        ASYNC__REQUIRE(v, ASYNC__CALLBACK_FITS(v) & ASYNC__RECEIVES(ASYNC__R(v), v),            \
                       "asyncgen: this needs void callback(R *result, void *context), and the " \
                       "results must be of the callback's type");                               \
        invoke(executor, ASYNC__FN(v), contexts, count, (void *)ASYNC__OR_POINTER(v),           \
               ASYNC__TYPE(ASYNC__R(v)));                                                       \
    })

#include <asyncgen/restore_macros.h>

#endif
