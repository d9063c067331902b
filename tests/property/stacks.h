/*
 * Checks that a body has its thread to itself: no other call or stage starts on its stack while it
 * waits. Only waits are watched, because a submit may run a call in place (sync, caller-runs or the
 * program's own executor), and settling a future runs its inline stages.
 */
#ifndef TESTS_STACKS_H
#define TESTS_STACKS_H

#include "ledger.h"

/* Evaluates a wait that gives a code, and watches this thread's stack meanwhile. */
#define WATCHING_STACK(wait) (wait_begins(), wait_ends(wait))
void wait_begins(void);
int wait_ends(int code);

/* Every body and every stage calls one of these first. The second also marks the ticket RAN. */
void expect_own_stack(void);
void body_begins(struct ticket *ticket);

/*
 * These bracket a stage's body, whose waits are not watched. The stage may be running in place on
 * the thread that settled its input, and then its wait may run the stages that it is holding up.
 */
void stage_begins(void);
void stage_ends(void);

#endif
