/*
 * Keeping the claims of the engine's runs. Turns renew them all once a third of a lease has passed.
 *
 * The engine's thread may be stuck on a lock or on the network just when it cannot renew them. So a
 * second thread, the lease watch, asks each body to stop shortly before its lease runs out.
 */
#ifndef ASYNCGEN_DURABLE_ENGINE_LEASE_H
#define ASYNCGEN_DURABLE_ENGINE_LEASE_H

#include "engine/engine.h"

/* Until when a claim can be relied on, if it was made or renewed in a turn that began at `began`.
 */
int64_t async__lease_end(const struct engine *engine, int64_t began);

/* All these are for the engine's thread. It may claim only once this has returned true. */
bool async__lease_watch_start(struct engine *engine);
void async__lease_watch_stop(struct engine *engine);

/* The renewals for a turn, or NULL if none is due. */
struct renewal *async__leases_to_renew(struct engine *engine, int64_t now);
void async__leases_renewed(struct engine *engine, struct renewal *renewals, int64_t began);
/* Finds out whether running calls have been cancelled, if that is due. Returns when it will next
 * be. */
int64_t async__leases_check(struct engine *engine);

#endif
