/*
 * The life of the engine's thread. In a worker, it lasts from the start of the runtime until its
 * shutdown. In a process that only submits, it starts when it is needed, and ends after a minute
 * with nothing to do.
 *
 * A stop first asks the bodies to return. A second later it gives their calls back all the same.
 * If the store is still failing `block-timeout` after that, the thread gives up on it.
 */
#ifndef ASYNCGEN_DURABLE_ENGINE_THREAD_H
#define ASYNCGEN_DURABLE_ENGINE_THREAD_H

#include "engine/engine.h"

#include <sys/types.h>

struct thread {
    /* Guarded by the engine's lock. */
    enum {
        THREAD_ABSENT,
        THREAD_RUNNING,
        THREAD_ENDED /* but not yet joined */
    } state;
    pthread_t id;
    _Atomic pid_t process; /* in which it was started; 0 while it is absent */
    pthread_cond_t stopped;

    int64_t next_tick, idle_since;
};

/* All these are for other threads. */
void async__engine_thread_init(struct thread *thread);
/* Needs the lock. */
bool async__engine_thread_is_running(const struct engine *engine);
/* Needs the lock. Starts the thread unless it is running. Returns 0, or a code with the reason. */
int async__engine_thread_ensure(struct engine *engine, struct async_reason *reason);
/* The provider's `stop`. */
void async__engine_thread_stop(struct engine *engine);
/*
 * Whether the thread belongs to the parent process. That happens if a stop gave up waiting for it,
 * and the process then forked to become a daemon.
 */
bool async__engine_thread_is_lost(const struct engine *engine);

/* Whether the caller is any engine's thread, as it is in the destructor of a result. */
bool async__is_engine_thread(void);
/* In the child of a fork. */
void async__engine_threads_forget(void);

#endif
