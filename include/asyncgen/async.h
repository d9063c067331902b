/**
 * asyncgen - run marked C functions on named executors
 *
 * You mark a function in its header with ASYNC, and asyncgen(1) generates functions that call it
 * asynchronously, such as `f_async` for a function `f`. This library runs those calls. A settings
 * file, which asyncgen(5) describes, declares the executors and says which calls are retried,
 * limited or stored.
 *
 * <asyncgen/async.h> declares all that a program needs. `pkg-config --cflags --libs asyncgen` gives
 * the flags to build with. A program that has a durable executor names `asyncgen-durable` there
 * instead.
 *
 * The manual uses these words:
 *
 * - An executor is a named queue of calls, together with the threads that run them. Those threads
 *   are its workers.
 * - A call is one request to run a marked function or a callback. To submit a call is to give it to
 *   an executor.
 * - The body is the function or callback itself, as it runs for a call.
 * - A future is a handle to the outcome of a call. It is pending until it settles, which means that
 *   it succeeds with a value or fails with an error code and a message.
 * - A stage is a call that starts when another future has settled. That future is its input.
 * - A call borrows if it uses memory that its caller must keep alive: an ASYNC_BORROW argument, or
 *   a callback's `context` that is not NULL. A call that is given a future counts as borrowing, and
 *   so does a stage whose input is a borrowed result.
 * - A durable call is kept in a database, called the store, so that it survives a crash.
 *
 * The library starts on first use, and a normal exit waits for the calls that are queued or
 * running. Any thread may call its functions, unless their page says otherwise. Only
 * async_request_shutdown may be called from a signal handler.
 */
#ifndef ASYNCGEN_ASYNC_H
#define ASYNCGEN_ASYNC_H

/* First, so that gcc lists fewer headers above an error in a macro. */
#include <asyncgen/typed.h>

#include <asyncgen/base.h>
#include <asyncgen/cancel.h>
#include <asyncgen/combine.h>
#include <asyncgen/config.h>
#include <asyncgen/durable.h>
#include <asyncgen/executor.h>
#include <asyncgen/external.h>
#include <asyncgen/future.h>
#include <asyncgen/io.h>
#include <asyncgen/markers.h>
#include <asyncgen/observe.h>
#include <asyncgen/runtime.h>
#include <asyncgen/stage.h>
#include <asyncgen/submit.h>
#include <asyncgen/testing.h>

#endif
