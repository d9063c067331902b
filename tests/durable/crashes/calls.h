/*
 * The durable functions of the program that the crash tests and the fleet tests run. Each call has
 * a name that no other has. A body that succeeds returns the id of its process.
 */
#ifndef CALLS_H
#define CALLS_H

#include <asyncgen/async.h>

ASYNC_BEGIN("jobs")
/* These two sleep for `ms`, and then fail in their first `failures` attempts. */
long plain(ASYNC_STRING const char *name, ASYNC_PRIORITY int priority, int failures, int ms);
long keyed(ASYNC_STRING const char *name, ASYNC_PRIORITY int priority, int failures, int ms,
           ASYNC_KEY int key);
/* Runs until there is a file `release-PID`, even if it is asked to stop, and then succeeds. */
long hold(const char *name);
/* Kills its process after `ms`. */
long crash(ASYNC_STRING const char *name, int ms);
/* As `hold`, but its first attempt forks a child, which makes a call and then waits likewise. */
long spawn(const char *name);
void tick(void);
ASYNC_END

#endif
