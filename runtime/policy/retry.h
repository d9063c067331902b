/*
 * A call that may be retried is a wrapper (see submit/wrapper.h) that runs no body itself. It is
 * claimed while it follows an attempt. Between attempts it is WAITING again, on its timer, and so a
 * cancel claims it as it would a delayed call. It then has no attempt, and takes one small block.
 */
#ifndef ASYNCGEN_POLICY_RETRY_H
#define ASYNCGEN_POLICY_RETRY_H

#include "policy/part.h"

/* Makes the next attempt of a call that the caller has claimed. Consumes one reference. */
void async__retry_attempt(async_future *whole, enum arrival arrival);
/* With the task pinned or claimed. Returns whether that took the reference from its timer. */
bool async__retry_end_back_off(struct governed *governed);

/* Shows `visit` each call that is waiting to be retried, under a lock. */
void async__retries_visit(held_visitor *visit, void *context);

#endif
