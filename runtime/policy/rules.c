#include "policy/rules.h"

#include "os/fork.h"

#include <stdlib.h>

struct shared_rate {
    struct limit limit;
    const async_executor *executor; /* one from the settings, which is never freed */
    struct shared_rate *next;
};

static pthread_mutex_t values_lock = PTHREAD_MUTEX_INITIALIZER;
static struct shared_rate *shared_rates;

static const struct async_slot *slot_with_role(const struct async_function *function, bool priority)
{
    for (size_t i = 0; i < function->parameter_count; i++) {
        const struct async_slot *slot = &function->parameters[i];
        if (slot->role != ASYNC_ROLE_NONE && (slot->role == ASYNC_ROLE_PRIORITY) == priority)
            return slot;
    }
    return NULL;
}

static unsigned parts_for(const struct async_function *function,
                          const struct settings_policy *values)
{
    const bool needed[] = {[PART_KEY] = slot_with_role(function, false) != NULL,
                           [PART_LIMIT] = values->concurrency_limit != 0,
                           [PART_RATE] = values->rate.interval != 0,
                           [PART_SHARED_RATE] = values->shared_rate.interval != 0,
                           [PART_PRIORITY] = slot_with_role(function, true) != NULL,
                           [PART_TIMEOUT] = values->timeout != NEVER,
                           [PART_IDENTITY] = function->signature != NULL,
                           [PART_RETRIES] = values->max_retries && !async__owns_argument(function)};
    unsigned parts = 0;
    for (unsigned part = 0; part < sizeof needed / sizeof *needed; part++)
        parts |= (unsigned)needed[part] << part;
    return parts;
}

static struct limit *shared_rate_of(const async_executor *executor, bool make)
{
    struct shared_rate *shared = shared_rates;
    while (shared && shared->executor != executor)
        shared = shared->next;
    if (!shared && make && (shared = calloc(1, sizeof *shared))) {
        async__limit_set_up(&shared->limit, PART_SHARED_RATE);
        shared->executor = executor;
        shared->next = shared_rates;
        shared_rates = shared;
    }
    return shared ? &shared->limit : NULL;
}

static struct rules *make_rules(struct async_function *function)
{
    struct rules *rules = calloc(1, sizeof *rules);
    if (!rules)
        return NULL;
    rules->key = slot_with_role(function, false);
    rules->priority = slot_with_role(function, true);
    async__limit_set_up(&rules->concurrency, PART_LIMIT);
    async__limit_set_up(&rules->rate, PART_RATE);
    function->bound.policy = rules;
    return rules;
}

static struct rate in_force(struct rate rate)
{
    return rate.interval ? rate : (struct rate){0};
}

bool async__rules_apply(struct async_function *function, const async_executor *executor,
                        const struct settings_policy *values)
{
    unsigned parts = parts_for(function, values);
    struct rules *rules = rules_of(function);
    if (!rules && !parts && !values->has_cron)
        return true;
    struct limit *shared_rate = shared_rate_of(executor, values->shared_rate.interval != 0);
    if ((values->shared_rate.interval && !shared_rate) ||
        (!rules && !(rules = make_rules(function))))
        return false;
    pthread_mutex_lock(&values_lock);
    rules->values = *values;
    pthread_mutex_unlock(&values_lock);
    async__limit_retune(&rules->concurrency, (struct rate){.burst = values->concurrency_limit});
    async__limit_retune(&rules->rate, in_force(values->rate));
    if (shared_rate) {
        async__limit_retune(shared_rate, in_force(values->shared_rate));
        atomic_store(&rules->shared_rate, shared_rate);
    }
    bool is_revised = atomic_exchange(&rules->timeout, values->timeout) != values->timeout;
    is_revised |= atomic_exchange(&rules->parts, parts) != parts;
    unsigned carries = function_carries(function) & ~(unsigned)CARRIES_POLICY;
    /* Pairs with the load in function_carries. */
    __atomic_store_n(&function->bound.carries, carries | (parts ? CARRIES_POLICY : 0),
                     __ATOMIC_RELEASE);
    if (is_revised)
        atomic_fetch_add(&async__policy_revision, 1);
    return true;
}

struct settings_policy async__rules_values(const struct rules *rules)
{
    pthread_mutex_lock(&values_lock);
    struct settings_policy values = rules->values;
    pthread_mutex_unlock(&values_lock);
    return values;
}

static void forget_lock(void)
{
    pthread_mutex_init(&values_lock, NULL);
}

__attribute__((constructor(101))) static void set_up(void)
{
    async__forget_in_child(forget_lock);
}
