/*
 * The watches of each signal, and its handler. To accept a signal without a handler, every thread
 * of the program would have to block it. So a handler notes it and rings the poller's bell.
 * Everything here needs the poller's lock.
 */
#ifndef ASYNCGEN_IO_SIGNALS_H
#define ASYNCGEN_IO_SIGNALS_H
#include "io/watch.h"
#include "os/bell.h"

#include <signal.h>

/*
 * Returns 0 or an errno value. If the signal has come since its last watch, this one goes to `due`.
 */
int async__signals_add(struct bell bell, struct watch *watch, struct watch **due);
/* Returns false if it was not listed. */
bool async__signals_remove(struct watch *watch);
/* Moves the watches of the signals that have come to `due`. */
void async__signals_ready(struct watch **due);
/* Sets `mask` to every signal but those that are being watched. */
void async__signals_mask(sigset_t *mask);
/* Restores the program's handlers, and moves every watch to `due`. With NULL it forgets them. */
void async__signals_clear(struct watch **due);

#endif
