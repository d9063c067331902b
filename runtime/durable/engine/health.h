/*
 * What the engine does about the store's failures: it backs off, and says so once.
 *
 * Reading and writing back off separately, since a store that is locked, full or read-only can
 * still be read.
 */
#ifndef ASYNCGEN_DURABLE_ENGINE_HEALTH_H
#define ASYNCGEN_DURABLE_ENGINE_HEALTH_H

#include "engine/engine.h"

enum access {
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESSES
};

/* The outages and `asked_at` change under the engine's lock. */
struct health {
    struct outage {
        int64_t began; /* or 0 if there is none */
        int64_t last_try, back_off;
        struct async_reason cause; /* or "" */
        bool is_reported;          /* it is read under the lock too */
    } outages[ACCESSES];
    int64_t asked_at; /* when the thread went into the store's `begin`, or 0 */
    atomic_bool is_looking_up;
    bool has_recovered;
};

/*
 * After each use of the store. With `is_requested`, a thread of the program is told of a failure,
 * so stderr need not be.
 */
void async__health_note(struct engine *engine, enum access access, bool is_requested,
                        enum store_status status, const struct async_reason *reason);
void async__health_start_afresh(struct engine *engine);
/* When the store may next be tried. That is sooner if a thread is waiting for it. */
int64_t async__health_next_try(const struct engine *engine, enum access access, bool is_awaited);
/* Whether the last try failed. */
bool async__health_is_failing(const struct engine *engine, enum access access);
/* Whether an outage has ended since this was last asked. News may have been lost in it. */
bool async__health_has_recovered(struct engine *engine);
/* For any thread that has the lock: why the store is not serving it. */
const char *async__health_cause(const struct engine *engine, enum access access);

/*
 * For the lease watch. It needs the lock, and may release it for a moment. If the engine's thread
 * has waited `block-timeout` for the right to write, this says so on stderr. Returns when to ask
 * again.
 */
int64_t async__health_watch(struct engine *engine);

/* In the child of a fork: whether the thread was in one of the next two functions. */
bool async__health_is_in_store(const struct engine *engine);
/* The store's `begin`. The caller notes how the turn ends. */
enum store_status async__health_begin(struct engine *engine, struct async_reason *reason);
/*
 * Calls the store's `look_up`, without the arguments, and notes how it went. It is for look-ups
 * that no thread of the program is waiting for. Returns whether it succeeded.
 */
bool async__health_look_up(struct engine *engine, const char *const *ids, size_t count,
                           void (*found)(void *context, size_t index, const struct call_row *call),
                           void *context);

#endif
