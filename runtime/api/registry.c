#include "api/registry.h"

#include "external/external.h"
#include "forkjoin/forkjoin.h"
#include "future/last_error.h"
#include "stored/attachment.h"
#include "sync/sync.h"

#include <stdlib.h>
#include <strings.h>

enum {
    FIRST_BUCKETS = 64
};

pthread_mutex_t async__registry_lock = PTHREAD_MUTEX_INITIALIZER;
atomic_bool async__started;

/* The list has a reference to each executor. */
static struct registration *first, **end = &first;
/* The same executors by name. The number of buckets is a power of two. */
static struct registration *first_buckets[FIRST_BUCKETS], **buckets = first_buckets;
static size_t bucket_count = FIRST_BUCKETS, listed_count;
/* These are closed, but a stale binding may still lead to them. */
static struct registration *volatile never_freed;
static uint64_t serials;
static async_executor *chosen_default;
static struct async_function *bound_functions;
static unsigned common_gate;

static struct registration **bucket_for(const char *name)
{
    uint32_t hash = 2166136261U; /* FNV-1a, without the bit that tells letter cases apart */
    for (; *name; name++)
        hash = (hash ^ ((unsigned char)*name | 0x20U)) * 16777619U;
    return &buckets[hash & (bucket_count - 1)];
}

static void add_to_bucket(struct registration *entry)
{
    struct registration **bucket = bucket_for(entry->executor->name);
    entry->next_in_bucket = *bucket;
    *bucket = entry;
}

/* With no memory, the buckets just get longer. */
static void grow_buckets(void)
{
    struct registration **grown = calloc(4 * bucket_count, sizeof(struct registration *));
    if (!grown)
        return;
    if (buckets != first_buckets)
        free(buckets);
    buckets = grown;
    bucket_count *= 4;
    for (struct registration *entry = first; entry; entry = entry->next)
        add_to_bucket(entry);
}

async_executor *async__registry_find(const char *name, bool follow_default)
{
    if (follow_default && chosen_default && strcasecmp(name, "default") == 0)
        return chosen_default;
    const struct registration *entry = *bucket_for(name);
    while (entry &&
           (entry->hidden || entry->retired || strcasecmp(entry->executor->name, name) != 0))
        entry = entry->next_in_bucket;
    return entry ? entry->executor : NULL;
}

static async_executor *make(const char *name, const struct async_config *config)
{
    switch (config->type) {
    case ASYNC_TYPE_SYNC:
        return async__sync_new(name, config);
    case ASYNC_TYPE_EXTERNAL:
        return async__external_new(name, config);
    case ASYNC_TYPE_FORK_JOIN:
        return async__fork_join_new(name, config);
    default:
        return async__pool_new(name, config);
    }
}

static async_executor *make_and_list(const char *name, const struct async_config *config,
                                     struct registration flags)
{
    struct registration *entry = malloc(sizeof *entry);
    async_executor *executor = entry ? make(name, config) : NULL;
    if (!executor) {
        free(entry);
        return NULL;
    }
    if (++listed_count > bucket_count)
        grow_buckets();
    *entry = flags;
    entry->executor = executor;
    entry->serial = ++serials;
    entry->back = end;
    *end = executor->registration = entry;
    end = &entry->next;
    add_to_bucket(entry);
    async__executor_set_gate(executor, common_gate & ~(entry->hidden ? GATE_SYNC : 0U), 0);
    return executor;
}

async_executor *async__registry_add(const char *name, const struct async_config *config,
                                    bool hidden)
{
    async_executor *executor = make_and_list(name, config, (struct registration){.hidden = hidden});
    if (executor) {
        executor->counted.made_in_code = !hidden;
        async__executor_configure(executor, config);
    }
    return executor;
}

bool async__registry_remove(async_executor *executor)
{
    struct registration *entry = executor->registration, **place = bucket_for(executor->name);
    while (*place != entry)
        place = &(*place)->next_in_bucket;
    *place = entry->next_in_bucket;
    *entry->back = entry->next;
    *(entry->next ? &entry->next->back : &end) = entry->back;
    entry->back = NULL;
    listed_count--;
    if (entry->bound) {
        async__registry_unbind();
        entry->next = never_freed;
        never_freed = entry;
    }
    return !entry->bound;
}

/* One that the settings declared at some time, with this name and type. */
static async_executor *declared_as(const struct settings_executor *declaration)
{
    const struct registration *entry = *bucket_for(declaration->name);
    while (entry && (entry->hidden || entry->executor->counted.made_in_code ||
                     entry->executor->config.type != declaration->config.type ||
                     strcasecmp(entry->executor->name, declaration->name) != 0))
        entry = entry->next_in_bucket;
    return entry ? entry->executor : NULL;
}

