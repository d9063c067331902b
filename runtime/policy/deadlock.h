/*
 * A call keeps its key and its permit until the future that it returned has settled. If that future
 * needs a call that is held back behind it, no thread is waiting that could notice. So the runtime
 * looks for such a cycle whenever one could have closed, and fails one call with ASYNC_EDEADLOCK.
 */
#ifndef ASYNCGEN_POLICY_DEADLOCK_H
#define ASYNCGEN_POLICY_DEADLOCK_H

#include "task/task.h"

/* For a call that has just returned a future. */
void async__check_adopter(async_future *task);
/* For a future that a call with no policy has just returned. A holder may be waiting for it. */
void async__check_returned_future(async_future *inner);
/*
 * For a call that has just joined a line, and whose future others may have. Consumes a reference.
 */
void async__check_held_call(void *subject);

#endif
