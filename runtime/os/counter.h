/* A counter that any number of threads wait on. Each back end implements this. */
#ifndef ASYNCGEN_OS_COUNTER_H
#define ASYNCGEN_OS_COUNTER_H

#include <stdatomic.h>
#include <stdint.h>

/* Adds one, and wakes every thread that waits for the counter. */
void async__counter_bump(_Atomic uint32_t *counter);
/*
 * The same, and async-signal-safe. If a signal has interrupted one of the waiters, the others may
 * not wake until its handler has returned.
 */
void async__counter_bump_in_handler(_Atomic uint32_t *counter);
/* Waits until the counter is no longer `seen`, or until the deadline. */
void async__counter_wait(_Atomic uint32_t *counter, uint32_t seen, int64_t deadline);

#endif
