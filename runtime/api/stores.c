#include "api/stores.h"

#include "api/layers.h"
#include "api/policies.h"
#include "api/registry.h"
#include "future/last_error.h"
#include "stored/attachment.h"

#include <strings.h>

static bool only_submits;

/* What the provider is told of one function. */
struct description {
    struct async_stored_function function;
    char cron[POLICY_MAX_TEXT + 1];
};

static void describe(struct description *description, struct async_function *function,
                     const async_executor *executor)
{
    struct settings_policy values =
        async__settings_policy(async__layers_settings(), function->name, executor->name);
    struct rate rate =
        values.rate.interval > values.shared_rate.interval ? values.rate : values.shared_rate;
    description->function =
        (struct async_stored_function){.function = function,
                                       .is_unique = values.is_unique,
                                       .concurrency_limit = values.concurrency_limit,
                                       .rate_interval = {rate.interval},
                                       .rate_burst = rate.burst};
    (void)snprintf(description->cron, sizeof description->cron, "%s",
                   values.has_cron ? values.cron_text : "");
}

/* Returns false if there is no memory. */
static bool describe_all(const async_executor *executor, struct array *descriptions,
                         struct array *functions)
{
    for (const struct async_module *module = async__layers_modules(); module;
         module = module->next) {
        for (struct async_function *const *each = module->functions; each && *each; each++) {
            if (!(*each)->signature || strcasecmp((*each)->executor, executor->name) != 0)
                continue;
            struct description *description = async__array_add(descriptions, sizeof *description);
            if (!description || !async__policies_prepare(*each, executor))
                return false;
            describe(description, *each, executor);
        }
    }
    for (size_t i = 0; i < descriptions->count; i++) {
        const struct description *description = (struct description *)descriptions->items + i;
        struct async_stored_function *function = async__array_add(functions, sizeof *function);
        if (!function)
            return false;
        *function = description->function;
        function->cron = description->cron[0] ? description->cron : NULL;
    }
    return true;
}

static const struct async_provider *linked_provider(void)
{
    const struct async_module *module = async__layers_modules();
    while (module && !module->provider)
        module = module->next;
    return module ? module->provider : NULL;
}

static const struct settings_store *store_of(const async_executor *executor)
{
    const struct settings *settings = async__layers_settings();
    for (size_t i = 0; i < settings->count; i++)
        if (settings->executors[i].store.address &&
            strcasecmp(settings->executors[i].name, executor->name) == 0)
            return &settings->executors[i].store;
    return NULL;
}

static int attach(async_executor *executor, const struct settings_store *store,
                  struct async_reason *reason)
{
    struct array descriptions = {0}, functions = {0};
    int code = ASYNC_ENOMEM;
    if (describe_all(executor, &descriptions, &functions)) {
        struct async_config config = async_executor_config(executor);
        struct async_store_settings settings = {.store = store->address,
                                                .workers = only_submits ? 0 : config.core_pool_size,
                                                .max_crashes = store->max_crashes,
                                                .lease = {store->lease},
                                                .keep_results = {store->keep_results},
                                                .block_timeout = config.block_timeout,
                                                .functions = functions.items,
                                                .function_count = functions.count};
        code = async__attach(executor, &settings, linked_provider(), reason);
    }
    array_free(&descriptions);
    array_free(&functions);
    return code;
}

static int configure(async_executor *executor)
{
    const struct settings_store *store = store_of(executor);
    struct async_reason reason = {"out of memory"};
    int code = ASYNC_ESETTINGS;
    if (!store)
        (void)snprintf(reason.text, sizeof reason.text, "the settings no longer declare it");
    else if (!atomic_load(&executor->attachment) && !async__layers_are_whole())
        (void)snprintf(reason.text, sizeof reason.text,
                       "a layer of settings that has an error may name another store");
    else
        code = attach(executor, store, &reason);
    return code ? async__explain(code, "executor \"%s\" cannot use its store: %s", executor->name,
                                 reason.text)
                : 0;
}

int async__store_prepare(async_executor *executor)
{
    return atomic_load(&executor->attachment) ? 0 : configure(executor);
}

void async__stores_apply(bool is_start)
{
    const struct settings *settings = async__layers_settings();
    only_submits &= !is_start;
    for (size_t i = 0; i < settings->count; i++) {
        async_executor *executor = settings->executors[i].store.address
                                       ? async__registry_find(settings->executors[i].name, false)
                                       : NULL;
        if (executor && is_start)
            atomic_store(&executor->attachment, NULL);
        /* A shutdown has told the provider to wind down, and new settings would undo that. */
        if (executor && executor->is_durable && !atomic_load(&executor->gate) &&
            configure(executor))
            (void)fprintf(stderr, "asyncgen: %s\n", async_last_error());
    }
}

void async__stores_start_child(void)
{
    only_submits = true;
}

void async__stores_serve(void)
{
    only_submits = false;
    async__stores_apply(false);
}
