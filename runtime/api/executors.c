/* The public calls that find, make, retune and end one executor. */
#include "api/lifecycle.h"
#include "api/registry.h"
#include "external/external.h"
#include "future/last_error.h"
#include "os/cpus.h"
#include "time/schedule.h"
#include "wait/loop_thread.h"

#include <errno.h>

struct async_config async_config_of(enum async_executor_type type)
{
    return async__settings_defaults(type, async__usable_cpus());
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
    if (async__registry_find(name, false)) {
        async__explain(ASYNC_EINVAL, "there is already an executor named \"%s\"", name);
        return NULL;
    }
    async_executor *executor = async__registry_add(name, config, true);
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

static async_executor *host_external(const char *name, struct host host)
{
    if (async__enter())
        return NULL;
    struct async_config config = async__settings_defaults(ASYNC_TYPE_EXTERNAL, 1);
    async_executor *existing = name ? async__registry_find(name, false) : NULL;
    bool declared = existing && existing->config.type == ASYNC_TYPE_EXTERNAL;
    async_executor *executor = declared ? existing : create(name, &config);
    int error = executor ? async__external_host(executor, host) : 0;
    if (error) {
        async__explain(error, "cannot open executor \"%s\": %s", name,
                       error == EBUSY ? "it is already open or registered" : async_strerror(error));
        if (!declared && async__registry_remove(executor))
            executor_release(executor);
    }
    pthread_mutex_unlock(&async__registry_lock);
    return error ? NULL : executor;
}

async_executor *async_executor_register(const char *name,
                                        bool (*execute)(async_task *task, void *context),
                                        void *context)
{
    if (execute)
        return host_external(name, (struct host){execute, context});
    async__explain(ASYNC_EINVAL, "an executor needs an execute function");
    return NULL;
}

async_executor *async_loop_open(const char *name)
{
    return host_external(name, (struct host){NULL, NULL});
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
        executor->retuned = true;
        async__executor_configure(executor, config);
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

void async_executor_shutdown(async_executor *executor)
{
    async__wind_down(executor);
}

size_t async_executor_stop(async_executor *executor)
{
    return async__halt(executor, GATE_DRAINING | GATE_STOPPED, ASYNC_ECANCELLED);
}

/* From when the calling thread may count as one of the executor's own: 0 if it does now. */
static int64_t own_thread_from(const async_executor *executor)
{
    int64_t from = NEVER;
    async_executor *loops[MAX_HOMES];
    size_t count =
        async_loop_fd(executor) >= 0 ? async__loops_of_thread(loops, MAX_HOMES, &from) : 0;
    for (size_t i = 0; i < count; i++) {
        from = loops[i] == executor ? 0 : from;
        executor_release(loops[i]);
    }
    return async__executor_is_current(executor) ? 0 : from;
}

static int await(async_executor *executor, bool (*done)(async_executor *executor),
                 async_duration limit)
{
    int64_t deadline = clock_after(limit.ns);

    for (;;) {
        int64_t own_from = own_thread_from(executor);
        pthread_mutex_lock(&executor->lock);
        bool reached = async__executor_await(executor, done, clock_earlier(deadline, own_from));
        pthread_mutex_unlock(&executor->lock);
        if (reached)
            return 0;
        if (own_from == 0)
            return async__explain(ASYNC_EDEADLOCK, "a thread of executor \"%s\" cannot wait for it",
                                  executor->name);
        if (deadline <= own_from)
            return async__explain(ASYNC_ETIMEOUT, "executor \"%s\" is still busy", executor->name);
    }
}

int async_executor_await_idle(async_executor *executor, async_duration limit)
{
    return await(executor, async__executor_is_idle, limit);
}

int async_executor_await_termination(async_executor *executor, async_duration limit)
{
    int code = await(executor, async__executor_has_ended, limit);
    if (!code && executor->kind->reap)
        executor->kind->reap(executor);
    return code;
}

int async_executor_destroy(async_executor *executor)
{
    if (!executor)
        return 0;
    pthread_mutex_lock(&async__registry_lock);
    bool is_default = async__registry_find("default", true) == executor;
    pthread_mutex_unlock(&async__registry_lock);
    if (is_default || !executor->made_in_code)
        return async__explain(ASYNC_EINVAL, "executor \"%s\" %s", executor->name,
                              executor->made_in_code ? "is the default"
                                                     : "belongs to the settings");
    if (async__executor_is_current(executor))
        return async__explain(ASYNC_EDEADLOCK, "a thread of executor \"%s\" cannot destroy it",
                              executor->name);

    async_loop_close(executor);
    async_executor_shutdown(executor);
    async_executor_await_termination(executor, ASYNC_FOREVER);
    pthread_mutex_lock(&async__registry_lock);
    bool unlisted = async__registry_remove(executor);
    pthread_mutex_unlock(&async__registry_lock);
    if (unlisted)
        executor_release(executor);
    return 0;
}
