/*
 * The moves that make calls with keys, priorities, retries, timeouts and limits. tuning.h chooses
 * the policies, and attempts.h checks that they are kept.
 */
#ifndef TESTS_SERVICE_H
#define TESTS_SERVICE_H

#include "hand.h"

/* A plain call, a delayed one or a stage. */
struct ticket *submit_to_service(struct hand hand);
/* Makes many calls of one function at once, perhaps in a scope that is then cancelled. */
void submit_batch(struct hand hand);
void repeat_with_key(struct hand hand);

#endif
