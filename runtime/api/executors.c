/* The public calls that find, make and retune one executor. */
#include "api/lifecycle.h"
#include "api/policies.h"
#include "api/registry.h"
#include "api/stores.h"
#include "external/external.h"
#include "future/last_error.h"
#include "os/cpus.h"
#include "os/scheduling.h"
#include "os/uncancellable.h"

#include <errno.h>

struct async_config async_config_of(enum async_executor_type type)
{
    UNCANCELLABLE;
    return async__settings_defaults(type, atomic_load(&async__started) ? async__scheduling_cpus()
                                                                       : async__usable_cpus());
}

async_executor *async_executor_find(const char *name)
{
    if (async__enter())
        return NULL;
    async_executor *executor = name ? async__registry_find(name, true) : NULL;
    pthread_mutex_unlock(&async__registry_lock);
    if (!executor)
        async__explain(ASYNC_EINVAL, "no executor is named \"%s\"", name ? name : "");
    return executor;
}

static int check(const char *name, const struct async_config *config)
{
    struct settings_errors errors;
    if (!name || !config)
        return async__explain(ASYNC_ESETTINGS, "an executor needs a name and a configuration");
    int code = async__settings_check(name, config, &errors);
    return code ? async__explain(code, "%s", errors.text) : 0;
}

/* Needs the lock. */
static async_executor *create(const char *name, const struct async_config *config)
{
    if (check(name, config))
        return NULL;
    if (config->type == ASYNC_TYPE_DURABLE) {
        async__explain(ASYNC_ESETTINGS, "only the settings can declare a durable executor");
        return NULL;
    }
    if (async__registry_find(name, false)) {
        async__explain(ASYNC_EINVAL, "there is already an executor named \"%s\"", name);
        return NULL;
    }
    async_executor *executor = async__registry_add(name, config, false);
    if (!executor)
        async__explain(ASYNC_ENOMEM, "out of memory for executor \"%s\"", name);
    return executor;
}

async_executor *async_executor_create(const char *name, const struct async_config *config)
{
    if (async__enter())
        return NULL;
    async_executor *executor = create(name, config);
    pthread_mutex_unlock(&async__registry_lock);
    return executor;
}

static async_executor *open_external(const char *name, struct implementation implementation)
{
    if (async__enter())
        return NULL;
    struct async_config config = async__settings_defaults(ASYNC_TYPE_EXTERNAL, 1);
    async_executor *existing = name ? async__registry_find(name, false) : NULL;
    bool declared = existing && existing->config.type == ASYNC_TYPE_EXTERNAL;
    async_executor *executor = declared ? existing : create(name, &config);
    int error = executor ? async__external_set(executor, implementation) : 0;
    if (error) {
        async__explain(error, "cannot open executor \"%s\": %s", name,
                       error == EBUSY ? "it is already open or registered" : async_strerror(error));
        if (!declared && async__registry_remove(executor))
            executor_release(executor);
    } else if (declared) {
        async__policies_apply(false); /* closing it before had ended its cron schedules */
    }
    pthread_mutex_unlock(&async__registry_lock);
    return error ? NULL : executor;
}

async_executor *async_executor_register(const char *name,
                                        bool (*execute)(async_task *task, void *context),
                                        void *context)
{
    if (execute)
        return open_external(name, (struct implementation){execute, context});
    async__explain(ASYNC_EINVAL, "an executor needs an execute function");
    return NULL;
}

async_executor *async_loop_open(const char *name)
{
    return open_external(name, (struct implementation){NULL, NULL});
}

int async_executor_configure(async_executor *executor, const struct async_config *config)
{
    /* Started first, or a later start would put the settings back. */
    int code = async__enter();
    if (code)
        return code;
    if (config && config->type != executor->config.type)
        code = async__explain(ASYNC_ESETTINGS, "the type of executor \"%s\" cannot change",
                              executor->name);
    if (!code)
        code = check(executor->name, config);
    if (!code) {
        executor->registration->retuned = true;
        async__executor_configure(executor, config);
        if (executor->is_durable)
            async__stores_apply(false);
    }
    pthread_mutex_unlock(&async__registry_lock);
    return code;
}

void async_set_default_executor(async_executor *executor)
{
    pthread_mutex_lock(&async__registry_lock);
    async__registry_set_default(executor);
    pthread_mutex_unlock(&async__registry_lock);
}

async_executor *async_current_executor(void)
{
    async_executor *executor = async__executor_of_thread();
    if (!executor)
        return NULL;
    bool hidden = executor->registration->hidden;
    executor_release(executor);
    return hidden ? NULL : executor;
}
