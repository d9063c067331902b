#include "api/policies.h"

#include "api/layers.h"
#include "api/registry.h"
#include "policy/governor.h"
#include "policy/rules.h"
#include "stored/call.h"
#include "time/repeat.h"

static struct settings_policy values_for(const struct async_function *function,
                                         const async_executor *executor)
{
    return async__settings_policy(async__layers_settings(), function->name,
                                  executor->counted.made_in_code ? NULL : executor->name);
}

static bool put_in_force(struct async_function *function, const async_executor *executor,
                         const struct settings_policy *values)
{
    if (!async__governor)
        async__governor = &async__policy_governor;
    if (!function_carries(function))
        __atomic_store_n(&function->bound.carries, async__arguments_survey(function),
                         __ATOMIC_RELAXED);
    return (!function->signature || async__stored_prepare(function)) &&
           async__rules_apply(function, executor, values);
}

bool async__policies_prepare(struct async_function *function, const async_executor *executor)
{
    struct settings_policy values = values_for(function, executor);
    return put_in_force(function, executor, &values);
}

/* Returns 0, or why its schedule has ended. A schedule ends only by failing. */
static int end_of_schedule(const struct rules *rules)
{
    const struct async_error *error =
        rules->scheduled ? async_future_error(rules->scheduled) : NULL;
    return error ? error->code : 0;
}

static int forget_if_ended(struct rules *rules)
{
    int code = end_of_schedule(rules);
    if (code) {
        future_drop_reference(rules->scheduled);
        rules->scheduled = NULL;
    }
    return code;
}

/* Returns 0, or why the schedule could not be started. */
static int follow_cron(struct async_function *function, const struct cron *cron, bool is_start)
{
    struct rules *rules = rules_of(function);
    /* Otherwise each of a server's forked workers would take up the schedule when it reloaded. */
    if (!is_start && end_of_schedule(rules) == ASYNC_EFORKED)
        return 0;
    forget_if_ended(rules);
    if (rules->scheduled)
        async__repeat_set_cron(rules->scheduled, cron);
    else if (cron && !(rules->scheduled = async__repeat_by_settings(
                           function, async__registry_bind(function), cron)))
        return ASYNC_ENOMEM;
    return forget_if_ended(rules);
}

/* Its schedules start when it is opened again. */
static bool is_closed_loop(const async_executor *executor)
{
    return executor->config.type == ASYNC_TYPE_EXTERNAL &&
           atomic_load(&executor->gate) & GATE_DRAINING;
}

static void retune(struct async_function *function, bool is_start)
{
    async_executor *executor = async__registry_find(function->executor, true);
    if (!executor)
        return;
    struct settings_policy values = values_for(function, executor);
    values.has_cron &= !executor_stores(executor); /* its provider keeps the schedule */
    if (!function_carries(function) && !values.has_cron)
        return;
    int code = put_in_force(function, executor, &values) ? 0 : ASYNC_ENOMEM;
    if (code)
        async__registry_unbind(); /* so that its next call tries again */
    else if (rules_of(function))
        code = follow_cron(function, values.has_cron ? &values.cron : NULL, is_start);
    if (code && values.has_cron && !is_closed_loop(executor))
        (void)fprintf(stderr, "asyncgen: cannot start the cron schedule of %s: %s\n",
                      function->name, async_strerror(code));
}

void async__policies_apply(bool is_start)
{
    for (const struct async_module *module = async__layers_modules(); module; module = module->next)
        for (struct async_function *const *function = module->functions; function && *function;
             function++)
            retune(*function, is_start);
}
