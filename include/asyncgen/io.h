/* Futures for descriptors and signals. */
#ifndef ASYNCGEN_IO_H
#define ASYNCGEN_IO_H

#include <asyncgen/future.h>

#include <asyncgen/hide_macros.h>

/**
 * async_readable - make a future that waits for a descriptor or a signal
 *
 * These functions do not block. Each returns a future, which the caller must take, release or pass
 * on. No worker is used while the future is pending: one thread watches them all, and starts when
 * the first is made.
 *
 * Such a future can be cancelled, and is a member of the current scope. It is cancelled if it loses
 * to another input of async_any or async_first_success, unless someone else holds a reference to
 * it. If it is still pending at a shutdown or an exit, it fails with ASYNC_ESHUTDOWN, which does
 * not go to the uncaught-error handler.
 */

/*
 * The future from async_readable succeeds when a read from `descriptor` would not block, and the
 * one from async_writable when a write would not. That includes end of file and errors. If the
 * descriptor cannot be watched, the future fails with an errno value such as EBADF. Keep the
 * descriptor open until the future has settled.
 */
ASYNC_API ASYNC_MUST_USE ASYNC_FUTURE(void) async_readable(int descriptor);
ASYNC_API ASYNC_MUST_USE ASYNC_FUTURE(void) async_writable(int descriptor);

/*
 * The future from async_signal succeeds when the process gets the signal `number`, which is also
 * its value. It fails with EINVAL if that signal cannot be caught. The function replaces the
 * signal's handler until the runtime shuts down. A signal that arrives while no future is waiting
 * for it is kept for the next one.
 */
ASYNC_API ASYNC_MUST_USE ASYNC_FUTURE(int) async_signal(int number);

#include <asyncgen/restore_macros.h>

#endif
