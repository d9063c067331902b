/*
 * Keeping the claims of the engine's runs. Turns renew them all once a third of a lease has passed.
 *
 * The engine's thread may be stuck on a lock or on the network just when it cannot renew them. So a
 * second thread, the lease watch, asks each body to stop shortly before its lease runs out. It
 * also says on stderr that the engine's thread is stuck.
 */
#ifndef ASYNCGEN_DURABLE_ENGINE_LEASE_H
#define ASYNCGEN_DURABLE_ENGINE_LEASE_H

#include "engine/engine.h"

struct leases {
    /* When all the leases were last made or renewed, and for how long. */
    int64_t renewed_at, renewed_for;
    bool may_be_stale; /* a run may have been cancelled, or have lost its claim */
    int64_t next_check;

    bool has_watch;
    pthread_t watch;
    /* Guarded by the engine's lock. */
    bool watch_is_wanted;
    int64_t watch_wakes_at;
    pthread_cond_t changed;
};

void async__leases_init(struct leases *leases);

/* The engine may claim only once this has returned true. */
bool async__lease_watch_start(struct engine *engine);
void async__lease_watch_stop(struct engine *engine);

/* Until when a claim holds, if it was made or renewed in a turn that began at `began`. */
int64_t async__lease_end(const struct engine *engine, int64_t began);
/* After runs have been started, or renewed, with leases that end then. */
void async__leases_note_end(struct engine *engine, int64_t end);

/* When a turn must renew them, or STORE_NEVER. */
int64_t async__leases_due(const struct engine *engine);
/* The renewals for a turn, or NULL if none is due. */
struct renewal *async__leases_to_renew(struct engine *engine, int64_t now);
/* After any turn that succeeded, before its runs start. */
void async__leases_renewed(struct engine *engine, struct renewal *renewals, int64_t began);

/* Notes that a running call may have been cancelled, or taken by another worker. */
void async__leases_ask_for_check(struct engine *engine);
/* Looks up the running calls, if that is due. Returns when to ask again, or STORE_NEVER. */
int64_t async__leases_check(struct engine *engine);

#endif
