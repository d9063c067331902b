/* When the engine's thread takes a turn, what it puts in, and what it does with the outcome. */
#ifndef ASYNCGEN_DURABLE_ENGINE_TURN_H
#define ASYNCGEN_DURABLE_ENGINE_TURN_H

#include "engine/engine.h"

struct turns {
    bool must_announce; /* guarded by the engine's lock */
    bool must_prune;
    bool has_more;         /* the last turn left some of a worker's work undone */
    int64_t waiting_since; /* for the turn that the engine is trying to take, or 0 */
};

/* When the thread starts. It may have another store than the last one had. */
void async__turns_start_afresh(struct engine *engine);
/* For any thread that has the lock: has the next turn wake the store's workers. */
void async__turn_announce(struct engine *engine);
/* Needs the lock. An announcement is worth only one try, since workers also poll. */
bool async__turn_owes_announcement(const struct engine *engine);
/* Has a worker's next turn remove old calls. */
void async__turn_ask_for_pruning(struct engine *engine);

/* Takes a turn if one is due. Returns when to ask again, or STORE_NEVER. */
int64_t async__turn_take_if_due(struct engine *engine);

#endif
