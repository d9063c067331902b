/* The cron schedules of a worker's functions. The store decides which worker makes each call. */
#ifndef ASYNCGEN_DURABLE_ENGINE_CRON_H
#define ASYNCGEN_DURABLE_ENGINE_CRON_H

#include "engine/engine.h"

/* Needs the lock. The earliest date at which a turn should include a schedule, or STORE_NEVER. */
int64_t async__cron_first_due(const struct engine *engine);
/* The schedules that are due by `date`. With no memory, some wait for a later turn. */
struct schedule *async__cron_plan(struct engine *engine, int64_t date);
/* Frees them. */
void async__cron_finish(struct engine *engine, struct schedule *schedules, bool succeeded);
/* After the store's clock has been stepped. */
void async__cron_start_afresh(struct engine *engine);

#endif
