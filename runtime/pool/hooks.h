/* A thread's start and stop hooks. Each start hook that it has run is followed by its stop hook. */
#ifndef ASYNCGEN_HOOKS_H
#define ASYNCGEN_HOOKS_H

#include "pool/pool.h"

/* Runs the start hook in the worker's copy of the configuration, if there is one. */
void async__thread_hooks_start(struct worker *worker);
/* Between calls, after its executor has been configured: changes over to the new hooks. */
void async__thread_hooks_change(struct worker *worker);
void async__thread_hooks_stop(struct worker *worker);

#endif
