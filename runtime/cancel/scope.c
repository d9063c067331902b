#include "cancel/scope.h"

#include "executor/cancel.h"
#include "os/fork.h"
#include "time/relay.h"

#include <inttypes.h>

enum {
    /*
     * If there is no memory for a scope, its handle is the address of the enclosing scope with this
     * bit set.
     */
    FAILED_TAG = 1,
    MOST_REPORTED = 100
};

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static async_scope *oldest, **list_end = &oldest;

static async_future *future_of(async_scope *scope)
{
    return &scope->scope.node.future;
}

static void list(async_scope *scope)
{
    pthread_mutex_lock(&list_lock);
    scope->back = list_end;
    *list_end = scope;
    list_end = &scope->next;
    pthread_mutex_unlock(&list_lock);
}

static void unlist(async_scope *scope)
{
    pthread_mutex_lock(&list_lock);
    *scope->back = scope->next;
    *(scope->next ? &scope->next->back : &list_end) = scope->back;
    pthread_mutex_unlock(&list_lock);
}

/* Returns false, and does not take `cause`, if the scope has one already or has finished. */
static bool cancel_because(async_scope *scope, struct failure *cause)
{
    bool first = async__scope_set_cause(&scope->scope, cause);
    if (first)
        async_future_cancel(future_of(scope));
    return first;
}

static bool offer_failure(struct failure_owner *owner, struct failure *failure)
{
    async_scope *scope = CONTAINER_OF(owner, async_scope, scope.owner);
    return !future_inherited(future_of(scope)) && cancel_because(scope, failure);
}

static void release_owner(struct failure_owner *owner)
{
    future_drop_reference(future_of(CONTAINER_OF(owner, async_scope, scope.owner)));
}

static void fail_scope(async_scope *scope, int code)
{
    const char *name = async__scope_function.name;
    struct failure *cause =
        async__failure(code, name, "cannot keep the deadline of a scope: %s", async_strerror(code));
    if (!cancel_because(scope, cause)) {
        failure_discard(cause);
    }
}

static void end_timer(struct timer *timer, int code)
{
    async_scope *scope = CONTAINER_OF(timer, async_scope, timer);
    fail_scope(scope, code);
    future_drop_reference(future_of(scope));
}

static void time_is_up(void *scope)
{
    async_future_cancel(future_of(scope));
    future_drop_reference(future_of(scope));
}

static void on_relay(void *scope)
{
    async__relay_stages_of(time_is_up, scope);
}

static void expire(struct timer *timer)
{
    async__relay(RELAY_TIMEOUTS, on_relay, CONTAINER_OF(timer, async_scope, timer));
}

/* For a scope that no failure has cancelled. NULL if it has succeeded. */
static struct failure *verdict(const async_scope *scope)
{
    const char *name = async__scope_function.name;
    if (!scope_is_cancelled(&scope->scope))
        return NULL;
    if (!scope->scope.out_of_time || !scope->has_own_deadline)
        return async__failure_quiet(scope->scope.out_of_time ? ASYNC_ETIMEOUT : ASYNC_ECANCELLED,
                                    name);
    return async__failure(ASYNC_ETIMEOUT, name,
                          "the scope that %s opened timed out after %" PRId64 " ms", scope->opener,
                          (scope->scope.deadline - scope->opened_at) / MILLISECOND);
}

static void finish(struct scope *base)
{
    async_scope *scope = (async_scope *)base;
    struct failure *cause = async__scope_end(base);
    unlist(scope);
    if (scope->is_tied)
        async__hook_remove(&scope->tie);
    if (scope->has_own_deadline && async__timer_disarm(&scope->timer))
        future_drop_reference(future_of(scope));
    async__task_conclude(future_of(scope), outcome_failed(cause ? cause : verdict(scope)));
}

static async_scope *make(struct scope *parent, int64_t limit)
{
    static const struct node_kind kind = {.fire = async__scope_fire, .needs = NEEDS_ALL};
    static const struct timer_kind timer_kind = {.expire = expire, .revoke = end_timer};
    unsigned traits = IS_NODE | (parent ? HAS_SCOPE : 0);
    struct shape shape = {.head = sizeof(async_scope) + size_of_parts(traits),
                          .type = ASYNC__VOID_CODE};
    async_future *future = parent == &async__failed_scope
                               ? NULL
                               : future_new(&async__scope_function, shape,
                                            CLAIMED | STARTED | HAS_LINKS | 2 * REFERENCE, traits);
    if (future && parent && !async__scope_join(parent, membership_of(future), NULL)) {
        future_free(future);
        return NULL;
    }
    if (!future)
        return NULL;
    async_scope *scope = (async_scope *)future;
    memset((char *)scope + sizeof *future, 0, sizeof *scope - sizeof *future);
    scope->opener = current_function_name("a thread");
    scope->opened_at = async__timeline_now();
    scope->timer = (struct timer){.kind = &timer_kind,
                                  .deadline = clock_add(scope->opened_at, limit > 0 ? limit : 0)};
    int64_t inherited = parent ? parent->deadline : NEVER;
    scope->has_own_deadline = scope->timer.deadline < inherited;
    scope->scope.node.kind = &kind;
    scope->scope.owner = (struct failure_owner){offer_failure, release_owner};
    scope->scope.finish = finish;
    scope->scope.parent = parent;
    scope->scope.deadline = clock_earlier(scope->timer.deadline, inherited);
    atomic_init(&scope->scope.pending, 1);
    return scope;
}

