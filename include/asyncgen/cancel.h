/* Scopes, which stop a whole tree of calls at once, and how a body learns that it should stop. */
#ifndef ASYNCGEN_CANCEL_H
#define ASYNCGEN_CANCEL_H

#include <asyncgen/future.h>

#include <asyncgen/hide_macros.h>

/** async_scope_open - give a group of calls one deadline, and cancel them together */

/* An async_scope is a group of calls, which are its members. */
typedef struct async_scope async_scope;

/*
 * async_scope_open opens a scope on this thread. The calls and stages that the thread makes until
 * it closes the scope are members. So are the calls that members make, even after the close.
 * Durable calls are never members.
 *
 * The scope is cancelled after `limit`, which may be ASYNC_FOREVER. Scopes nest, and the earlier
 * deadline wins. A scope that a body opens is also cancelled if that body's call is cancelled while
 * it runs.
 *
 * It never returns NULL. If memory runs out, the calls in the scope and its close fail instead.
 */
ASYNC_API ASYNC_MUST_USE async_scope *async_scope_open(async_duration limit);
/*
 * async_scope_close closes the innermost scope that this thread has open, and does not wait. It
 * returns a future, which the caller must take or release. The future settles when every member has
 * ended.
 *
 * Three things cancel the members. The future then fails with the code of the first to happen:
 *
 * - The future is passed to async_cancel, which gives ASYNC_ECANCELLED.
 * - The deadline passes, which gives ASYNC_ETIMEOUT.
 * - A member fails and nobody reads its failure, which gives that failure.
 *
 * If `scope` is not the innermost one, nothing is closed and the future fails with ASYNC_EINVAL. If
 * a body returns with a scope open, the scope is closed and its future is released.
 */
ASYNC_API ASYNC_MUST_USE ASYNC_FUTURE(void) async_scope_close(async_scope *scope);
/*
 * The calls that this thread makes between async_scope_suspend and async_scope_resume belong to no
 * scope. Use them for work that must go on after a cancel, such as writing an audit record. A scope
 * that is opened between them is not cancelled with the body that opens it. Pass the result of the
 * first function to the second.
 */
ASYNC_API ASYNC_MUST_USE async_scope *async_scope_suspend(void);
ASYNC_API void async_scope_resume(async_scope *suspended);

/**
 * async_sleep - stop blocking when the running call is cancelled
 *
 * A cancel does not interrupt a body, but only asks it to stop. These functions let a body that
 * blocks learn of that request. They apply to the innermost call that is running on this thread,
 * and to the scope that the thread is in, as async_cancel_requested does.
 */

/*
 * async_sleep sleeps for `span` and returns 0. If the call is asked to stop first, it returns
 * ASYNC_ECANCELLED at once.
 */
ASYNC_API int async_sleep(async_duration span);
/*
 * async_cancel_fd returns a descriptor that becomes readable when the call is asked to stop, for
 * use with poll(2). Do not read or close it. It is valid until the body returns or the current
 * scope is closed. On an error, the function returns -1 and sets errno.
 */
ASYNC_API int async_cancel_fd(void);
/*
 * async_on_cancel arranges for `callback` to run once when the call is asked to stop. The callback
 * runs on the thread that cancels the call, or on this thread at once if that has happened already.
 * It is removed after the body has returned, or when the current scope is closed. The call's future
 * does not settle while the callback is running. The function returns 0, ASYNC_ENOMEM, or
 * ASYNC_EINVAL if `callback` is NULL.
 */
ASYNC_API int async_on_cancel(void (*callback)(void *context), void *context);
/*
 * async_off_cancel removes the callback that was added with the same two arguments, and waits for
 * it if it is running. Call it before you free `context`. If `context` points to a local variable
 * of the body, call it before the body returns.
 */
ASYNC_API void async_off_cancel(void (*callback)(void *context), void *context);
/*
 * async_time_left returns the time until the call's nearest deadline, for passing to a library that
 * takes a timeout. That deadline may come from a scope, from the function's `timeout` setting, or
 * from an async_timeout that would cancel the call. The result is ASYNC_FOREVER if there is no
 * deadline, and zero once the call has been asked to stop.
 */
ASYNC_API async_duration async_time_left(void);

#include <asyncgen/restore_macros.h>

#endif
