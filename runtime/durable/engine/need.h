/* The calls that blocked workers are waiting for. See the provider's `need`. */
#ifndef ASYNCGEN_DURABLE_ENGINE_NEED_H
#define ASYNCGEN_DURABLE_ENGINE_NEED_H

#include "engine/engine.h"

enum {
    MOST_NEEDS = 64
};

/* Guarded by the engine's lock. */
struct needs {
    struct wanted_call {
        char id[ASYNC_ID_SIZE];
        bool has_place;
    } calls[MOST_NEEDS];
    size_t count;
};

/* What one turn asks the store for. */
struct need_plan {
    struct needs wanted;
    struct need needs[MOST_NEEDS];
};

/* For any thread. */
void async__needs_add(struct engine *engine, const char *id, bool has_place);
/* Needs the lock. */
bool async__needs_exist(const struct engine *engine);
/* Takes the engine's needs, and returns those for the store, which lie in `plan`. */
struct need *async__needs_plan(struct engine *engine, struct need_plan *plan, bool has_free_thread);
/* Call the last two after the turn. This one tells whether the turn claimed a call for a need. */
bool async__needs_include(const struct need *needs, const char *id);
/* Tells the futures of the needed calls which runs they are waiting for. */
void async__needs_finish(struct engine *engine, const struct need *needs);

#endif
