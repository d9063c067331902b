/*
 * The life of the engine's thread. A worker's runs from the start of the runtime until its
 * shutdown. In a process that only submits, it starts when it is needed, and ends after a minute
 * with nothing to do.
 */
#ifndef ASYNCGEN_DURABLE_ENGINE_THREAD_H
#define ASYNCGEN_DURABLE_ENGINE_THREAD_H

#include "engine/engine.h"

/* Needs the lock. Starts the thread unless it is running. Returns 0, or a code with the reason. */
int async__engine_thread_ensure(struct engine *engine, struct async_reason *reason);
/* The provider's `stop` and `forget`. */
void async__engine_thread_stop(struct engine *engine);
void async__engine_thread_forget(struct engine *engine);
/* Whether the caller is any engine's thread, as it is in the destructor of a result. */
bool async__is_engine_thread(void);

#endif