/* Lists, as retired, whatever is missing, so that nothing after it can fail. */
static int provide(const struct settings_executor *declaration, enum occasion occasion)
{
    const async_executor *current = async__registry_find(declaration->name, false);
    if (current && occasion == ON_RELOAD && current->counted.made_in_code)
        return async__explain(ASYNC_ESETTINGS,
                              "the program has already made an executor named \"%s\"",
                              current->name);
    if (current && occasion == ON_RELOAD && current->config.type != declaration->config.type)
        return async__explain(
            ASYNC_ESETTINGS,
            "the type of executor \"%s\" cannot change from %s to %s while the runtime is running",
            current->name, async__settings_type_name(current->config.type),
            async__settings_type_name(declaration->config.type));
    const struct attachment *attachment =
        current && occasion != ON_START ? atomic_load(&current->attachment) : NULL;
    if (attachment && declaration->store.address &&
        !async__attachment_has_address(attachment, declaration->store.address))
        return async__explain(
            ASYNC_ESETTINGS,
            "the store of executor \"%s\" cannot change while the runtime is running",
            current->name);
    if (declared_as(declaration))
        return 0;
    if (!make_and_list(declaration->name, &declaration->config,
                       (struct registration){.retired = true}))
        return async__explain(ASYNC_ENOMEM, "out of memory for executor \"%s\"", declaration->name);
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
    if (current && occasion == ON_MODULE && executor->registration->retuned)
        return;
    struct async_config config = declaration->config;
    if (current) {
        config.on_thread_start = executor->config.on_thread_start;
        config.on_thread_stop = executor->config.on_thread_stop;
        config.on_rejection = executor->config.on_rejection;
        config.context = executor->config.context;
    }
    executor->registration->retired = executor->registration->retuned = false;
    async__executor_configure(executor, &config);
}

int async__registry_apply(const struct settings *settings, enum occasion occasion)
{
    for (size_t i = 0; i < settings->count; i++) {
        int code = provide(&settings->executors[i], occasion);
        if (code)
            return code;
    }
    for (struct registration *entry = first; entry && occasion == ON_START; entry = entry->next)
        entry->retired |= !entry->executor->counted.made_in_code;
    for (size_t i = 0; i < settings->count; i++)
        enact(&settings->executors[i], occasion);
    return 0;
}

void async__registry_set_gates(unsigned set, unsigned clear)
{
    common_gate = (common_gate | set) & ~clear;
    for (struct registration *entry = first; entry; entry = entry->next)
        async__executor_set_gate(entry->executor, entry->hidden ? set & ~(unsigned)GATE_SYNC : set,
                                 clear);
}

void async__registry_reopen(void)
{
    common_gate &= GATE_SYNC;
    for (struct registration *entry = first; entry; entry = entry->next) {
        async_executor *executor = entry->executor;
        /* What the program itself shut down starts afresh only if the settings declare it. */
        bool declared =
            !executor->counted.made_in_code && executor->config.type != ASYNC_TYPE_EXTERNAL;
        unsigned clear = GATE_PAUSED | (declared ? GATE_DRAINING : 0);
        if (declared || !(atomic_load(&executor->gate) & GATE_DRAINING))
            clear |= GATE_CLOSED | GATE_STOPPED;
        async__executor_set_gate(executor, 0, clear);
        async__external_allow_replacement(executor);
        entry->drain = (struct drain_notes){0};
    }
}

void async__registry_orphan(void)
{
    atomic_store(&async__pools_orphaned, true);
    for (struct registration *entry = first; entry; entry = entry->next) {
        async_executor *executor = entry->executor;
        pthread_mutex_lock(&executor->lock);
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

    if (executor)
        executor->registration->bound = true;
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
    atomic_store(&async__pools_orphaned, false);
    common_gate &= GATE_SYNC;
    for (struct registration *entry = first; entry; entry = entry->next) {
        async_executor *executor = entry->executor;
        /* Undoes whatever a drain in the parent had done so far. */
        unsigned gate = atomic_load(&executor->gate) & ~(unsigned)GATE_PAUSED;
        atomic_store(&executor->gate, gate & GATE_DRAINING ? gate | GATE_CLOSED : gate & GATE_SYNC);
        entry->drain = (struct drain_notes){0};
        async__executor_forget(executor);
    }
}

async_executor *async__registry_next(async_executor *previous, bool all)
{
    pthread_mutex_lock(&async__registry_lock);
    const struct registration *last = previous ? previous->registration : NULL;
    const struct registration *entry = last && last->back ? last->next : first;
    while (entry &&
           ((last && entry->serial <= last->serial) || (!all && (entry->hidden || entry->retired))))
        entry = entry->next;
    async_executor *executor = entry ? executor_retain(entry->executor) : NULL;
    pthread_mutex_unlock(&async__registry_lock);
    if (previous)
        executor_release(previous);
    return executor;
}
