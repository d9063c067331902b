/*
 * A bell is a descriptor that polls readable from when it is rung until it is silenced. None of
 * these is a cancellation point, so they may be called under a lock or from a signal handler.
 */
#ifndef ASYNCGEN_BELL_H
#define ASYNCGEN_BELL_H

#include <stdbool.h>

/* Returns the descriptor, or -1 with errno set. */
int async__bell_open(void);
void async__bell_ring(int bell);
/* Returns whether it had been rung. */
bool async__bell_silence(int bell);
void async__bell_close(int bell);

#endif
