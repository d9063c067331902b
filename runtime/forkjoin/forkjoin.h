/* A pool whose side queue is a deque for each thread, from which idle workers steal. */
#ifndef ASYNCGEN_FORKJOIN_FORKJOIN_H
#define ASYNCGEN_FORKJOIN_FORKJOIN_H

#include "forkjoin/state.h"

/*
 * How many functions that have forks also have a test's double. An inline join would call the real
 * body, so while there are any, each call that a worker starts makes ordinary calls of its forks.
 */
extern atomic_int async__fork_doubles;

async_executor *async__fork_join_new(const char *name, const struct async_config *config);
/* Makes tasks of this thread's forks, except `joining`, and wakes a worker for them. */
void async__fork_join_publish(struct async_fork *joining);

#endif
