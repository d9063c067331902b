/* Starting the runtime, reloading its settings, and binding functions to executors. */
#ifndef ASYNCGEN_API_LIFECYCLE_H
#define ASYNCGEN_API_LIFECYCLE_H

#include "api/process.h"
#include "future/future.h"

/* Starts the runtime if need be. Returns 0 with the registry's lock held, or a code without it. */
int async__enter(void);
/* As async__enter, for those who do not need the lock. */
int async__start(void);
async_executor *async__bind(struct async_function *function, struct failure **failure);

void async__start_child(void);

/*
 * Each public way into the runtime calls this, with no lock held, so that the child of a fork sets
 * itself up on first use. async__enter, async__start and async__bind call it themselves.
 */
static inline void note_use(void)
{
    if (UNLIKELY(LOAD_RELAXED(&async__child_is_new)))
        async__start_child();
}

/* The function's executor; or NULL, with `*failure` set. */
static inline async_executor *executor_for(struct async_function *function,
                                           struct failure **failure)
{
    /* Pairs with the store in async__registry_bind. */
    async_executor *executor = __atomic_load_n(&function->bound.executor, __ATOMIC_ACQUIRE);
    return LIKELY(executor) ? executor : async__bind(function, failure);
}

#endif