static async_future *close_innermost(struct stop_context *context)
{
    async_scope *scope = (async_scope *)context->opened;
    own_hooks_end(&scope->hooks);
    context->opened = scope->outer_opened;
    context->scope = scope->scope.parent;
    async__scope_close(&scope->scope);
    return future_of(scope);
}

static void unwind(struct stop_context *context)
{
    while (context->opened)
        future_drop_reference(close_innermost(context));
    own_hooks_end(&context->hooks);
    async__hooks_untie(&context->ties);
}

struct stop_context *async__own_context(void)
{
    struct call *call = async__self.call;
    if (call && !call->unwind) {
        call->unwind = unwind;
        call->stop.opened = NULL;
        call->stop.suspensions = 0;
        call->stop.hooks = NULL;
        call->stop.ties = NULL;
    }
    return current_stop_context();
}

static void start_timer(async_scope *scope, int code)
{
    future_retain(future_of(scope));
    code = code ? code : async__timer_arm(&scope->timer);
    if (code)
        end_timer(&scope->timer, code);
}

static async_scope *failed_handle(const struct scope *parent)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return (async_scope *)((uintptr_t)parent | FAILED_TAG);
}

async_scope *async__scope_open(int64_t limit, int code)
{
    prepare_to_wait();
    struct stop_context *context = async__own_context();
    struct scope *parent = context->scope;
    async_scope *scope = make(parent, limit);
    context->scope = scope ? &scope->scope : &async__failed_scope;
    if (!scope)
        return failed_handle(parent);
    scope->outer_opened = context->opened;
    context->opened = &scope->scope;
    scope->is_tied = async__self.call && !context->suspensions;
    scope->tie = (struct stop_hook){.call = async__self.call, .context = future_of(scope)};
    list(scope);
    if (limit <= 0 || (scope->is_tied && !async__hook_add(&scope->tie, &context->ties)))
        async_future_cancel(future_of(scope));
    else if (scope->has_own_deadline)
        start_timer(scope, code);
    task_enlist(future_of(scope));
    return scope;
}

ASYNC_FUTURE(void) async_scope_close(async_scope *scope)
{
    const char *name = "async_scope_close";
    prepare_to_wait();
    struct stop_context *context = async__own_context();
    async_future *future;
    if ((uintptr_t)scope & FAILED_TAG && context->scope == &async__failed_scope) {
        context->scope = pointer_of((uintptr_t)scope);
        future = async__future_out_of_memory("async_scope_open");
    } else if (scope && (struct scope *)scope == context->opened) {
        future = close_innermost(context);
    } else {
        future = async__future_failed(async__failure(
            ASYNC_EINVAL, name,
            "%s was not given the innermost scope that this body or thread has open", name));
    }
    return (ASYNC_FUTURE(void))future;
}

async_scope *async_scope_suspend(void)
{
    prepare_to_wait();
    struct stop_context *context = async__own_context();
    struct scope *suspended = context->scope;
    context->suspensions++;
    context->scope = NULL;
    return (async_scope *)suspended;
}

void async_scope_resume(async_scope *suspended)
{
    prepare_to_wait();
    struct stop_context *context = async__own_context();
    context->suspensions -= context->suspensions > 0;
    context->scope = (struct scope *)suspended;
}

struct summary {
    const char *opener;
    int64_t opened_at, deadline;
    size_t pending;
    bool closed, cancelled, nested;
};

static void report(const struct summary *scope, int64_t now, FILE *out)
{
    (void)fprintf(out, "scope opened by %s %" PRId64 " ms ago: %s, %zu pending", scope->opener,
                  (now - scope->opened_at) / MILLISECOND, scope->closed ? "closed" : "open",
                  scope->pending);
    if (scope->cancelled)
        (void)fputs(", cancelled", out);
    else if (scope->deadline != NEVER)
        (void)fprintf(out, ", %" PRId64 " ms left",
                      clock_later(scope->deadline - now, 0) / MILLISECOND);
    (void)fputs(scope->nested ? ", within another\n" : "\n", out);
}

void async__report_scopes(FILE *out)
{
    /* The stream may block, so it is not written under the lock. */
    struct summary summaries[MOST_REPORTED];
    size_t count = 0;
    pthread_mutex_lock(&list_lock);
    for (async_scope *scope = oldest; scope; scope = scope->next) {
        if (count++ >= MOST_REPORTED)
            continue;
        struct summary *summary = &summaries[count - 1];
        *summary = (struct summary){.opener = scope->opener,
                                    .opened_at = scope->opened_at,
                                    .deadline = scope->scope.deadline,
                                    .cancelled = atomic_load(&scope->scope.cancelled),
                                    .nested = scope->scope.parent != NULL};
        summary->pending = async__scope_size(&scope->scope, &summary->closed);
    }
    pthread_mutex_unlock(&list_lock);
    for (size_t i = 0; i < count && i < MOST_REPORTED; i++)
        report(&summaries[i], async__timeline_now(), out);
    if (count > MOST_REPORTED)
        (void)fprintf(out, "and %zu newer scopes\n", count - MOST_REPORTED);
}

static void forget_scopes(void)
{
    pthread_mutex_init(&list_lock, NULL);
    oldest = NULL;
    list_end = &oldest;
}

__attribute__((constructor(101))) static void set_up(void)
{
    async__forget_in_child(forget_scopes);
}
