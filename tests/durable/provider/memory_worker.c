#include "memory_worker.h"

#include <asyncgen/async.h>

#include <string.h>
#include <time.h>

#define SECOND INT64_C(1000000000)

int64_t memory_due_after(async_duration delay)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    int64_t due;
    return __builtin_add_overflow(now.tv_sec * SECOND + now.tv_nsec, delay.ns, &due) ? INT64_MAX
                                                                                     : due;
}

static void do_nothing(struct async_run *run)
{
    (void)run;
}

static void note_failure(struct kept_call *call, const struct async_error *error)
{
    async_executor *executor = call->store->executor;
    async_duration delay;
    call->code = error->code;
    (void)snprintf(call->message, sizeof call->message, "%s", error->message);
    if (call->is_cancelled)
        call->state = ASYNC_CALL_CANCELLED;
    else if (!async_provider_may_take(executor))
        call->run.attempt--;
    else if (async_provider_retry(call->run.function, executor, call->run.attempt, error->code,
                                  &delay))
        call->due = memory_due_after(delay);
    else
        call->state = ASYNC_CALL_DEAD;
}

static void on_ended(struct async_run *run, const struct async_error *error, const void *result)
{
    struct kept_call *call = (struct kept_call *)run;
    const struct async_schema *schema = run->function->signature->result;
    pthread_mutex_lock(&call->store->lock);
    if (error)
        note_failure(call, error);
    else
        call->state = ASYNC_CALL_SUCCEEDED;
    if (!error && schema)
        memcpy(&call->result, result, schema->size);
    call->has_ended = true;
    pthread_cond_signal(&call->store->changed);
    pthread_mutex_unlock(&call->store->lock);
}

/* The runtime may call back into the provider, so each of these steps gives up the lock. */
static void start_attempt(struct kept_call *call)
{
    struct memory_store *store = call->store;
    store->running++;
    call->is_running = true;
    call->is_needed = call->was_stopped = false;
    call->run.attempt++;
    call->run.started = call->run.returned = do_nothing;
    call->run.ended = on_ended;
    async_remote *follower = call->follower_count ? call->followers[0] : NULL;
    pthread_mutex_unlock(&store->lock);
    async_run_start(store->executor, &call->run, call->frame);
    if (follower)
        async_remote_await_run(follower, &call->run);
}

static void end_attempt(struct kept_call *call)
{
    call->store->running--;
    call->is_running = call->has_ended = false;
    bool is_unheard = call->state == ASYNC_CALL_DEAD && !call->follower_count;
    pthread_mutex_unlock(&call->store->lock);
    async_future_release(call->run.future);
    if (is_unheard)
        async_provider_report(call->run.function, call->code, call->message);
}

static void stop_attempt(struct kept_call *call)
{
    call->was_stopped = true;
    pthread_mutex_unlock(&call->store->lock);
    async_run_stop(&call->run);
}

static void settle_follower(struct kept_call *call)
{
    async_remote *follower = call->followers[--call->follower_count];
    enum async_call_state state = call->state;
    pthread_mutex_unlock(&call->store->lock);
    if (state == ASYNC_CALL_SUCCEEDED)
        async_remote_succeed(follower, &call->result, 0);
    else if (state == ASYNC_CALL_PENDING)
        async_remote_release(follower);
    else
        async_remote_fail(follower, call->code, *call->message ? call->message : NULL);
}

typedef void step(struct kept_call *call);

/* NULL if there is nothing to do for the call. It may bring `*next_due` forward. */
static step *step_for(const struct kept_call *call, int64_t *next_due)
{
    const struct memory_store *store = call->store;
    if (call->has_ended)
        return end_attempt;
    if (call->is_running)
        return (call->is_cancelled || store->is_stopping) && !call->was_stopped ? stop_attempt
                                                                                : NULL;
    if (call->state != ASYNC_CALL_PENDING || store->is_winding_down)
        return call->follower_count ? settle_follower : NULL;
    if (store->is_stopping || !async_provider_may_take(store->executor) ||
        (store->running >= store->workers && !call->is_needed))
        return NULL;
    if (call->due <= memory_due_after(async_millis(0)))
        return start_attempt;
    *next_due = call->due < *next_due ? call->due : *next_due;
    return NULL;
}

static void work(void *context)
{
    struct memory_store *store = context;
    for (;;) {
        pthread_mutex_lock(&store->lock);
        int64_t next_due = memory_due_after(async_seconds(3600));
        struct kept_call *call = store->first;
        step *take = NULL;
        while (call && !(take = step_for(call, &next_due)))
            call = call->next;
        if (take) {
            take(call);
            continue;
        }
        bool ends = store->is_stopping && !store->running;
        if (!ends)
            pthread_cond_timedwait(
                &store->changed, &store->lock,
                &(struct timespec){next_due / SECOND, (long)(next_due % SECOND)});
        pthread_mutex_unlock(&store->lock);
        if (ends)
            return;
    }
}

int memory_wake(struct memory_store *store, struct async_reason *reason)
{
    pthread_cond_signal(&store->changed);
    if (store->has_thread || async_provider_thread(&store->thread, "memory", work, store) == 0) {
        store->has_thread = true;
        return 0;
    }
    (void)snprintf(reason->text, sizeof reason->text, "cannot start a thread");
    return ASYNC_ENOTHREAD;
}
