/*
 * A bell is a descriptor that polls readable from when it is rung until it is silenced. None of
 * these is a cancellation point, so they may be called under a lock or from a signal handler.
 * Each back end implements this.
 */
#ifndef ASYNCGEN_BELL_H
#define ASYNCGEN_BELL_H

#include <stdbool.h>

struct bell {
    int descriptor; /* to poll; -1 if it is not open */
    int ringer;     /* to write to, which may be the same */
};
#define NO_BELL ((struct bell){-1, -1})

/* Returns false with errno set, and leaves `bell` as it was. */
bool async__bell_open(struct bell *bell);
void async__bell_ring(struct bell bell);
/* Returns whether it had been rung. */
bool async__bell_silence(struct bell bell);
void async__bell_close(struct bell bell);

#endif
