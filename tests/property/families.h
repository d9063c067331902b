/*
 * A family is a waiter and the calls that it started, directly or not. The waiter waits for a
 * promise or a countdown that those members settle, and holds none of their futures, so the runtime
 * can tell that it needs them only from who started whom.
 *
 * With a correct runtime the wait always ends:
 *  - Every member reports exactly once, from its body or from the destructor of its argument.
 *  - A waiting body's members are queued only on its own pool, if that can lend, or on ASIDE.
 *  - A member waits for nothing but a family of its own.
 *  - A member on another thread submits to the waiter's pool only if that cannot be full.
 */
#ifndef TESTS_FAMILIES_H
#define TESTS_FAMILIES_H

#include "hand.h"

/* Starts a family and waits for it. */
void raise_family(struct hand hand);
/* The body of a member. */
void act_as_member(struct ticket *ticket);
/* Settles the promise or counts down, and gives up the member's reference to it. */
void report_to_family(struct ticket *ticket);

#endif
