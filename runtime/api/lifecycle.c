#include "api/lifecycle.h"

#include "api/drain.h"
#include "api/layers.h"
#include "api/registry.h"
#include "forkjoin/deque.h"
#include "future/last_error.h"
#include "os/priority.h"
#include "os/thread.h"
#include "record/trace.h"
#include "time/delay.h"
#include "time/relay.h"

#include <stdlib.h>

/* Guarded by the registry's lock; `started` may be read without it. */
static atomic_bool started;
static bool draining, exited, timing_from_environment;
static pthread_cond_t drained = PTHREAD_COND_INITIALIZER;
static struct settings_errors start_errors;

static pthread_key_t main_thread_end;
static bool watches_main_thread;

static int shut_down(bool exiting)
{

    pthread_mutex_lock(&async__registry_lock);
    while (draining)
        async__condition_wait(&drained, &async__registry_lock, NEVER);
    bool due = !exited;
    draining = due;
    pthread_mutex_unlock(&async__registry_lock);

    int code = 0;
    if (due) {
        struct hold hold;
        hold_begin(&hold, NULL);
        code = async__drain(exiting);
        hold_end(&hold);
        async__trace_write();

        pthread_mutex_lock(&async__registry_lock);
        if (!exiting) {
            atomic_store(&started, false);
            async__registry_unbind();
            async__layers_reset();
            async__reopen();
        }
        exited = exiting;
        draining = false;
        pthread_cond_broadcast(&drained);
        pthread_mutex_unlock(&async__registry_lock);
    }

    return code;
}

/* Registered twice, so that it also sees a body call exit while the first exit is draining. */
static void on_exit_called(void)
{
    if (async__self.exiting)
        return;
    if (is_inside_runtime()) {
        async__report_abandoned(async__self.call ? async__self.call->future->function->name
                                                 : "a handler or a hook");
        async__trace_write();
    } else {
        shut_down(true);
    }
    async__self.exiting = true;
}

/* Idle threads would otherwise keep the process alive after main has called pthread_exit. */
static void on_main_thread_end(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&async__registry_lock);
    async__registry_orphan();
    pthread_mutex_unlock(&async__registry_lock);
    async__timers_orphan();
}

static void watch_main_thread(void)
{
    if (watches_main_thread && async__thread_id() == getpid())
        pthread_setspecific(main_thread_end, &main_thread_end);
}

static void before_fork(void)
{
    pthread_mutex_lock(&async__registry_lock);
}

static void after_fork_in_parent(void)
{
    pthread_mutex_unlock(&async__registry_lock);
}

static void after_fork_in_child(void)
{
    async__self.call = NULL;
    async__self.hold = NULL;
    async__self.firing = NULL;
    async__self.deferring = false;
    async__self.thread = NULL;
    async__self.showing = NULL;
    if (async__self.loop_thread)
        *async__self.loop_thread = (struct wait_slot){.lock = PTHREAD_MUTEX_INITIALIZER};
    for (struct async_fork *record = async_stub_forks.newest; record; record = record->older)
        record->task = NULL;
    async_stub_forks = (struct async_forks){NULL, ATTEND_SUBMIT};
    draining = exited = false;
    pthread_cond_init(&drained, NULL);
    async__timers_forget();
    async__set_horizon(NEVER);
    async__priority_forget();
    async__trace_forget();
    async__instrumentation_enable(INSTRUMENT_TRACE, false);
    async__registry_forget();
    watch_main_thread();
    pthread_mutex_unlock(&async__registry_lock);
}

__attribute__((constructor(102))) static void set_up(void)
{
    async__pin_object(&main_thread_end);
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    watches_main_thread = pthread_key_create(&main_thread_end, on_main_thread_end) == 0;
    watch_main_thread();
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
    static int exit_handlers;
    while (exit_handlers < 2 && atexit(on_exit_called) == 0)
        exit_handlers++;
    bool ready = exit_handlers == 2;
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
}

/* Needs the lock. */
static int read_and_apply(enum occasion occasion, const char *path, unsigned how)
{
    struct reading reading;
    int code = async__layers_read(&reading, path, how);
    if (code)
        return async__explain(code, "%s", reading.errors.text);
    if (occasion == ON_START)
        apply_switches(&reading.switches);
    code = async__registry_apply(&reading.settings, occasion);
    async__layers_finish(&reading, !code && occasion != ON_MODULE);
    if (!code && strcmp(start_errors.text, reading.errors.text) != 0) {
        start_errors = reading.errors;
        if (reading.has_errors)
            (void)fprintf(stderr,
                          "%s\nasyncgen: each layer of settings that has an error is ignored\n",
                          reading.errors.text);
    }
    return code;
}

/* Needs the lock. */
static int start(const char *path, unsigned how)
{
    if (atomic_load(&started))
        return 0;
    async__thread_remember_signals();
    watch_main_thread();
    start_errors.text[0] = '\0';
    int code = prepare_process();
    if (!code)
        code = read_and_apply(ON_START, path, how);
    atomic_store(&started, code == 0);
    return code;
}

int async__enter(void)
{
    pthread_mutex_lock(&async__registry_lock);
    int code = start(NULL, 0);
    if (code)
        pthread_mutex_unlock(&async__registry_lock);
    return code;
}

int async__start(void)
{
    if (atomic_load(&started))
        return 0;
    int code = async__enter();
    if (!code)
        pthread_mutex_unlock(&async__registry_lock);
    return code;
}

int async_init(void)
{
    pthread_mutex_lock(&async__registry_lock);
    int code = start(NULL, LAYERS_STRICT);
    if (!code && start_errors.text[0])
        code = async__explain(ASYNC_ESETTINGS, "%s", start_errors.text);
    pthread_mutex_unlock(&async__registry_lock);
    return code;
}

int async_reload(const char *path)
{
    pthread_mutex_lock(&async__registry_lock);
    int code = atomic_load(&started) ? read_and_apply(ON_RELOAD, path, LAYERS_STRICT)
                                     : start(path, LAYERS_STRICT);
    pthread_mutex_unlock(&async__registry_lock);
    return code;
}

int async_shutdown(void)
{
    if (is_inside_runtime())
        return async__explain(
            ASYNC_EDEADLOCK,
            "async_shutdown was called from a body or a stage, which it would wait for");
    int code = shut_down(false);
    return code ? async__explain(code, "an executor's await-termination ran out") : 0;
}

/* Needs the lock. */
static int add_module(struct async_module *module)
{
    /* If memory runs out, the next function to be bound tries again. */
    static bool unapplied;
    unapplied = ((module && async__layers_add(module)) || unapplied) && atomic_load(&started);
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

async_executor *async__bind(struct async_function *function, struct failure **failure)
{
    async_executor *executor = NULL;
    const char *name = function->name;
    if (function->module && function->module->abi != ASYNC_STUB_ABI) {
        *failure = async__failure(ASYNC_EINVAL, name,
                                  "%s was generated for another version of the runtime", name);
        return NULL;
    }
    pthread_mutex_lock(&async__registry_lock);
    /* Another constructor may call before the module's own has run. */
    int code = add_module(function->module);
    if (!code)
        code = start(NULL, 0);
    if (!code && !(executor = async__registry_bind(function)))
        code = async__explain(ASYNC_ESETTINGS, "no executor is named \"%s\"", function->executor);
    pthread_mutex_unlock(&async__registry_lock);
    if (code)
        *failure = async__failure(code, name, "cannot call %s: %s", name, async_last_error());
    return executor;
}
