/* Reports the calls that a turn has ended because their leases had run out. */
#ifndef ASYNCGEN_DURABLE_ENGINE_REAPED_H
#define ASYNCGEN_DURABLE_ENGINE_REAPED_H

#include "engine/engine.h"

/* The calls that one turn has reaped. Start the list as NULL. `function` may be NULL. */
struct reaped;
void async__reaped_add(struct reaped **list, const struct async_function *function,
                       const struct call_row *call);
/* Frees the list. If the turn succeeded, it first tells the futures or the program. */
void async__reaped_finish(struct engine *engine, struct reaped *list, bool succeeded);

#endif
