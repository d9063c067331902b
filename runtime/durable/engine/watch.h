/*
 * A watch follows a stored call for one future. A call that ends here settles its watches at once.
 * The rest are looked up in passes, whenever the store has news of an end, and at each tick. A pass
 * goes a part at a time and pauses in between, so however many there are, they hold up no turn.
 */
#ifndef ASYNCGEN_DURABLE_ENGINE_WATCH_H
#define ASYNCGEN_DURABLE_ENGINE_WATCH_H

#include "engine/engine.h"

struct watch {
    struct id_entry entry;
    TAILQ_ENTRY(watch) in_queue;
    async_remote *remote; /* with a reference */
    size_t result_count;
    char id[ASYNC_ID_SIZE];
};

/* Everything here is for the engine's thread. The watch must come from malloc. */
void async__watch_add(struct engine *engine, struct watch *watch);
/* Takes in the watches that other threads have left. */
void async__watches_adopt(struct engine *engine);
/* Tells the futures of the call `id` that they are waiting for this run. */
void async__watches_await_run(struct engine *engine, const char *id, const struct async_run *run);
/* For a call that is not live. Returns whether anything in this process wanted to know. */
bool async__watches_settle(struct engine *engine, const struct call_row *call);
/* Fails the futures of the calls that are not running here. */
void async__watches_leave(struct engine *engine);

/* Looks up one watch now, which may end it. */
void async__watch_look_up(struct engine *engine, struct watch *watch);
/* Looks up the next part of a pass, if that is due. Returns when it will next be, or STORE_NEVER.
 */
int64_t async__watches_sweep(struct engine *engine);

#endif
