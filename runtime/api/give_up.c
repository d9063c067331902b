#include "api/give_up.h"

#include "api/registry.h"
#include "executor/cancel.h"
#include "executor/closer.h"
#include "executor/refuse.h"
#include "executor/stragglers.h"
#include "task/adopters.h"
#include "wait/waiter.h"

/* Calls that were cancelled before this have had their time. */
static int64_t cutoff_for(int64_t start)
{
    int64_t cutoff = clock_now() - CANCELLED_GRACE;
    return cutoff >= start ? cutoff : 0;
}

static bool waits_for_straggler(struct executor_thread *thread, int64_t cutoff)
{
    pthread_mutex_lock(&thread->slot.lock);
    const struct waiter *waiter = thread->slot.waiter;
    async_future *awaited = waiter && waiter->deadline == NEVER ? waiter->sleeper.link.input : NULL;
    bool waits =
        awaited && (async__is_straggler(awaited, cutoff) || async__closing_since(awaited) < cutoff);
    pthread_mutex_unlock(&thread->slot.lock);
    return waits;
}

ptrdiff_t async__threads_held_by_stragglers(async_executor *executor, int64_t start)
{
    int64_t cutoff = cutoff_for(start);
    size_t running = 0, waiting = 0;
    for (struct executor_thread *thread = executor->threads.first; thread; thread = thread->next) {
        if (!LOAD_RELAXED(&thread->running))
            continue;
        if (async__is_straggler(LOAD_RELAXED(&thread->task), cutoff))
            running++;
        else if (waits_for_straggler(thread, cutoff))
            waiting++;
        else
            return -1;
    }
    size_t foreign = executor->foreign_calls;
    bool held = running + waiting + foreign > 0 &&
                async__executor_awake_threads(executor) <= running + waiting &&
                (!foreign || async__stragglers_of(executor, cutoff) >= running + foreign);
    return held ? (ptrdiff_t)(running + waiting) : -1;
}

void async__name_stragglers(int64_t start)
{
    struct tally tally = {0};
    async__stragglers_give_up(cutoff_for(start), &tally);
    if (!tally.calls[0])
        return;
    flockfile(stderr);
    (void)fputs("asyncgen: no longer waiting for calls that were cancelled or timed out, but have "
                "not returned\n",
                stderr);
    async__tally_write(&tally, "running", stderr);
    funlockfile(stderr);
}

/* Needs the registry's lock, so that a retuning is not undone. */
static void add_threads(async_executor *executor, int count)
{
    struct async_config config = async_executor_config(executor);
    config.core_pool_size = (unsigned)clock_later(config.core_pool_size + (int64_t)count, 0);
    config.max_pool_size = (unsigned)clock_later(config.max_pool_size + (int64_t)count, 1);
    async__executor_configure(executor, &config);
}

void async__relieve_queue(async_executor *executor, int64_t start)
{
    unsigned *added = &executor->registration->drain.added_threads;
    pthread_mutex_lock(&executor->lock);
    ptrdiff_t held = async__queue_entries(&executor->queue)
                         ? async__threads_held_by_stragglers(executor, start)
                         : -1;
    /* Where calls run one at a time, the program may depend on that. */
    bool may_grow = executor->config.max_pool_size > 1 &&
                    executor->config.max_pool_size < ASYNC_MAX_THREADS && *added < held;
    pthread_mutex_unlock(&executor->lock);
    if (held < 0 || (held == 0 && executor->kind->awake_threads))
        return;
    async__name_stragglers(start);
    if (!may_grow) {
        async__evict_all(executor, ASYNC_ESHUTDOWN);
        return;
    }
    ++*added;
    pthread_mutex_lock(&async__registry_lock);
    add_threads(executor, 1);
    pthread_mutex_unlock(&async__registry_lock);
}

void async__end_relief(async_executor *executor)
{
    unsigned *added = &executor->registration->drain.added_threads;
    pthread_mutex_lock(&async__registry_lock);
    if (*added)
        add_threads(executor, -(int)*added);
    *added = 0;
    pthread_mutex_unlock(&async__registry_lock);
}

static bool is_overdue(async_future *call, int64_t noticed, void *start)
{
    int64_t limit = call->executor ? atomic_load(&call->executor->adopter_limit) : NEVER;
    return clock_now() >=
           (limit == NEVER ? noticed + RETURNED_FUTURE_GRACE : clock_add(*(int64_t *)start, limit));
}

static struct failure *explain(const async_future *call)
{
    const char *name = call->function->name;
    return async__failure(
        ASYNC_ESHUTDOWN, name,
        "the future that %s returned was still pending when the runtime shut down", name);
}

size_t async__fail_overdue_adopters(int64_t start)
{
    struct array calls = {0};
    struct tally tally = {0};
    size_t failed = 0;
    async__adopters_select(start, is_overdue, &start, &calls);
    for (size_t i = 0; i < calls.count; i++) {
        async_future *call = ((async_future **)calls.items)[i];
        if (call->executor &&
            !async_executor_config(call->executor).wait_for_tasks_to_complete_on_shutdown)
            async_future_cancel(call);
        if (async__abandon_adopter(call, explain)) {
            async__tally_add(&tally, call->function);
            failed++;
        }
        future_drop_reference(call);
    }
    array_free(&calls);
    if (failed) {
        flockfile(stderr);
        (void)fputs("asyncgen: no longer waiting for the futures that these calls returned\n",
                    stderr);
        async__tally_write(&tally, "pending", stderr);
        funlockfile(stderr);
    }
    return failed;
}
