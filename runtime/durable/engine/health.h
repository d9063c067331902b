/* What the engine's thread does about the store's failures: backing off, and saying so once. */
#ifndef ASYNCGEN_DURABLE_ENGINE_HEALTH_H
#define ASYNCGEN_DURABLE_ENGINE_HEALTH_H

#include "engine/engine.h"

/* In the last two, a thread of the program is told of a failure, so stderr need not be. */
enum store_use {
    USE_READ,
    USE_WRITE,
    USE_QUERY,
    USE_WRITE_REQUEST
};

/* After each use of the store. Returns whether it succeeded. */
bool async__health_note(struct engine *engine, enum store_use use, enum store_status status,
                        const struct async_reason *reason);
/* When the store may next be tried. A thread that is waiting for it shortens the back-off. */
int64_t async__health_next_try(const struct engine *engine, bool for_request);

#endif
