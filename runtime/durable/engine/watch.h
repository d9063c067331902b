/*
 * A watch follows a stored call on behalf of one future. When a call ends in this process, its
 * watches are settled at once. When it may have ended elsewhere, as after a cancel, they are marked
 * as urgent, and sweep.h soon looks the call up.
 */
#ifndef ASYNCGEN_DURABLE_ENGINE_WATCH_H
#define ASYNCGEN_DURABLE_ENGINE_WATCH_H

#include "engine/engine.h"
#include "engine/id_table.h"

struct watch {
    struct id_entry entry;
    TAILQ_ENTRY(watch) in_queue;
    async_remote *remote; /* with a reference */
    size_t result_count;
    char id[ASYNC_ID_SIZE];
    bool is_urgent; /* which of the two queues it is in */
};

TAILQ_HEAD(watch_list, watch);

struct watches {
    struct watch_list arrivals; /* that other threads have left; guarded by the engine's lock */
    struct id_table table;
    struct watch_list urgent, others; /* each in the order in which to look them up */
};

void async__watches_init(struct watches *watches);

/* The watch must come from malloc. */
void async__watch_add(struct engine *engine, struct watch *watch);
/* The same for any other thread, which needs the lock. The engine's thread must be running. */
void async__watch_hand_over(struct engine *engine, struct watch *watch);
/* Takes in the watches that have been handed over. */
void async__watches_adopt(struct engine *engine);
/* Also for a thread that has the lock while the engine has no thread. */
bool async__watches_exist(const struct engine *engine);
/* Needs the lock. */
bool async__watches_have_arrived(const struct engine *engine);

/* Tells the futures of the call `id` that they are waiting for this run. */
void async__watches_await_run(struct engine *engine, const char *id, const struct async_run *run);
/* For a call that is not live. Returns whether anything in this process wanted to know. */
bool async__watches_settle(struct engine *engine, const struct call_row *call);
/* Has the call looked up soon, since it may have ended. Returns the same. */
bool async__watches_recheck(struct engine *engine, const char *id);
/* Ends a watch whose call is not live. */
void async__watch_settle(struct engine *engine, struct watch *watch, const struct call_row *call);
/*
 * Ends a watch that nobody wants, or moves it to the end of `others`. Returns whether it needs to
 * be looked up. It does not if its call is running here, since the engine learns how that ends.
 */
bool async__watch_visit(struct engine *engine, struct watch *watch);
/* Fails the futures of the calls that are not running here. */
void async__watches_leave(struct engine *engine);

#endif
