/* How many calls a worker has room for. These need the engine's lock. */
#ifndef ASYNCGEN_DURABLE_ENGINE_ROOM_H
#define ASYNCGEN_DURABLE_ENGINE_ROOM_H

#include "engine/engine.h"

/* How many threads have no run. */
size_t async__free_threads(const struct engine *engine);
/* How many more to claim, since bodies have lately been quick. */
size_t async__calls_ahead(const struct engine *engine);
/* How many of a function's calls its limits allow, or SIZE_MAX. */
size_t async__room_for(const struct function *function);

#endif
