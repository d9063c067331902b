/* Scopes, which stop a whole tree of calls at once, and the ways in which a body hears of that. */
#ifndef ASYNCGEN_CANCEL_H
#define ASYNCGEN_CANCEL_H

#include <asyncgen/future.h>

#include <asyncgen/hide_macros.h>

typedef struct async_scope async_scope;

/*
 * Calls and stages that this thread makes from now on are members of the scope, and so are those
 * that they make. After `limit`, which may be ASYNC_FOREVER, the scope is cancelled. Scopes nest,
 * and the earlier deadline wins. It never returns NULL: with no memory, the calls and the close
 * fail instead.
 */
ASYNC_API ASYNC_MUST_USE async_scope *async_scope_open(async_duration limit);
/*
 * Closes this thread's innermost scope, and does not wait. The future settles when every member has
 * ended. Cancelling it, the deadline, or a member's failure that nobody reads cancels the members,
 * and it then fails with that cause. For any other scope it fails with ASYNC_EINVAL and closes
 * nothing. A scope that a body leaves open is closed and released when the body returns.
 */
ASYNC_API ASYNC_MUST_USE ASYNC_FUTURE(void) async_scope_close(async_scope *scope);
/* Calls that this thread makes between these two belong to no scope, and a scope that it opens
 * there is not cancelled with its body. */
ASYNC_API ASYNC_MUST_USE async_scope *async_scope_suspend(void);
ASYNC_API void async_scope_resume(async_scope *suspended);

/*
 * The rest are about whatever async_cancel_requested() is: the innermost call on this thread, and
 * the scope that the thread is in.
 */

/* Returns 0 after `span`, or ASYNC_ECANCELLED as soon as it is asked to stop. */
ASYNC_API int async_sleep(async_duration span);
/*
 * A descriptor that polls readable once it is asked to stop; or -1, with errno set. Do not read or
 * close it. It is valid until the body returns or the current scope is closed.
 */
ASYNC_API int async_cancel_fd(void);
/*
 * Has `callback` run once when it is asked to stop: on the thread that asks, or here if that has
 * happened already. It is removed when the body has returned or the current scope is closed, and
 * the call's future does not settle while it is running. Returns 0, ASYNC_ENOMEM, or ASYNC_EINVAL
 * for a NULL callback.
 */
ASYNC_API int async_on_cancel(void (*callback)(void *context), void *context);
/*
 * Removes that callback sooner, and waits if it is running. Call this before `context` goes away,
 * and before the body returns if `context` is one of its local variables.
 */
ASYNC_API void async_off_cancel(void (*callback)(void *context), void *context);
/*
 * The time until the nearest deadline of its scopes, or of an async_timeout that would cancel it.
 * It is ASYNC_FOREVER if there is none, and zero once it has been asked to stop.
 */
ASYNC_API async_duration async_time_left(void);

#include <asyncgen/restore_macros.h>

#endif
