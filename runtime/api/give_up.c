#include "api/give_up.h"

#include "api/registry.h"
#include "api/shutdown.h"
#include "executor/cancel.h"
#include "executor/refuse.h"
#include "executor/stragglers.h"
#include "task/adopters.h"

int64_t async__straggler_cutoff(int64_t start)
{
    int64_t cutoff = clock_now() - CANCELLED_GRACE;
    return cutoff >= start ? cutoff : 0;
}

void async__name_stragglers(int64_t start)
{
    struct tally tally = {0};
    async__stragglers_give_up(async__straggler_cutoff(start), &tally);
    if (!tally.calls[0])
        return;
    flockfile(stderr);
    (void)fputs("asyncgen: no longer waiting for calls that were cancelled or timed out, but have "
                "not returned\n",
                stderr);
    async__tally_write(&tally, "running", stderr);
    funlockfile(stderr);
}

/* Lets the pool have one more thread than the `held` that it has. */
static void grow(async_executor *executor, size_t held)
{
    struct drain_notes *notes = &executor->registration->drain;
    pthread_mutex_lock(&async__registry_lock); /* so that a retuning is not undone */
    struct async_config config = async_executor_config(executor);
    config.max_pool_size++;
    notes->added_to_max++;
    for (; config.core_pool_size <= held && config.core_pool_size < config.max_pool_size;
         config.core_pool_size++)
        notes->added_to_core++;
    async__executor_configure(executor, &config);
    pthread_mutex_unlock(&async__registry_lock);
}

/* Wakes or starts a thread if it may. Returns whether the executor has stirred since `activity`. */
static bool rouse(async_executor *executor, uint64_t activity)
{
    pthread_mutex_lock(&executor->lock);
    async__executor_retune(executor);
    if (executor->kind->prestart)
        executor->kind->prestart(executor);
    bool stirred = executor->activity != activity;
    pthread_mutex_unlock(&executor->lock);
    return stirred;
}

void async__relieve_queue(async_executor *executor, int64_t start)
{
    struct holdups holdups = async__holdups_of(executor, async__straggler_cutoff(start));
    if (holdups.cause != BY_STRAGGLERS || !(holdups.has_queued || holdups.has_line) ||
        (!holdups.threads && executor->kind->awake_threads) || rouse(executor, holdups.activity))
        return;
    async__name_stragglers(start);
    /* Where calls run one at a time, the program may depend on that. */
    unsigned places = atomic_load(&executor->places);
    if (places > 1 && places < ASYNC_MAX_THREADS &&
        executor->registration->drain.added_to_max < holdups.threads)
        grow(executor, holdups.threads);
    else if (holdups.has_queued)
        async__evict_all(executor, ASYNC_ESHUTDOWN);
    else if (places <= 1) /* its queue holds nothing, so only closing it turns submitters away */
        async__halt(executor, 0, ASYNC_ESHUTDOWN);
}

/* The program may have made the size smaller meanwhile. */
static unsigned reduced(unsigned size, unsigned by, unsigned least)
{
    return size > least + by ? size - by : least;
}

void async__end_relief(async_executor *executor)
{
    struct drain_notes *notes = &executor->registration->drain;
    if (!notes->added_to_max)
        return;
    pthread_mutex_lock(&async__registry_lock);
    struct async_config config = async_executor_config(executor);
    config.core_pool_size = reduced(config.core_pool_size, notes->added_to_core, 0);
    config.max_pool_size = reduced(config.max_pool_size, notes->added_to_max,
                                   config.core_pool_size ? config.core_pool_size : 1);
    async__executor_configure(executor, &config);
    notes->added_to_core = notes->added_to_max = 0;
    pthread_mutex_unlock(&async__registry_lock);
}

struct times {
    int64_t start, now;
};

static bool is_overdue(async_future *call, int64_t noticed, void *context)
{
    const struct times *times = context;
    int64_t limit = call->executor ? atomic_load(&call->executor->adopter_limit) : NEVER;
    return times->now >=
           (limit == NEVER ? noticed + RETURNED_FUTURE_GRACE : clock_add(times->start, limit));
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
    async__adopters_select(start, is_overdue, &(struct times){start, clock_now()}, &calls);
    for (size_t i = 0; i < calls.count; i++) {
        async_future *call = ((async_future **)calls.items)[i];
        if (call->executor &&
            !async_executor_config(call->executor).wait_for_tasks_to_complete_on_shutdown)
            async_future_cancel(call);
        if (async__abandon_adopter(call, explain)) {
            async__tally_add(&tally, call->function, origin_of(call));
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
