/* A call that is ready for the store: what an async_outgoing's `packed` points to. */
#ifndef ASYNCGEN_DURABLE_ENGINE_PACKED_H
#define ASYNCGEN_DURABLE_ENGINE_PACKED_H

#include "engine/watch.h"

struct packed {
    struct watch watch; /* first, so that the block can be cut down to it */
    struct engine *engine;
    struct new_call call;
    char text[]; /* its arguments, and then its key */
};

/* The provider's `pack`. Any thread may call it, and the others, for calls of its own. */
int async__pack(struct engine *engine, struct async_outgoing *call, const void *frame,
                struct async_reason *reason);
/* Chains the calls for the store. */
struct new_call *async__packed_chain(struct async_outgoing *calls, struct new_call *rest);
/* After they have been inserted: a call that has joined another takes its id. */
void async__packed_update_ids(struct async_outgoing *calls);
/* Turns a call that has a future into a watch, and returns the engine that is to follow it. */
struct engine *async__packed_into_watch(struct async_outgoing *call, struct watch **watch);

#endif
