/*
 * Decides when a worker reaps, which is to take back the calls whose leases have run out.
 *
 * A lease may also run out because the store was away or locked, or because its clock was stepped.
 * After any sign of that, the other workers get half a lease in which to renew theirs.
 */
#ifndef ASYNCGEN_DURABLE_ENGINE_REAP_H
#define ASYNCGEN_DURABLE_ENGINE_REAP_H

#include "engine/engine.h"

struct reaper {
    int64_t next;
    int64_t held_off_at; /* the last such sign, or 0 */
};

void async__reap_start_afresh(struct engine *engine);
/* When a turn should reap. */
int64_t async__reap_due(const struct engine *engine);
/* For a turn that began at `now`, after the engine had waited for it since `waiting_since`. */
void async__reap_plan(struct engine *engine, struct work *work, int64_t waiting_since, int64_t now);
/* After a turn that began then, and succeeded. `work` is NULL if it had none. */
void async__reap_finish(struct engine *engine, const struct work *work, int64_t began,
                        bool clock_was_stepped);

#endif
