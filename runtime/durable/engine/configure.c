#include "engine/configure.h"

#include "engine/claims.h"
#include "engine/health.h"
#include "engine/life.h"
#include "engine/thread.h"
#include "engine/watch.h"

#include <stdlib.h>
#include <string.h>

/* A function with a rate-limit may have this much of its work claimed and waiting. */
#define RATE_AHEAD (2 * MILLISECOND)
/* A future in another process needs a moment to learn its outcome. */
#define LEAST_KEPT SECOND
#define LEAST_PATIENCE (2 * SECOND)

/* A connection that hangs must be replaced in time to renew the leases. */
static int64_t patience_for(const struct tuning *tuning)
{
    return least(tuning->block_timeout, most(tuning->lease / 3, LEAST_PATIENCE));
}

/*
 * After a shutdown the settings are read afresh, and a relative path may mean another file.
 * Otherwise it keeps its meaning, as it must for a daemon that has changed its folder.
 */
static int choose_store(struct engine *engine, const char *address, const struct tuning *tuning,
                        struct async_reason *reason)
{
    bool is_in_use = engine->store && (async__engine_thread_is_running(engine) || engine->writers);
    if (engine->store && strcmp(engine->address, address) == 0 &&
        (is_in_use || !engine->orders.is_winding_down))
        return 0;
    if (is_in_use)
        return async__engine_fail(ASYNC_ESTORE, reason, "it is still waiting for %s",
                                  engine->store->name);
    struct store_options options = {async_executor_name(engine->executor), true,
                                    patience_for(tuning)};
    char *copy = strdup(address);
    struct store *store = copy ? async__store_make(address, options, reason) : NULL;
    if (!store) {
        int code = copy ? ASYNC_ESTORE : async__engine_lack_memory(reason);
        free(copy);
        return code;
    }
    if (engine->store)
        engine->store->kind->free(engine->store);
    free(engine->address);
    engine->store = store;
    engine->address = copy;
    return 0;
}

static bool add_missing_functions(struct engine *engine,
                                  const struct async_store_settings *settings)
{
    for (size_t i = 0; i < settings->function_count; i++) {
        if (async__engine_function(engine, settings->functions[i].function))
            continue;
        struct function *function = malloc(sizeof *function);
        if (!function)
            return false;
        *function = (struct function){.next = engine->functions,
                                      .function = settings->functions[i].function};
        engine->functions = function;
        engine->function_count++;
    }
    return true;
}

/* Two plug-ins may each have a function of one name. The first one serves. */
static bool is_name_served(const struct engine *engine, const char *name)
{
    const struct function *function = engine->functions;
    while (function && !(function->is_served && strcmp(function->function->name, name) == 0))
        function = function->next;
    return function != NULL;
}

static void retune(struct engine *engine, const struct async_stored_function *values)
{
    struct function *function = async__engine_function(engine, values->function);
    int64_t interval = micros_of(values->rate_interval);
    function->is_served =
        values->function->signature->has_body && !is_name_served(engine, values->function->name);
    function->is_unique = values->is_unique;
    function->concurrency_limit = values->concurrency_limit;
    function->rate_room = interval ? (size_t)most(values->rate_burst, RATE_AHEAD / interval) : 0;
    function->cron_due = 0;
    (void)snprintf(function->cron, sizeof function->cron, "%s", values->cron ? values->cron : "");
}

/* Needs the lock. */
static int configure(struct engine *engine, const struct async_store_settings *settings,
                     struct async_reason *reason)
{
    struct tuning tuning = {settings->workers, settings->max_crashes, micros_of(settings->lease),
                            most(micros_of(settings->keep_results), LEAST_KEPT),
                            micros_of(settings->block_timeout)};
    int code = add_missing_functions(engine, settings)
                   ? choose_store(engine, settings->store, &tuning, reason)
                   : async__engine_lack_memory(reason);
    if (code)
        return code;
    engine->store->patience = patience_for(&tuning);
    bool serves_any = false;
    for (struct function *function = engine->functions; function; function = function->next)
        function->is_served = false;
    for (size_t i = 0; i < settings->function_count; i++) {
        retune(engine, &settings->functions[i]);
        serves_any |= settings->functions[i].function->signature->has_body;
    }
    tuning.workers = serves_any ? tuning.workers : 0;
    engine->orders = (struct orders){.tuning = tuning, .is_taking = true};
    async__claims_note_settings(engine);
    engine_wake(engine);
    /* In a process that has just become a daemon, futures from before the fork need the thread. */
    bool needs_thread = !async__engine_thread_is_running(engine) &&
                        (tuning.workers || async__watches_exist(engine));
    return needs_thread ? async__engine_thread_ensure(engine, reason) : 0;
}

int async__engine_configure(struct engine *engine, const struct async_store_settings *settings,
                            struct async_reason *reason)
{
    /*
     * The fork that made a daemon has lost the engine's thread. The watches can be kept if that
     * thread had ended or was waiting for the store, because it was then not changing them.
     */
    if (async__engine_thread_is_lost(engine))
        async__engine_forget(engine, !async__engine_thread_is_running(engine) ||
                                         async__health_is_in_store(engine));
    engine_lock(engine);
    int code = configure(engine, settings, reason);
    engine_unlock(engine);
    return code;
}
