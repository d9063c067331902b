/* Starting the runtime, and following the process through shutdown, exit and fork. */
#ifndef ASYNCGEN_API_LIFECYCLE_H
#define ASYNCGEN_API_LIFECYCLE_H

#include "future/future.h"

/* Starts the runtime if need be. Returns 0 with the registry's lock held, or a code without it. */
int async__enter(void);
/* As async__enter, for those who do not need the lock. */
int async__start(void);
async_executor *async__bind(struct async_function *function, struct failure **failure);

/* The function's executor; or NULL, with `*failure` set. */
static inline async_executor *executor_for(struct async_function *function,
                                           struct failure **failure)
{
    /* Pairs with the store in async__registry_bind. */
    async_executor *executor = __atomic_load_n(&function->bound.executor, __ATOMIC_ACQUIRE);
    return LIKELY(executor) ? executor : async__bind(function, failure);
}

#endif
