#include "api/drain.h"

#include "api/registry.h"
#include "api/shutdown.h"
#include "executor/report.h"
#include "io/poller.h"
#include "time/delay.h"

#define TIMER_GRACE SECOND
#define FIRST_NOTICE (3 * SECOND)
#define NOTICE_INTERVAL (30 * SECOND)

struct drain {
    int64_t start, next_notice;
    int code;
    bool exiting;
};

static bool is_at_rest(async_executor *executor)
{
    return async__executor_is_idle(executor) && !atomic_load(&executor->queue.delayed);
}

static void announce(const char *news, async_executor *executor)
{
    flockfile(stderr);
    (void)fprintf(stderr, "asyncgen: %s ", news);
    async__report_dump(executor, stderr);
    async__report_delayed(executor, stderr);
    funlockfile(stderr);
}

/* Waits until `done`, or gives the executor up. Returns its activity as of that moment. */
static uint64_t await(struct drain *drain, async_executor *executor,
                      bool (*done)(async_executor *executor))
{
    struct async_config config = async_executor_config(executor);
    int64_t deadline = clock_add(drain->start, config.await_termination.ns);
    while (!executor->registration->abandoned) {
        pthread_mutex_lock(&executor->lock);
        bool reached =
            async__executor_await(executor, done, clock_earlier(deadline, drain->next_notice));
        uint64_t activity = executor->activity;
        bool busy = async__executor_is_busy(executor);
        pthread_mutex_unlock(&executor->lock);
        if (reached)
            return activity;
        if (clock_now() < deadline) {
            announce("still waiting for", executor);
            /* From 2.41, glibc holds a second exit back until the first is over. */
            if (drain->exiting)
                (void)fputs(
                    "  (the process is exiting, so a body that calls exit may itself be waiting)\n",
                    stderr);
            drain->next_notice = clock_after(NOTICE_INTERVAL);
        } else if (!busy) {
            /* The limit is on calls, and these threads are only on their way to rest. */
            deadline = clock_after(10 * MILLISECOND);
        } else {
            announce("await-termination has run out for", executor);
            executor->registration->abandoned = true;
            drain->code = ASYNC_ETIMEOUT;
            async__halt(executor, GATE_STOPPED, ASYNC_ESHUTDOWN);
        }
    }
    return 0;
}

/* Executors feed each other, so all are at rest only if none stirred between two rounds. */
static void await_rest(struct drain *drain)
{
    uint64_t before, after = 0;
    do {
        before = after;
        after = 0;
        FOR_EACH_EXECUTOR (executor, true)
            after += await(drain, executor, is_at_rest) + 1;
    } while (after != before);
}

int async__drain(bool exiting)
{
    int64_t start = clock_now();
    struct drain drain = {start, start + FIRST_NOTICE, 0, exiting};
    pthread_mutex_lock(&async__registry_lock);
    async__registry_set_gates(GATE_PAUSED, 0);
    pthread_mutex_unlock(&async__registry_lock);

    async__set_horizon(start + TIMER_GRACE);
    async__revoke_delayed(NULL, ASYNC_ESHUTDOWN);
    FOR_EACH_EXECUTOR (executor, true) {
        if (!async_executor_config(executor).wait_for_tasks_to_complete_on_shutdown)
            async__halt(executor, GATE_STOPPED, ASYNC_ECANCELLED);
        else if (async_loop_fd(executor) >= 0) /* nothing says that it will be run again */
            async__halt(executor, 0, ASYNC_ESHUTDOWN);
    }
    await_rest(&drain);
    /* Bodies may have been relying on timeouts and I/O until now. Failing those may fire stages. */
    async__poller_set_closed(true);
    await_rest(&drain);
    async__timers_set_closed(true);
    await_rest(&drain);

    pthread_mutex_lock(&async__registry_lock);
    async__registry_set_gates(GATE_CLOSED, 0);
    pthread_mutex_unlock(&async__registry_lock);
    FOR_EACH_EXECUTOR (executor, true) {
        await(&drain, executor, async__executor_has_ended);
        if (executor->kind->reap)
            executor->kind->reap(executor);
    }
    return drain.code;
}

void async__reopen(void)
{
    async__set_horizon(NEVER);
    async__timers_set_closed(false);
    async__poller_set_closed(false);
    async__registry_reopen();
}

void async__report_abandoned(const char *exiting_function)
{
    (void)fprintf(stderr, "asyncgen: exit from %s abandons the calls in progress\n",
                  exiting_function);
    /* The calls are not failed, for a waiter that woke could race this exit with its own. */
    FOR_EACH_EXECUTOR (executor, false) {
        pthread_mutex_lock(&executor->lock);
        bool busy = async__executor_is_busy(executor);
        pthread_mutex_unlock(&executor->lock);
        if (busy)
            announce("abandoned in", executor);
    }
}
