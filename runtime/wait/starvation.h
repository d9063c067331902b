/* Blocking a thread in such a way that no pool starves itself. */
#ifndef ASYNCGEN_WAIT_STARVATION_H
#define ASYNCGEN_WAIT_STARVATION_H

#include "executor/executor.h"

/*
 * Sleeps until the waiter's event is raised, and returns its bits; or 0 at the deadline. The
 * waiter must already be linked to its future or be in line for room.
 */
uint32_t async__block(struct waiter *waiter, int64_t deadline);
/* With no lock held: an executor whose threads are all blocked may have work now. */
void async__starvation_poke(void);
void async__starvation_forget(void);

#endif
