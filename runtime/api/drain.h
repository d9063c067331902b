/* Bringing every executor to rest, for async_shutdown and for exit. */
#ifndef ASYNCGEN_DRAIN_H
#define ASYNCGEN_DRAIN_H

#include "os/clock.h"

#include <stdbool.h>

/* A drain waits for the delayed calls that are due within this time. */
#define TIMER_GRACE SECOND
#define DRAIN_TICK (100 * MILLISECOND)

/*
 * Leaves every executor closed. One thread at a time. While it waits it calls `on_tick` every
 * DRAIN_TICK, with no lock held. Returns 0, or ASYNC_ETIMEOUT if it gave up on some calls.
 */
int async__drain(void (*on_tick)(void));
/* Whether the last drain gave up on any call that a store does not keep. */
bool async__drain_lost_calls(void);
/* Undoes the closing and the pause. Needs the registry's lock. */
void async__reopen(void);
/* For an exit that cannot drain: says on stderr what is running and queued, if anything. */
void async__report_abandoned(const char *exiting_function);

#endif
