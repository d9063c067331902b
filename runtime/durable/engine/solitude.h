/*
 * When a process dies, every call that it had claimed counts a crash, since nothing says which was
 * to blame. So a call that has only one chance left is a suspect, and runs with no other durable
 * call in its process. An engine that meets one stops all engines from claiming until their runs
 * have ended.
 */
#ifndef ASYNCGEN_DURABLE_ENGINE_SOLITUDE_H
#define ASYNCGEN_DURABLE_ENGINE_SOLITUDE_H

#include "engine/engine.h"

enum permit {
    PERMIT_NONE,
    PERMIT_ORDINARY,
    PERMIT_ALONE /* nothing is running, and no other engine will claim */
};

/* The number of crashes from which a call is a suspect. */
unsigned async__suspect_crashes(unsigned max_crashes);

/* For a turn that is to claim. A permit counts as a run until async__solitude_count takes it off.
 */
enum permit async__solitude_ask(const struct engine *engine, bool wants_solitude);
void async__solitude_count(int runs);
void async__solitude_give_up(const struct engine *engine);
/* In the child of a fork. */
void async__solitude_forget(void);

#endif
