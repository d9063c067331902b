/*
 * A call keeps its key and its permit until the future that it returned has settled. If that future
 * needs a call that is held back behind it, no thread is waiting that could notice. So the runtime
 * looks for such a cycle whenever one could have closed, and fails one call with ASYNC_EDEADLOCK.
 */
#ifndef ASYNCGEN_POLICY_DEADLOCK_H
#define ASYNCGEN_POLICY_DEADLOCK_H

#include "task/task.h"

/* Set once a function that returns a future has had a key or a limit. */
extern atomic_bool async__holders_may_adopt;

/* For a call that has just returned a future. */
void async__check_adopter(async_future *task);
/* For a call that has just joined a line, and whose future others may have. Consumes a reference.
 */
void async__check_held_call(void *subject);

#endif
