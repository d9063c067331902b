/*
 * The timer thread runs no user code, so it hands its work to two pools of the runtime's own. One
 * settles timeouts, which can run a destructor but never a stage. The other runs the stages, and
 * whatever else may block for long. So a blocked stage cannot make a timeout late.
 */
#ifndef ASYNCGEN_TIME_RELAY_H
#define ASYNCGEN_TIME_RELAY_H

#include "executor/executor.h"

enum relay {
    RELAY_TIMEOUTS,
    RELAY_STAGES,
    RELAYS
};

enum {
    RELAY_USUAL_THREADS = 64 /* RELAY_STAGES gets more only while its queue is slow to move */
};

/* Set once, when the runtime first starts. */
extern async_executor *async__relays[RELAYS];

/* Calls `action` on one of the relay's threads, or here if that cannot be. */
void async__relay(enum relay relay, void (*action)(void *subject), void *subject);
/* Calls `action` here, but leaves the stages that it makes due to RELAY_STAGES. */
void async__relay_stages_of(void (*action)(void *subject), void *subject);
/* Likewise, but leaves every link to it. A combinator, too, may block, to cancel a stored call. */
void async__relay_links_of(void (*action)(void *subject), void *subject);
/* Releases a failure on RELAY_STAGES, since that may call the uncaught-error handler. */
void async__relay_failure(struct failure *failure);

#endif
