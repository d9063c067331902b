/*
 * A watch follows a stored call for one future. A call that ends here settles its watches at once,
 * and one that may have ended, as after a cancel, has them looked up next. The rest are looked up
 * in passes, whenever the store has news of an end, and at each tick. A pass goes a part at a time
 * and pauses in between, so however many watches there are, they hold up no turn.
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

enum pass {
    PASS_NONE,
    PASS_IDLE,  /* for a tick */
    PASS_URGENT /* for news; it pauses less */
};

struct watches {
    struct watch_list arrivals; /* that other threads have left; guarded by the engine's lock */
    struct id_table table;
    struct watch_list urgent, others; /* each in the order in which to look them up */
    enum pass pass, next_pass;
    size_t left_in_pass;
    int64_t part_ended, part_took;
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
void async__watches_ask_for_pass(struct engine *engine, enum pass pass);
/* Fails the futures of the calls that are not running here. */
void async__watches_leave(struct engine *engine);

/* Looks up one watch now, which may end it. */
void async__watch_look_up(struct engine *engine, struct watch *watch);
/* Looks up the next part, if that is due. Returns when to ask again, or STORE_NEVER. */
int64_t async__watches_sweep(struct engine *engine);

#endif
