/*
 * Futures for descriptors and signals, which hold no thread while they wait. One thread watches
 * them all, and starts when the first is made. Each can be cancelled, is cancelled when it loses a
 * race, and is a member of the current scope. A shutdown or an exit fails those that are pending
 * with ASYNC_ESHUTDOWN, which is not reported.
 */
#ifndef ASYNCGEN_IO_H
#define ASYNCGEN_IO_H

#include <asyncgen/future.h>

#include <asyncgen/hide_macros.h>

/*
 * These succeed when a read, or a write, would not block, which includes end of file and errors.
 * They fail with an errno value, such as EBADF. Keep the descriptor open until the future has
 * settled.
 */
ASYNC_API ASYNC_MUST_USE ASYNC_FUTURE(void) async_readable(int descriptor);
ASYNC_API ASYNC_MUST_USE ASYNC_FUTURE(void) async_writable(int descriptor);

/*
 * Gives `number` when the process gets that signal, or fails with EINVAL if it cannot be caught. It
 * replaces the signal's handler until the runtime shuts down. A signal that arrives while no future
 * is waiting for it is kept for the next.
 */
ASYNC_API ASYNC_MUST_USE ASYNC_FUTURE(int) async_signal(int number);

#include <asyncgen/restore_macros.h>

#endif
