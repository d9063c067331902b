/* The ways in which a body that is blocked hears that it should stop. */
#include "cancel/scope.h"
#include "executor/executor.h"
#include "os/bell.h"
#include "os/fork.h"
#include "time/timeout.h"
#include "time/timer.h"

#include <errno.h>

static struct stop_hook hook_here(void (*callback)(void *context), void *context)
{
    return (struct stop_hook){.call = async__self.call,
                              .scope = current_stop_context()->scope,
                              .callback = callback,
                              .context = context};
}

static bool can_be_stopped(void)
{
    return async__self.call || async__self.stop.opened;
}

/* The list that ends with the innermost open scope, or else with the body. */
static struct own_hook **innermost_hooks(void)
{
    struct stop_context *context = async__own_context();
    return context->opened ? &((async_scope *)context->opened)->hooks : &context->hooks;
}

static void add(struct own_hook *own)
{
    struct own_hook **first = innermost_hooks();
    own->next = *first;
    *first = own;
    UNCANCELLABLE_ON_CALLER;
    if (!async__hook_add(&own->hook, NULL))
        own->hook.callback(own->hook.context);
}

enum {
    STOPPED = 1,
    TIME_IS_UP = 2
};

static void wake(void *event)
{
    async__event_raise(event, STOPPED);
}

struct alarm {
    struct timer timer;
    struct event *event;
};

static void ring(struct timer *timer)
{
    async__event_raise(CONTAINER_OF(timer, struct alarm, timer)->event, TIME_IS_UP);
}

static void ring_early(struct timer *timer, int code)
{
    (void)code;
    ring(timer);
}

/* Only the timer thread hears when a test advances the clock. */
static void sleep_on_frozen_clock(struct event *event, int64_t deadline)
{
    static const struct timer_kind kind = {.expire = ring, .revoke = ring_early};
    struct alarm alarm = {{.kind = &kind, .deadline = deadline}, event};
    if (async__timer_arm(&alarm.timer) != 0)
        return;
    async__event_wait(event, NEVER);
    if (!async__timer_disarm(&alarm.timer))
        for (struct spin spin = {0}; !(async__event_bits(event) & TIME_IS_UP);)
            async__back_off(&spin);
}

int async_sleep(async_duration span)
{
    struct event event = {0};
    int64_t deadline = timeline_after(span.ns), until = clock_after(span.ns);
    struct stop_hook hook = hook_here(wake, &event);
    prepare_to_wait();
    if (!async__hook_add(&hook, NULL))
        return ASYNC_ECANCELLED;
    if (async__timeline_may_jump())
        sleep_on_frozen_clock(&event, deadline);
    else
        async__event_wait(&event, until);
    async__hook_remove(&hook);
    return async__event_bits(&event) & STOPPED ? ASYNC_ECANCELLED : 0;
}

static void make_readable(void *own)
{
    async__bell_ring(((struct own_hook *)own)->bell);
}

static pthread_mutex_t quiet_lock = PTHREAD_MUTEX_INITIALIZER;

/* Code that nothing can stop shares one descriptor, which never becomes readable. */
static int descriptor_that_stays_quiet(void)
{
    static struct bell bell = {.descriptor = -1};
    pthread_mutex_lock(&quiet_lock);
    if (bell.descriptor < 0)
        async__bell_open(&bell);
    int result = bell.descriptor;
    pthread_mutex_unlock(&quiet_lock);
    return result;
}

static void forget_lock(void)
{
    pthread_mutex_init(&quiet_lock, NULL);
}

__attribute__((constructor(101))) static void set_up(void)
{
    async__forget_in_child(forget_lock);
}

int async_cancel_fd(void)
{
    if (!can_be_stopped())
        return descriptor_that_stays_quiet();
    for (const struct own_hook *own = *innermost_hooks(); own; own = own->next)
        if (own->bell.descriptor >= 0 && own->hook.scope == current_stop_context()->scope)
            return own->bell.descriptor;
    struct own_hook *own = malloc(sizeof *own);
    struct bell bell;
    if (!own || !async__bell_open(&bell)) {
        int error = own ? errno : ENOMEM;
        free(own);
        errno = error;
        return -1;
    }
    *own = (struct own_hook){.hook = hook_here(make_readable, own), .bell = bell};
    add(own);
    return bell.descriptor;
}

int async_on_cancel(void (*callback)(void *context), void *context)
{
    if (!callback || !can_be_stopped())
        return callback ? 0 : ASYNC_EINVAL;
    struct own_hook *own = malloc(sizeof *own);
    if (!own)
        return ASYNC_ENOMEM;
    *own = (struct own_hook){.hook = hook_here(callback, context), .bell = NO_BELL};
    add(own);
    return 0;
}

static bool remove_from(struct own_hook **place, void (*callback)(void *context),
                        const void *context)
{
    while (*place && ((*place)->hook.callback != callback || (*place)->hook.context != context))
        place = &(*place)->next;
    bool found = *place != NULL;
    if (found)
        async__own_hook_end(place);
    return found;
}

void async_off_cancel(void (*callback)(void *context), void *context)
{
    struct stop_context *own = async__own_context();
    for (async_scope *scope = (async_scope *)own->opened; scope;
         scope = (async_scope *)scope->outer_opened)
        if (remove_from(&scope->hooks, callback, context))
            return;
    remove_from(&own->hooks, callback, context);
}

static int64_t deadline_of(const struct scope *scope)
{
    return scope ? scope->deadline : NEVER;
}

async_duration async_time_left(void)
{
    if (async_cancel_requested())
        return (async_duration){0};
    const struct call *call = async__self.call, *root = root_of_forks(call);
    int64_t deadline = deadline_of(current_stop_context()->scope);
    if (call)
        deadline = clock_earlier(deadline, deadline_of(scope_of(call->future)));
    if (root)
        deadline = clock_earlier(deadline, async__timeout_deadline(root->future));
    return deadline == NEVER ? ASYNC_FOREVER
                             : (async_duration){clock_later(deadline - async__timeline_now(), 0)};
}
