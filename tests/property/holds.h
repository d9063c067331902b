/*
 * Long-running bodies. Each holds a worker in a wait that the runtime cannot see, as a body that
 * sits in read() does. No more than `world.holdable` hold one executor's workers at a time, so
 * everything else in the round must still finish.
 */
#ifndef TESTS_HOLDS_H
#define TESTS_HOLDS_H

#include "hand.h"

/* Before the first move: submits the bodies that will hold their workers for the whole round. */
void holds_begin(struct dice *dice);
/* For a thread of the program: submits one more such body, or releases those that are brief. */
void hold_or_release(struct hand hand);
/* Releases every body, and lets none hold a worker until the matching holds_resume. These nest. */
void holds_suspend(void);
void holds_resume(void);

#endif
