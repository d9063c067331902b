/* Taking runs back from the runtime. */
#ifndef ASYNCGEN_DURABLE_ENGINE_WITHDRAW_H
#define ASYNCGEN_DURABLE_ENGINE_WITHDRAW_H

#include "engine/run.h"

/* Calls async__run_recall or async__run_abandon for each run that has not ended. */
void async__runs_for_each(struct engine *engine, void (*action)(struct run *run));
/* Gives back the runs that should wait no longer. Returns when to ask again, or STORE_NEVER. */
int64_t async__runs_withdraw_late(struct engine *engine);

#endif
