#include "api/shutdown.h"

#include "api/registry.h"
#include "api/request.h"
#include "executor/cancel.h"
#include "executor/refuse.h"
#include "future/last_error.h"
#include "loop/loop.h"
#include "stored/attachment.h"
#include "time/delay.h"
#include "wait/stall.h"

#define STORE_POLL_INTERVAL (5 * MILLISECOND)

static void stop_taking_calls(async_executor *executor)
{
    const struct attachment *attachment = atomic_load(&executor->attachment);
    if (attachment)
        attachment->provider->wind_down(attachment->state);
}

size_t async__halt(async_executor *executor, unsigned gate, int code)
{
    async__executor_set_gate(executor, GATE_CLOSED | gate, 0);
    stop_taking_calls(executor);
    async__announce_shutdown();
    if (gate & GATE_STOPPED)
        async__announce_stop();
    size_t queued = async__evict_all(executor, code);
    return queued + async__revoke_delayed(executor, code);
}

void async_executor_shutdown(async_executor *executor)
{
    async__executor_set_gate(executor, GATE_DRAINING, 0);
    stop_taking_calls(executor);
    async__announce_shutdown();
    async__revoke_delayed(executor, ASYNC_ESHUTDOWN);
}

size_t async_executor_stop(async_executor *executor)
{
    return async__halt(executor, GATE_DRAINING | GATE_STOPPED, ASYNC_ECANCELLED);
}

void async_loop_close(async_executor *loop)
{
    if (async_loop_fd(loop) < 0)
        return;
    async__halt(loop, GATE_DRAINING, ASYNC_ESHUTDOWN);
    pthread_mutex_lock(&loop->lock);
    async__loop_close((struct loop *)loop);
    pthread_mutex_unlock(&loop->lock);
}

/* When the calling thread, which began to wait at `start`, counts as one of the executor's own. */
static int64_t own_thread_from(async_executor *executor, int64_t start)
{
    bool certain = true;
    if (!async__executor_is_current(executor) && !async__executor_runs_here(executor, &certain))
        return NEVER;
    return certain ? start : start + SECOND;
}

static int await(async_executor *executor, bool (*done)(async_executor *executor),
                 async_duration limit)
{
    int64_t start = clock_now(), deadline = clock_after(limit.ns);
    prepare_to_wait();
    for (;;) {
        int64_t now = clock_now(), own_from = own_thread_from(executor, start);
        pthread_mutex_lock(&executor->lock);
        int64_t until = clock_earlier(deadline, own_from);
        bool reached = async__executor_await(executor, done, clock_earlier(until, now + SECOND));
        pthread_mutex_unlock(&executor->lock);
        if (reached)
            return 0;
        if (own_from <= now)
            return async__explain(ASYNC_EDEADLOCK, "a thread of executor \"%s\" cannot wait for it",
                                  executor->name);
        async__check_executor_for_stall(executor);
        if (deadline == until && clock_now() >= deadline)
            return async__explain(ASYNC_ETIMEOUT, "executor \"%s\" is still busy", executor->name);
    }
}

static bool has_nothing_to_run(async_executor *executor)
{
    return async__executor_is_idle(executor) && !atomic_load(&executor->queue.held);
}

/* Returns 0, ASYNC_ETIMEOUT if the store has calls or may come back, or why it cannot be asked. */
static int check_store_is_idle(async_executor *executor)
{
    struct async_store_stats stats;
    if (!executor_stores(executor) || atomic_load(&executor->gate))
        return 0;
    int code = async_executor_store_stats(executor, &stats);
    return code == ASYNC_ESTORE || stats.waiting || stats.retrying || stats.running ? ASYNC_ETIMEOUT
                                                                                    : code;
}

int async_executor_await_idle(async_executor *executor, async_duration limit)
{
    for (int64_t deadline = clock_after(limit.ns);;) {
        int code = await(executor, has_nothing_to_run, limit);
        int64_t asked = clock_now();
        if (code || (code = check_store_is_idle(executor)) != ASYNC_ETIMEOUT)
            return code;
        int64_t now = clock_now();
        if (now >= deadline)
            return async__explain(ASYNC_ETIMEOUT,
                                  "the store of executor \"%s\" still has calls, or cannot be read",
                                  executor->name);
        /* However long the store takes to count, that is at most a fifth of the time. */
        sleep_until(clock_earlier(deadline, now + STORE_POLL_INTERVAL + 4 * (now - asked)));
        limit.ns = deadline == NEVER ? NEVER : deadline - clock_now();
    }
}

int async_executor_await_termination(async_executor *executor, async_duration limit)
{
    int code = await(executor, async__executor_has_ended, limit);
    if (!code && executor->kind->reap)
        executor->kind->reap(executor);
    return code;
}

int async_executor_destroy(async_executor *executor)
{
    if (!executor)
        return 0;
    pthread_mutex_lock(&async__registry_lock);
    bool is_default = async__registry_find("default", true) == executor;
    pthread_mutex_unlock(&async__registry_lock);
    if (is_default || !executor->counted.made_in_code)
        return async__explain(ASYNC_EINVAL, "executor \"%s\" %s", executor->name,
                              executor->counted.made_in_code ? "is the default"
                                                             : "belongs to the settings");
    if (async__executor_is_current(executor))
        return async__explain(ASYNC_EDEADLOCK, "a thread of executor \"%s\" cannot destroy it",
                              executor->name);

    async_loop_close(executor);
    async_executor_shutdown(executor);
    async_executor_await_termination(executor, ASYNC_FOREVER);
    pthread_mutex_lock(&async__registry_lock);
    bool unlisted = async__registry_remove(executor);
    pthread_mutex_unlock(&async__registry_lock);
    if (unlisted)
        executor_release(executor);
    return 0;
}
