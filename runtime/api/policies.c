#include "api/policies.h"

#include "api/layers.h"
#include "api/registry.h"
#include "policy/governor.h"
#include "policy/rules.h"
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
    return async__rules_apply(function, executor, values);
}

bool async__policies_prepare(struct async_function *function, const async_executor *executor)
{
    struct settings_policy values = values_for(function, executor);
    return put_in_force(function, executor, &values);
}

/* Returns 0, or why its schedule has ended. A schedule ends only by failing. */
static int forget_if_ended(struct rules *rules)
{
    const struct async_error *error =
        rules->scheduled ? async_future_error(rules->scheduled) : NULL;
    int code = error ? error->code : 0;
    if (code) {
        future_drop_reference(rules->scheduled);
        rules->scheduled = NULL;
    }
    return code;
}

/* Returns 0, or why the schedule could not be started. */
static int follow_cron(struct async_function *function, const struct cron *cron)
{
    struct rules *rules = rules_of(function);
    forget_if_ended(rules);
    if (rules->scheduled)
        async__repeat_set_cron(rules->scheduled, cron);
    else if (cron && !(rules->scheduled = async__repeat_by_settings(
                           function, async__registry_bind(function), cron)))
        return ASYNC_ENOMEM;
    return forget_if_ended(rules);
}

static void retune(struct async_function *function)
{
    const async_executor *executor = async__registry_find(function->executor, true);
    if (!executor)
        return;
    struct settings_policy values = values_for(function, executor);
    if (!function_carries(function) && !values.has_cron)
        return;
    int code = put_in_force(function, executor, &values) ? 0 : ASYNC_ENOMEM;
    if (code)
        async__registry_unbind(); /* so that its next call tries again */
    else if (rules_of(function))
        code = follow_cron(function, values.has_cron ? &values.cron : NULL);
    if (code && values.has_cron)
        (void)fprintf(stderr, "asyncgen: cannot start the cron schedule of %s: %s\n",
                      function->name, async_strerror(code));
}

void async__policies_apply(void)
{
    for (const struct async_module *module = async__layers_modules(); module; module = module->next)
        for (struct async_function *const *function = module->functions; function && *function;
             function++)
            retune(*function);
}
