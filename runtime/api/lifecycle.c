#include "api/lifecycle.h"

#include "api/exit.h"
#include "api/layers.h"
#include "api/lost.h"
#include "api/policies.h"
#include "api/process.h"
#include "api/registry.h"
#include "api/stores.h"
#include "future/decorators.h"
#include "future/last_error.h"
#include "os/scheduling.h"
#include "os/thread.h"
#include "record/trace.h"
#include "stored/attachment.h"
#include "time/relay.h"

#include <string.h>
#include <strings.h>

/* Guarded by the registry's lock. */
static bool timing_from_environment;
static struct settings_errors start_errors;

__attribute__((constructor(102))) static void set_up(void)
{
    async__process_set_up();
    async__exit_set_up();
}

static async_executor *add_relay(enum relay relay)
{
    static const struct {
        const char *name;
        unsigned threads;
    } relays[RELAYS] = {[RELAY_TIMEOUTS] = {"async-timeout", 256},
                        [RELAY_STAGES] = {"async-relay", RELAY_USUAL_THREADS}};
    struct async_config config = async__settings_defaults(ASYNC_TYPE_POOL, 1);
    config.core_pool_size = 0;
    config.max_pool_size = relays[relay].threads;
    config.queue_capacity = ASYNC_UNBOUNDED;
    config.eager_growth = true;
    return async__registry_add(relays[relay].name, &config, true);
}

/* Once for the life of the process. */
static int prepare_process(void)
{
    bool ready = async__exit_prepare();
    for (enum relay relay = 0; relay < RELAYS && ready; relay++)
        ready = async__relays[relay] || (async__relays[relay] = add_relay(relay));
    return ready ? 0 : async__explain(ASYNC_ENOMEM, "out of memory while starting the runtime");
}

static void apply_switches(const struct switches *switches)
{
    async__registry_set_gates(switches->force_sync ? GATE_SYNC : 0,
                              switches->force_sync ? 0 : GATE_SYNC);
    if (switches->timing || timing_from_environment)
        async_set_timing(switches->timing);
    timing_from_environment = switches->timing;
    async__instrumentation_enable(INSTRUMENT_TRACE,
                                  async__trace_begin(switches->trace, switches->trace_limit));
    async__instrumentation_enable(INSTRUMENT_ORIGINS, switches->origins && async__origins_open());
}

/* Each reload and each late module brings the same warnings again, so only new ones are shown. */
static void show_new_warnings(const char *lines, const char *shown)
{
    while (lines && *lines) {
        size_t length = strcspn(lines, "\n");
        if (!shown || !memmem(shown, strlen(shown), lines, length))
            (void)fprintf(stderr, "%.*s\n", (int)length, lines);
        lines += length + (lines[length] != '\0');
    }
}

/* Needs the lock. */
static int read_and_apply(enum occasion occasion, const char *path, unsigned how)
{
    UNCANCELLABLE;
    struct reading reading;
    int code = async__layers_read(&reading, path, how);
    if (code)
        return async__explain(code, "%s", reading.errors.text);
    if (occasion == ON_START)
        apply_switches(&reading.switches);
    code = async__registry_apply(&reading.settings, occasion);
    if (!code) {
        show_new_warnings(reading.settings.warnings, async__layers_settings()->warnings);
        async__layers_enact(&reading);
        async__policies_apply(occasion == ON_START);
    }
    async__layers_finish(&reading, !code && occasion != ON_MODULE);
    if (!code && strcmp(start_errors.text, reading.errors.text) != 0) {
        start_errors = reading.errors;
        if (reading.has_errors)
            (void)fprintf(stderr,
                          "%s\nasyncgen: each layer of settings that has an error is ignored\n",
                          reading.errors.text);
    }
    if (!code)
        async__stores_apply(occasion == ON_START);
    return code;
}

/* Needs the lock. */
static int start(const char *path, unsigned how)
{
    if (atomic_load(&async__started))
        return 0;
    async__thread_remember_signals();
    async__scheduling_remember();
    start_errors.text[0] = '\0';
    int code = prepare_process();
    if (!code)
        code = read_and_apply(ON_START, path, how);
    if (!code)
        async__process_start();
    atomic_store(&async__started, code == 0);
    return code;
}

