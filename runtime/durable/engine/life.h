/* Making an engine, and starting it afresh in the child of a fork. It is never freed. */
#ifndef ASYNCGEN_DURABLE_ENGINE_LIFE_H
#define ASYNCGEN_DURABLE_ENGINE_LIFE_H

#include "engine/engine.h"

/* NULL if there is no memory. */
struct engine *async__engine_new(async_executor *executor);
/* Drops the parent's threads, runs and requests. It keeps the store and the settings. */
void async__engine_forget(struct engine *engine, bool keeps_watches);
/* Drops what the parent's engines had in common. The child must still have only one thread. */
void async__engines_forget_process(void);

#endif
