/*
 * Running code that may deadlock, in a process that is about to end. A signal handler can call exit
 * when its thread was in the middle of anything: holding a lock of the runtime's, or of malloc's.
 * If the code stops feeding the watchdog, a timer's signal jumps out of it. All of this is
 * async-signal-safe.
 */
#ifndef ASYNCGEN_WATCHDOG_H
#define ASYNCGEN_WATCHDOG_H

#include <stdbool.h>
#include <stdint.h>

/* A guess from the signal mask and the installed handlers. When in doubt, it returns true. */
bool async__may_be_in_signal_handler(void);

/* Calls `action`. Returns false if that was abandoned, with whatever locks it had taken. */
bool async__watchdog_run(void (*action)(void), int64_t limit);
/* Gives the action `limit` from now. Does nothing outside one. */
void async__watchdog_feed(int64_t limit);
/* For the action: abandons it now. */
_Noreturn void async__watchdog_abandon(void);
/* After an action was abandoned: calls _exit if the process is still there after `limit`. */
void async__watchdog_end_process(int64_t limit, int status);

#endif