void async__start_child(void)
{
    if (!atomic_exchange(&async__child_is_new, false))
        return;
    pthread_mutex_lock(&async__registry_lock);
    if (atomic_load(&async__started)) {
        async__scheduling_remember();
        async__process_start();
    }
    pthread_mutex_unlock(&async__registry_lock);
    async__lost_check();
}

int async__enter(void)
{
    note_use();
    pthread_mutex_lock(&async__registry_lock);
    int code = start(NULL, 0);
    if (code)
        pthread_mutex_unlock(&async__registry_lock);
    return code;
}

int async__start(void)
{
    note_use();
    if (atomic_load(&async__started))
        return 0;
    int code = async__enter();
    if (!code)
        pthread_mutex_unlock(&async__registry_lock);
    return code;
}

static int check_store(async_executor *executor)
{
    UNCANCELLABLE;
    pthread_mutex_lock(&async__registry_lock);
    int code = async__store_prepare(executor);
    const struct attachment *attachment = atomic_load(&executor->attachment);
    pthread_mutex_unlock(&async__registry_lock);
    if (code)
        return code;
    struct async_reason reason;
    code = attachment->provider->check(attachment->state, &reason);
    return code ? async__explain(code, "executor \"%s\" cannot use its store: %s", executor->name,
                                 reason.text)
                : 0;
}

int async_init(void)
{
    note_use();
    pthread_mutex_lock(&async__registry_lock);
    int code = start(NULL, LAYERS_STRICT);
    if (!code && start_errors.text[0])
        code = async__explain(ASYNC_ESETTINGS, "%s", start_errors.text);
    pthread_mutex_unlock(&async__registry_lock);
    FOR_EACH_EXECUTOR (executor, false)
        if (!code && executor_stores(executor))
            code = check_store(executor);
    return code;
}

int async_reload(const char *path)
{
    note_use();
    pthread_mutex_lock(&async__registry_lock);
    int code = atomic_load(&async__started) ? read_and_apply(ON_RELOAD, path, LAYERS_STRICT)
                                            : start(path, LAYERS_STRICT);
    pthread_mutex_unlock(&async__registry_lock);
    return code;
}

/* Needs the lock. */
static int add_module(struct async_module *module)
{
    /* If memory runs out, the next function to be bound tries again. */
    static bool unapplied;
    unapplied =
        ((module && async__layers_add(module)) || unapplied) && atomic_load(&async__started);
    int code = unapplied ? read_and_apply(ON_MODULE, NULL, LAYERS_SAME_FILE) : 0;
    unapplied = code != 0;
    return code;
}

void async_stub_register(struct async_module *module)
{
    /* Not under the lock: a constructor that comes here already holds the loader's. */
    async__pin_object(module);
    pthread_mutex_lock(&async__registry_lock);
    if (module->abi == ASYNC_STUB_ABI)
        add_module(module);
    pthread_mutex_unlock(&async__registry_lock);
}

/* Needs the lock. */
static int prepare_marked(struct async_function *function, async_executor *executor)
{
    if (!async__policies_prepare(function, executor))
        return async__explain(ASYNC_ENOMEM, "out of memory for its policies");
    if (!executor_stores(executor))
        return 0;
    if (!function->signature || strcasecmp(function->executor, executor->name) != 0)
        return async__explain(
            ASYNC_ESETTINGS,
            "executor \"%s\" is durable, and the function was not generated for it",
            executor->name);
    return async__store_prepare(executor);
}

async_executor *async__bind(struct async_function *function, struct failure **failure)
{
    async_executor *executor = NULL;
    const char *name = function->name;
    if (function->module && function->module->abi != ASYNC_STUB_ABI) {
        *failure = async__failure(ASYNC_EINVAL, name,
                                  "%s was generated for another version of the runtime", name);
        return NULL;
    }
    note_use();
    pthread_mutex_lock(&async__registry_lock);
    /* Another constructor may call before the module's own has run. */
    int code = add_module(function->module);
    if (!code)
        code = start(NULL, 0);
    async_executor *named = code ? NULL : async__registry_find(function->executor, true);
    if (!code && !named)
        code = async__explain(ASYNC_ESETTINGS, "no executor is named \"%s\"", function->executor);
    else if (!code && function->module)
        code = prepare_marked(function, named);
    if (!code)
        executor = async__registry_bind(function);
    pthread_mutex_unlock(&async__registry_lock);
    if (code)
        *failure = async__failure(code, name, "cannot call %s: %s", name, async_last_error());
    return executor;
}
