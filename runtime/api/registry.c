#include "api/registry.h"

#include "external/external.h"
#include "future/last_error.h"
#include "pool/pool.h"

#include <stdlib.h>
#include <strings.h>

pthread_mutex_t async__registry_lock = PTHREAD_MUTEX_INITIALIZER;

static async_executor *executors; /* in order of `serial`; the list has a reference to each */
static async_executor
    *volatile never_freed; /* closed, but a stale binding may still lead to them */
static uint64_t serials;
static async_executor *chosen_default;
static struct async_function *bound_functions;
static unsigned common_gate;
static bool orphaned;

async_executor *async__registry_find(const char *name, bool follow_default)
{
    if (follow_default && chosen_default && strcasecmp(name, "default") == 0)
        return chosen_default;
    async_executor *executor = executors;
    while (executor &&
           (executor->hidden || executor->retired || strcasecmp(executor->name, name) != 0))
        executor = executor->next;
    return executor;
}

static async_executor *make(const char *name, const struct async_config *config)
{
    if (config->type == ASYNC_TYPE_SYNC)
        return async__sync_new(name, config);
    return config->type == ASYNC_TYPE_EXTERNAL ? async__external_new(name, config)
                                               : async__pool_new(name, config);
}

static void list(async_executor *executor)
{
    async_executor **end = &executors;
    while (*end)
        end = &(*end)->next;
    *end = executor;
    executor->serial = ++serials;
    executor->listed = true;
    executor->orphaned = orphaned;
    async__executor_set_gate(executor, common_gate, 0);
}

async_executor *async__registry_add(const char *name, const struct async_config *config,
                                    bool made_in_code)
{
    async_executor *executor = make(name, config);
    if (executor) {
        executor->made_in_code = made_in_code;
        list(executor);
        async__executor_configure(executor, config);
    }
    return executor;
}

bool async__registry_remove(async_executor *executor)
{
    async_executor **place = &executors;
    while (*place != executor)
        place = &(*place)->next;
    *place = executor->next;
    executor->listed = false;
    if (executor->bound) {
        async__registry_unbind();
        executor->next = never_freed;
        never_freed = executor;
    }
    return !executor->bound;
}

/* One that the settings declared at some time, with this name and type. */
static async_executor *declared_as(const struct settings_executor *declaration)
{
    async_executor *executor = executors;
    while (executor && (executor->hidden || executor->made_in_code ||
                        executor->config.type != declaration->config.type ||
                        strcasecmp(executor->name, declaration->name) != 0))
        executor = executor->next;
    return executor;
}

/* Lists, as retired, whatever is missing, so that nothing after it can fail. */
static int provide(const struct settings_executor *declaration, enum occasion occasion)
{
    const async_executor *current = async__registry_find(declaration->name, false);
    if (current && occasion == ON_RELOAD && current->made_in_code)
        return async__explain(ASYNC_ESETTINGS,
                              "the program has already made an executor named \"%s\"",
                              current->name);
    if (current && occasion == ON_RELOAD && current->config.type != declaration->config.type)
        return async__explain(
            ASYNC_ESETTINGS,
            "the type of executor \"%s\" cannot change from %s to %s while the runtime is running",
            current->name, async__settings_type_name(current->config.type),
            async__settings_type_name(declaration->config.type));
    if (declared_as(declaration))
        return 0;
    async_executor *executor = make(declaration->name, &declaration->config);
    if (!executor)
        return async__explain(ASYNC_ENOMEM, "out of memory for executor \"%s\"", declaration->name);
    executor->retired = true;
    list(executor);
    return 0;
}

static void enact(const struct settings_executor *declaration, enum occasion occasion)
{
    async_executor *executor = declared_as(declaration);
    const async_executor *current = async__registry_find(declaration->name, false);
    if (current && current != executor) {
        (void)fprintf(stderr,
                      "asyncgen: the settings for executor \"%s\" are ignored: another of that "
                      "name is in use\n",
                      current->name);
        return;
    }
    if (current && occasion == ON_MODULE && executor->retuned)
        return;
    struct async_config config = declaration->config;
    if (current) {
        config.on_thread_start = executor->config.on_thread_start;
        config.on_thread_stop = executor->config.on_thread_stop;
        config.on_rejection = executor->config.on_rejection;
        config.context = executor->config.context;
    }
    executor->retired = executor->retuned = false;
    async__executor_configure(executor, &config);
}

