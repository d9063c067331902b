/* Waits that a correct runtime always ends, some of them with a limit that must not be reached. */
#ifndef TESTS_WAITS_H
#define TESTS_WAITS_H

#include "hand.h"

/*
 * Waits for a future that is sure to settle, and returns its code. The wait may have no limit, or
 * an hour's, and may follow a short one that gave up. The caller keeps its reference.
 */
int wait_patiently(struct hand hand, ASYNC_FUTURE(void) future);
/* For a body: makes a call, and waits patiently for it by a random route. */
void wait_for_own_call(struct hand hand);

#endif
