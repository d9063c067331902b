/*
 * A task whose body has returned a future adopts it: the task stays pending, and settles as that
 * future does.
 */
#ifndef ASYNCGEN_TASK_ADOPTION_H
#define ASYNCGEN_TASK_ADOPTION_H

#include "future/node.h"

/*
 * Makes a claimed node wait for `inner`, and consumes a reference to each. `kind` handles the
 * outcome, and its `fire` must begin with async__adoption_end. If the node has been asked to stop,
 * this returns true, and the caller must cancel it and then release a further reference to it.
 */
ASYNC_MUST_USE bool async__adoption_begin(struct node *node, async_future *inner,
                                          const struct node_kind *kind);
void async__adoption_end(struct node *node);

/* The kind that settles the node as its inner future does. */
extern const struct node_kind async__adopter;

#endif
