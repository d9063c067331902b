/* The policies that are in force for one marked function. */
#ifndef ASYNCGEN_POLICY_RULES_H
#define ASYNCGEN_POLICY_RULES_H

#include "policy/limit.h"

/* A function's `bound.policy`. It is made when it is first needed, and is never freed. */
struct rules {
    const struct async_slot *key, *priority; /* parameters, or NULL */
    _Atomic unsigned parts;                  /* that a new call needs */
    _Atomic int64_t timeout;
    struct limit concurrency, rate;
    _Atomic(struct limit *) shared_rate; /* NULL until its executor has had one */
    struct settings_policy values;       /* see async__rules_values */
    async_future *scheduled; /* by its `cron` setting, or NULL; for the caller of apply */
};

static inline struct rules *rules_of(const struct async_function *function)
{
    return function->bound.policy;
}

/*
 * Puts these values in force, for calls on that executor. Returns false, having changed nothing, if
 * there is no memory. It runs no user code. Only one thread at a time may call it.
 */
bool async__rules_apply(struct async_function *function, const async_executor *executor,
                        const struct settings_policy *values);
struct settings_policy async__rules_values(const struct rules *rules);

#endif