int async__registry_apply(const struct settings *settings, enum occasion occasion)
{
    for (size_t i = 0; i < settings->count; i++) {
        int code = provide(&settings->executors[i], occasion);
        if (code)
            return code;
    }
    for (async_executor *executor = executors; executor && occasion == ON_START;
         executor = executor->next)
        executor->retired |= !executor->made_in_code;
    for (size_t i = 0; i < settings->count; i++)
        enact(&settings->executors[i], occasion);
    return 0;
}

void async__registry_set_gates(unsigned set, unsigned clear)
{
    common_gate = (common_gate | set) & ~clear;
    for (async_executor *executor = executors; executor; executor = executor->next)
        async__executor_set_gate(executor, executor->hidden ? set & ~(unsigned)GATE_SYNC : set,
                                 clear);
}

void async__registry_reopen(void)
{
    common_gate &= GATE_SYNC;
    for (async_executor *executor = executors; executor; executor = executor->next) {
        /* What the program itself shut down starts afresh only if the settings declare it. */
        bool declared = !executor->made_in_code && executor->config.type != ASYNC_TYPE_EXTERNAL;
        unsigned clear = GATE_PAUSED | (declared ? GATE_DRAINING : 0);
        if (declared || !(atomic_load(&executor->gate) & GATE_DRAINING))
            clear |= GATE_CLOSED | GATE_STOPPED;
        async__executor_set_gate(executor, 0, clear);
        async__external_loosen(executor);
        executor->abandoned = false;
    }
}

void async__registry_orphan(void)
{
    orphaned = true;
    for (async_executor *executor = executors; executor; executor = executor->next) {
        pthread_mutex_lock(&executor->lock);
        executor->orphaned = true;
        async__executor_retune(executor);
        pthread_mutex_unlock(&executor->lock);
    }
}

void async__registry_set_default(async_executor *executor)
{
    chosen_default = executor;
    async__registry_unbind();
}

async_executor *async__registry_bind(struct async_function *function)
{
    async_executor *executor = async__registry_find(function->executor, true);
    if (function->module && !function->bound.carries)
        function->bound.carries = async__arguments_survey(function);
    if (executor)
        executor->bound = true;
    if (executor && !__atomic_load_n(&function->bound.executor, __ATOMIC_RELAXED)) {
        function->bound.next = bound_functions;
        bound_functions = function;
        /* Pairs with the load in executor_for, and so publishes `carries`. */
        __atomic_store_n(&function->bound.executor, executor, __ATOMIC_RELEASE);
    }
    return executor;
}

void async__registry_unbind(void)
{
    for (; bound_functions; bound_functions = bound_functions->bound.next)
        __atomic_store_n(&bound_functions->bound.executor, NULL, __ATOMIC_RELAXED);
}

void async__registry_forget(void)
{
    orphaned = false;
    common_gate &= GATE_SYNC;
    for (async_executor *executor = executors; executor; executor = executor->next) {
        /* Undoes whatever a drain in the parent had done so far. */
        unsigned gate = atomic_load(&executor->gate) & ~(unsigned)GATE_PAUSED;
        atomic_store(&executor->gate, gate & GATE_DRAINING ? gate | GATE_CLOSED : gate & GATE_SYNC);
        executor->abandoned = false;
        async__executor_forget(executor);
    }
}

async_executor *async__registry_next(async_executor *previous, bool all)
{
    pthread_mutex_lock(&async__registry_lock);
    async_executor *executor = previous && previous->listed ? previous->next : executors;
    while (executor && ((previous && executor->serial <= previous->serial) ||
                        (!all && (executor->hidden || executor->retired))))
        executor = executor->next;
    if (executor)
        executor_retain(executor);
    pthread_mutex_unlock(&async__registry_lock);
    if (previous)
        executor_release(previous);
    return executor;
}
