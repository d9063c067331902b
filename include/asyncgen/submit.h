/*
 * Running plain callbacks on an executor, now or later. A NULL executor means the default one.
 * Submitting may block or run the callback on the caller, as the executor's rejection policy says.
 * `context` is borrowed until the call is over. Callbacks may call async_fail.
 */
#ifndef ASYNCGEN_SUBMIT_H
#define ASYNCGEN_SUBMIT_H

#include <asyncgen/stage.h>

#include <asyncgen/hide_macros.h>

#ifdef ASYNC__AS_SYSTEM_HEADER
#pragma GCC system_header
#endif

/* Runs `callback` with no future. A refusal or a failure goes to the uncaught-error handler. */
ASYNC_API void async_execute(async_executor *executor, void (*callback)(void *context),
                             void *context);

/* ASYNC_FUTURE(R), from: void callback(R *result, void *context). R may be void. */
#define async_submit(executor, R, callback, context) \
    ASYNC__SUBMIT(ASYNC__FRESH, executor, async_millis(0), R, callback, context)
/*
 * As async_submit, after `delay`. It meets the rejection policy now if the queue is full. When it
 * is due the call is queued, even past capacity.
 */
#define async_submit_after(executor, delay, R, callback, context) \
    ASYNC__SUBMIT(ASYNC__FRESH, executor, delay, R, callback, context)

/* When a repeated call runs. */
typedef struct async_schedule {
    async_duration initial_delay;
    async_duration period; /* above zero, unless there is a `cron` */
    bool fixed_rate;       /* the period runs from start to start; otherwise from end to start */
    const char *cron;      /* used only if the period is zero */
} async_schedule;

static inline async_schedule async_fixed_rate(async_duration initial_delay, async_duration period)
{
    async_schedule schedule = {initial_delay, period, true, NULL};
    return schedule;
}

static inline async_schedule async_fixed_delay(async_duration initial_delay, async_duration period)
{
    async_schedule schedule = {initial_delay, period, false, NULL};
    return schedule;
}

/*
 * The times that a cron expression names, in the process's time zone. The text is read when the
 * repeated call is made, which fails with ASYNC_EINVAL if it is not valid.
 */
static inline async_schedule async_cron(const char *expression)
{
    async_schedule schedule = {{0}, {0}, false, expression};
    return schedule;
}

/*
 * Runs `callback` on a schedule, never two runs at once. A failed run goes to the uncaught-error
 * handler and the next still happens. The future fails with ASYNC_ECANCELLED, once no run is in
 * progress, after async_cancel or a shutdown. Releasing it does not stop the runs.
 */
ASYNC_API ASYNC_FUTURE(void) async_repeat(async_executor *executor, async_schedule schedule,
                                          void (*callback)(void *context), void *context);

/*
 * Runs void callback(R *result, void *context) once for each of `count` contexts, and waits for
 * all. Returns 0 and fills the array `results`, or returns the first failure's code.
 */
#define async_invoke_all(executor, R, callback, contexts, count, results)                        \
    ASYNC__INVOKE(ASYNC__FRESH, async_future_invoke_all, executor, R, callback, contexts, count, \
                  results)
/*
 * As async_invoke_all, but stores the first success in `*result` and cancels the rest. It returns
 * once no callback is using its context. If all fail, returns the last failure's code.
 */
#define async_invoke_any(executor, R, callback, contexts, count, result)                         \
    ASYNC__INVOKE(ASYNC__FRESH, async_future_invoke_any, executor, R, callback, contexts, count, \
                  result)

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
