/* How a fork-join worker waits: it runs what it is waiting for on its own stack, where it can. */
#ifndef ASYNCGEN_FORKJOIN_JOIN_H
#define ASYNCGEN_FORKJOIN_JOIN_H

#include "executor/threads.h"

/*
 * The kind's `join`. What it cannot run itself is left to a blocking wait, which lends its place.
 */
int async__fork_join_wait(struct executor_thread *thread, async_future *future, bool may_fail);

#endif
