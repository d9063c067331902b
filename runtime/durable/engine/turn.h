/* When the engine's thread takes a turn, what it puts in, and what it does with the outcome. */
#ifndef ASYNCGEN_DURABLE_ENGINE_TURN_H
#define ASYNCGEN_DURABLE_ENGINE_TURN_H

#include "engine/engine.h"

/* Takes a turn if one is due. Returns when to ask again, or STORE_NEVER. */
int64_t async__turn_take_if_due(struct engine *engine);

#endif
