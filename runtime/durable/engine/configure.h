/* Taking in the settings. */
#ifndef ASYNCGEN_DURABLE_ENGINE_CONFIGURE_H
#define ASYNCGEN_DURABLE_ENGINE_CONFIGURE_H

#include "engine/engine.h"

/* The provider's `configure`. */
int async__engine_configure(struct engine *engine, const struct async_store_settings *settings,
                            struct async_reason *reason);

#endif
