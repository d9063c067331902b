#include "executor/stop.h"

#include "executor/executor.h"
#include "os/fork.h"

/* A callback in progress. Its hook may be gone, so that is only compared. */
struct running {
    const struct stop_hook *hook;
    const struct self *thread;
    struct running *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t returned = PTHREAD_COND_INITIALIZER;
static struct stop_hook *armed;
static struct running *running;

static bool call_is_stopped(const struct call *call)
{
    const async_executor *executor = call->future->executor;
    return atomic_load(&call->future->state) & CANCEL_REQUESTED ||
           (executor && (atomic_load(&executor->gate) & GATE_STOPPED ||
                         atomic_load(&executor->stops) != call->stops)) ||
           scope_is_cancelled(scope_of(call->future));
}

bool async__is_stopped(const struct call *call, const struct scope *scope)
{
    const struct call *root = root_of_forks(call);
    return (call && call_is_stopped(call)) || (root && root != call && call_is_stopped(root)) ||
           scope_is_cancelled(scope);
}

bool async_cancel_requested(void)
{
    return async__is_stopped(async__self.call, current_stop_context()->scope);
}

static void mark_scope(struct scope *scope)
{
    if (scope && !atomic_load(&scope->has_hooks))
        atomic_store(&scope->has_hooks, true);
}

static void mark_call(const struct call *call)
{
    if (!call)
        return;
    atomic_fetch_or(&call->future->state, HAS_HOOKS);
    mark_scope(scope_of(call->future));
}

static void list(struct stop_hook *hook, struct stop_hook **first)
{
    hook->next = *first;
    hook->back = first;
    if (*first)
        (*first)->back = &hook->next;
    *first = hook;
}

static void unlist(struct stop_hook *hook)
{
    if (hook->back && (*hook->back = hook->next))
        hook->next->back = hook->back;
    hook->back = NULL;
}

static void untie(struct stop_hook *hook)
{
    if (hook->back_tie && (*hook->back_tie = hook->next_tie))
        hook->next_tie->back_tie = hook->back_tie;
    hook->back_tie = NULL;
}

bool async__hook_add(struct stop_hook *hook, struct stop_hook **ties)
{
    mark_call(hook->call);
    mark_call(root_of_forks(hook->call));
    mark_scope(hook->scope);
    pthread_mutex_lock(&lock);
    bool added = !async__is_stopped(hook->call, hook->scope);
    if (added)
        list(hook, &armed);
    if (added && ties) {
        hook->next_tie = *ties;
        hook->back_tie = ties;
        if (*ties)
            (*ties)->back_tie = &hook->next_tie;
        *ties = hook;
    }
    pthread_mutex_unlock(&lock);
    return added;
}

static bool runs_elsewhere(const struct stop_hook *hook)
{
    const struct running *entry = running;
    while (entry && (entry->hook != hook || entry->thread == &async__self))
        entry = entry->next;
    return entry != NULL;
}

void async__hook_remove(struct stop_hook *hook)
{
    pthread_mutex_lock(&lock);
    unlist(hook);
    untie(hook);
    while (runs_elsewhere(hook))
        async__condition_wait(&returned, &lock, NEVER);
    pthread_mutex_unlock(&lock);
}

void async__hooks_untie(struct stop_hook **ties)
{
    pthread_mutex_lock(&lock);
    for (struct stop_hook *hook = *ties; hook; hook = hook->next_tie) {
        unlist(hook);
        hook->back_tie = NULL;
    }
    *ties = NULL;
    pthread_mutex_unlock(&lock);
}

/*
 * Needs the lock, which it gives up meanwhile. Returns false, without it, in the child of a fork.
 */
static bool run_callback(const struct stop_hook *hook)
{
    struct running entry = {hook, &async__self, running};
    struct stop_hook copy = *hook;
    uint8_t generation = async__generation;
    running = &entry;
    pthread_mutex_unlock(&lock);
    UNCANCELLABLE_ON_CALLER;
    bool outer = async__self.in_stop_hook;
    async__self.in_stop_hook = true;
    copy.callback(copy.context);
    async__self.in_stop_hook = outer;
    if (forked_since(generation))
        return false;
    pthread_mutex_lock(&lock);
    struct running **place = &running;
    while (*place && *place != &entry)
        place = &(*place)->next;
    *place = entry.next;
    pthread_cond_broadcast(&returned);
    return true;
}

void async__hooks_fire(void (*cancel)(async_future *scope, void *context), void *context)
{
    struct stop_hook *due = NULL;
    pthread_mutex_lock(&lock);
    for (struct stop_hook *hook = armed, *next; hook; hook = next) {
        next = hook->next;
        if (async__is_stopped(hook->call, hook->scope)) {
            unlist(hook);
            list(hook, &due);
        }
    }
    for (struct stop_hook *hook; (hook = due);) {
        unlist(hook);
        if (!hook->callback) {
            async_future *scope = future_retain(hook->context);
            pthread_mutex_unlock(&lock);
            cancel(scope, context);
            pthread_mutex_lock(&lock);
        } else if (!run_callback(hook)) {
            return;
        }
    }
    pthread_mutex_unlock(&lock);
}

static void forget_hooks(void)
{
    pthread_mutex_init(&lock, NULL);
    pthread_cond_init(&returned, NULL);
    armed = NULL;
    running = NULL;
    async__self.stop = (struct stop_context){0};
}

__attribute__((constructor(101))) static void set_up(void)
{
    async__forget_in_child(forget_hooks);
}
