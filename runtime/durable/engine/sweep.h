/*
 * Looks up watched calls in the store, to find those that have ended. Urgent watches are looked up
 * at once. A pass over all the watches starts whenever the store has news of an end, and at each
 * tick. A pass looks up a few hundred at a time and pauses in between, so that it never holds up a
 * turn for long.
 */
#ifndef ASYNCGEN_DURABLE_ENGINE_SWEEP_H
#define ASYNCGEN_DURABLE_ENGINE_SWEEP_H

#include "engine/watch.h"

enum pass {
    PASS_NONE,
    PASS_IDLE,  /* for a tick */
    PASS_URGENT /* for news; it pauses less */
};

struct sweep {
    enum pass pass, next_pass;
    size_t left_in_pass;
    int64_t part_ended, part_took;
};

void async__sweep_ask_for_pass(struct engine *engine, enum pass pass);
/* Looks up one watch now, which may end it. */
void async__sweep_one(struct engine *engine, struct watch *watch);
/* Looks up the next part, if that is due. Returns when to ask again, or STORE_NEVER. */
int64_t async__sweep_if_due(struct engine *engine);

#endif
