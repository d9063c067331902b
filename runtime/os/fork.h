/* What the child of a fork does with the runtime's state. */
#ifndef ASYNCGEN_FORK_H
#define ASYNCGEN_FORK_H

#include "os/machine.h"

/* While this is set, the children that this thread forks keep everything: see api/daemon.c. */
extern THREAD_LOCAL bool async__forks_keep_state;

/* For a constructor. `forget` will run in each child that does not keep its parent's state. */
void async__forget_in_child(void (*forget)(void));

#endif
