/* For a program's own tests. */
#ifndef ASYNCGEN_TESTING_H
#define ASYNCGEN_TESTING_H

#include <asyncgen/typed.h>

#include <asyncgen/hide_macros.h>

/*
 * async_replace(f, double): from now on, each submitted call of the marked function `f` runs
 * `double` in place of its body, even if it was already queued. NULL restores the body. f_direct
 * and plain calls that bypass the proxy still run the body, so a double may call f_direct.
 *
 * `f` is the name that its stubs begin with, and its .async.h must be included. `double` must have
 * f's type, and it owns or borrows its arguments as the body does. Returns the previous double, or
 * NULL. It never blocks or fails, and any thread may use it. It does not wait for a run that has
 * begun.
 */
#ifdef __cplusplus
#define async_replace(f, ...) f##__replace(__VA_ARGS__)
#else
/* Some compilers only warn of a wrong pointer. The conditional gives NULL the expected type. */
#define async_replace(f, ...)                                                                  \
    __extension__({                                                                            \
        ASYNC__ASSERT(__builtin_classify_type(__VA_ARGS__) != 1 &&                             \
                          ASYNC__SAME(__typeof__(1 ? (__VA_ARGS__) : f##__replace(0)),         \
                                      __typeof__(f##__replace(0))),                            \
                      "asyncgen: the double must be NULL or a function with the type of " #f); \
        f##__replace(__VA_ARGS__);                                                             \
    })
#endif

/*
 * The test clock. Delays, schedules, retries, rates, timeouts, the deadlines of scopes and
 * async_sleep all go by it. The limit of a blocking wait, such as async_get_for, does not. Only one
 * thread at a time may call the four functions that change it.
 */

/*
 * Stops the clock, and sets its date to that many seconds since 1970; or with ASYNC_TODAY, leaves
 * the date as it is. Cron schedules start afresh from that date.
 */
ASYNC_API void async_clock_freeze(int64_t date);
#define ASYNC_TODAY INT64_C(-1)
/*
 * Moves a frozen clock on, and runs what falls due, in order. Before each step, and at the end, it
 * waits until every call has ended or is blocked. Returns 0, ASYNC_EINVAL if the clock is not
 * frozen or the span is negative, or ASYNC_EDEADLOCK in a body or a stage.
 */
ASYNC_API int async_clock_advance(async_duration span);
/*
 * Changes only the date, forwards or backwards, as setting the system's clock or a suspend does.
 * Waits and returns as async_clock_advance.
 */
ASYNC_API int async_clock_step(async_duration span);
/* Lets the clock run on from where it is, with the system's date. A drain does this too. */
ASYNC_API void async_clock_resume(void);
/* The clock's date, as the time since 1970. It is the system's unless the clock is frozen. */
ASYNC_API async_duration async_clock_date(void);

#include <asyncgen/restore_macros.h>

#endif
