/* For a program's own tests. */
#ifndef ASYNCGEN_TESTING_H
#define ASYNCGEN_TESTING_H

#include <asyncgen/typed.h>

#include <asyncgen/hide_macros.h>

/** async_replace - replace the body of a marked function in a test */

/*
 *     F *async_replace(f, F *replacement);
 *
 * From now on, each submitted call of the marked function `f` runs `replacement` in place of its
 * body, even if the call is already queued. NULL restores the body. f_direct, and plain calls that
 * are not asynchronous, still run the real body, so the replacement may call f_direct.
 *
 * `f` is the name that the function's generated names begin with, and its generated .async.h file
 * must be included. F is the type of `f`, and a replacement of any other type does not compile. The
 * replacement owns or borrows its arguments just as the body does.
 *
 * async_replace returns the previous replacement, or NULL. It never blocks or fails, and does not
 * wait for a run that has begun.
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

/**
 * async_clock_freeze - stop the clock in a test, and move it by hand
 *
 * A test can stop the runtime's clock, and then run hours of timers in a moment. Delays, schedules,
 * retries, rate limits, timeouts, the deadlines of scopes and async_sleep all use this clock. The
 * limit of a blocking wait, such as async_get_timed, does not, and neither does a durable
 * executor's store. The system's clocks are never changed.
 *
 * Only one thread at a time may call the four functions that change the clock.
 */

/*
 * async_clock_freeze stops the clock, and sets its date to `date` seconds since 1970. With
 * ASYNC_TODAY, it leaves the date as it is. Cron schedules start afresh from that date.
 */
ASYNC_API void async_clock_freeze(int64_t date);
#define ASYNC_TODAY INT64_C(-1)
/*
 * async_clock_advance moves a frozen clock forward by `span`, and runs the timers that fall due, in
 * order. Before each timer, and at the end, it waits until every call has ended or is blocked. It
 * returns 0, ASYNC_EINVAL if the clock is not frozen or `span` is negative or too long, or
 * ASYNC_EDEADLOCK in a body or a stage. After an error, async_last_error says why.
 */
ASYNC_API int async_clock_advance(async_duration span);
/*
 * async_clock_step changes only the date, as setting the system's clock does. So it affects cron
 * schedules, but not delays or timeouts. To go backwards, pass a duration whose `ns` is negative.
 * Otherwise it waits and returns as async_clock_advance does.
 */
ASYNC_API int async_clock_step(async_duration span);
/*
 * async_clock_resume lets the clock run on from where it is, and gives it the system's date again.
 * async_shutdown and an exit do that too.
 */
ASYNC_API void async_clock_resume(void);
/*
 * async_clock_date returns the clock's date, as the time since 1970. Unless the clock is frozen,
 * that is the system's date.
 */
ASYNC_API async_duration async_clock_date(void);

#include <asyncgen/restore_macros.h>

#endif
