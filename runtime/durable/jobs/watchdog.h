/*
 * Ends the process, with an error, if a change makes no progress. A store does not always come back
 * to say that it is busy: its writers wait in line for one another, so a worker that is stopped in
 * the middle of a transaction holds up the rest. To exit is safe, as it is for any client.
 */
#ifndef ASYNCGEN_DURABLE_JOBS_WATCHDOG_H
#define ASYNCGEN_DURABLE_JOBS_WATCHDOG_H

#include <stdint.h>

/* Until it is stopped, `*changed` must grow at least every `limit` microseconds. */
void watchdog_start(const uint64_t *changed, int64_t limit);
void watchdog_stop(void);

#endif
