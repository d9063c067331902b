/* A closer keeps a claimed future from settling until some of its inputs have, since they hold
 * loans. */
#ifndef ASYNCGEN_EXECUTOR_CLOSER_H
#define ASYNCGEN_EXECUTOR_CLOSER_H
#include "task/task.h"

struct closer;

/*
 * Adds an input, without taking the caller's reference. The first one makes the closer, with room
 * for `most`. With no memory for that, this blocks until the input has settled.
 */
void async__closer_add(struct closer **closer, async_future *input, size_t most);
/* As async__task_conclude, but only once the closer's inputs have settled. `closer` may be NULL. */
void async__closer_conclude(struct closer *closer, async_future *future, outcome result);

#endif
