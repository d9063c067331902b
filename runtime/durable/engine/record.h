/* Recording in the store how runs have ended, and then telling their futures. */
#ifndef ASYNCGEN_DURABLE_ENGINE_RECORD_H
#define ASYNCGEN_DURABLE_ENGINE_RECORD_H

#include "engine/run.h"

/* Needs the lock. When a turn should record some, or STORE_NEVER. */
int64_t async__record_due(const struct engine *engine, int64_t now);
/* Moves the ended runs into `ended`, and returns their endings for a turn. */
struct ending *async__record_plan(struct engine *engine, struct run_list *ended);
/* Drops those runs if the turn succeeded, and otherwise keeps them for the next. */
void async__record_finish(struct engine *engine, struct run_list *ended, enum store_status status);
/* Drops the ended runs, unrecorded, and says so. */
void async__record_give_up(struct engine *engine);

#endif
