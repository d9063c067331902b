/*
 * The source of the manual's page for the names that asyncgen generates. It is written as a header
 * so that it is read like the others, but no program includes it.
 */

/**
 * f_async - the functions that asyncgen generates for a marked function
 *
 *     #include "NAME.async.h"
 *
 * For each function that a header marks with ASYNC or ASYNC_ON, asyncgen(1) generates these
 * functions and macros. Here the header is NAME.h, and the function is `T f(A a, B b)`. So for
 * `send_mail` in mail.h, include mail.async.h and call `send_mail_async`.
 *
 * The arguments are copied or handed over when the call is made, as their markers say; see
 * ASYNC_COPY and ASYNC_OWN. If the executor has no room, its rejection policy decides what happens,
 * and by default the caller blocks. A durable call blocks until it is stored.
 *
 * The caller must take, release or pass on each future that is returned; see async_take. The future
 * is never NULL: if the call is refused, it has failed. If T is itself a future, these functions
 * return that type, and not a future of a future.
 *
 * A plain call of `f` from another file is asynchronous too, if `f` returns a future, or returns
 * void and has no ASYNC_BORROW parameter. Any other plain call runs the body on the caller. That
 * includes every plain call in the files that define the functions, which include NAME.impl.h. The
 * compiler warns of those, unless `ASYNC_ALLOW_SELF_CALLS` is defined.
 */

/* f_async submits a call to the function's executor, and returns its future. */
ASYNC_FUTURE(T) f_async(A a, B b);
/*
 * f_fire submits a call that has no future. Its result is destroyed, and a failure goes to the
 * uncaught-error handler. A function that has an ASYNC_BORROW parameter has no f_fire.
 */
void f_fire(A a, B b);
/* f_direct runs the body on the calling thread, as an ordinary C call. */
T f_direct(A a, B b);
/* f_after submits the call after `delay`. */
ASYNC_FUTURE(T) f_after(async_duration delay, A a, B b);
/*
 * f_every makes the call again and again, on `schedule`, until its future is cancelled; see
 * async_repeat. A function that has an ASYNC_OWN parameter, or takes a future, has no f_every.
 */
ASYNC_FUTURE(void) f_every(async_schedule schedule, A a, B b);
/*
 * f_then, f_then_both and f_then_run make a stage: they submit the call when their input futures
 * have succeeded. f_then passes the input's value as the first argument, f_then_both passes the two
 * values as the first two, and f_then_run ignores the value. They take over the caller's references
 * to the inputs, and do not wait for them. If an input fails, the body does not run and the new
 * future has the same failure.
 *
 * A parameter that gives the length of another cannot receive a future's value. Using a form that a
 * function does not have is a compile error that says why.
 */
ASYNC_FUTURE(T) f_then(ASYNC_FUTURE(A) future, B b);
ASYNC_FUTURE(T) f_then_both(ASYNC_FUTURE(A) first, ASYNC_FUTURE(B) second);
ASYNC_FUTURE(T) f_then_run(ASYNC_FUTURE(U) future, A a, B b);
/*
 * f_fork and f_join exist if the executor has `type = fork-join`. f_fork starts a call that lives
 * in `*frame`, which is usually a local variable, so nothing is allocated unless another thread
 * takes the call. f_join returns the call's result. It runs the call on this thread if no other has
 * started it, and otherwise waits. If the call failed, the joiner's own call fails too.
 *
 * Join each fork once, on the thread that forked it, before its frame goes out of scope. A function
 * has neither form if it has an ASYNC_KEY or returns a future, or if a parameter or its result is a
 * copied string or array, ASYNC_SHARED or ASYNC_CLONE.
 */
void f_fork(struct f_frame *frame, A a, B b);
T f_join(struct f_frame *frame);
