/* The wait graph: finds threads that wait for each other, and frees them. */
#ifndef ASYNCGEN_WAIT_GRAPH_H
#define ASYNCGEN_WAIT_GRAPH_H

#include "executor/executor.h"

/*
 * Needs starvation.c's lock, which keeps the listed threads blocked. With no memory for a large
 * graph it does nothing. Returns NULL, or a reference to a queued task that no thread could be
 * started for.
 */
async_future *async__graph_resolve(struct waiter *waiters);

#endif
