/*
 * Carrying the runtime through the forks that make a daemon. It is brought to a state with no
 * threads and no call in progress. The child then keeps all of it, and starts the threads again.
 */
#include "api/exit.h"
#include "api/process.h"
#include "api/registry.h"
#include "api/stores.h"
#include "future/last_error.h"
#include "io/poller.h"
#include "os/barrier.h"
#include "os/fork.h"
#include "os/scheduling.h"
#include "os/starter.h"
#include "stored/attachment.h"
#include "task/resources.h"
#include "time/delay.h"

#define POLL_INTERVAL (10 * MILLISECOND)

static bool has_threads(const async_executor *executor)
{
    return executor->kind->awake_threads != NULL;
}

/* A loop's queued calls can wait, since no thread of the runtime's is involved. */
static bool is_quiet(async_executor *executor)
{
    return has_threads(executor) ? async__executor_is_idle(executor) : !executor->foreign_calls;
}

/* Executors feed each other, so all are quiet only if none stirred between two rounds. */
static bool await_quiet(int64_t deadline)
{
    uint64_t before, after = 0;
    bool quiet = true;
    do {
        before = after;
        after = 0;
        FOR_EACH_EXECUTOR (executor, true) {
            pthread_mutex_lock(&executor->lock);
            quiet = quiet && async__executor_await(executor, is_quiet, deadline);
            after += executor->activity + 1;
            pthread_mutex_unlock(&executor->lock);
        }
    } while (quiet && after != before);
    return quiet;
}

static void pause_timers_and_io(bool paused)
{
    async__timers_set_paused(paused);
    async__poller_set_paused(paused);
}

/* Bodies may depend on timers and I/O, so those stop last, and start again if a call slips in. */
static bool come_to_rest(int64_t deadline)
{
    while (await_quiet(clock_later(deadline, clock_after(POLL_INTERVAL)))) {
        async__stores_stop();
        pause_timers_and_io(true);
        if (await_quiet(clock_after(POLL_INTERVAL)))
            return true;
        pause_timers_and_io(false);
        if (clock_now() >= deadline)
            break;
    }
    return false;
}

static void end_threads(void)
{
    async__stores_stop();
    FOR_EACH_EXECUTOR (executor, true)
        if (has_threads(executor))
            async__executor_set_gate(executor, GATE_CLOSED, 0);
    FOR_EACH_EXECUTOR (executor, true) {
        if (!has_threads(executor))
            continue;
        pthread_mutex_lock(&executor->lock);
        async__executor_await(executor, async__executor_has_ended, NEVER);
        pthread_mutex_unlock(&executor->lock);
        executor->kind->reap(executor);
    }
    async__resources_close_others();
    async__resources_close_own();
    async__barrier_join();
    async__starter_keep(false);
}

static void accept_calls_again(void)
{
    async__hold_repeats(false);
    pthread_mutex_lock(&async__registry_lock);
    async__registry_set_gates(0, GATE_PAUSED);
    async__stores_apply(false);
    async__give_up_turn_to_end();
    pthread_mutex_unlock(&async__registry_lock);
}

int async_daemon_prepare(async_duration limit)
{
    int64_t deadline = clock_after(limit.ns);
    if (is_inside_runtime())
        return async__explain(
            ASYNC_EDEADLOCK,
            "async_daemon_prepare was called from a body or a stage, which it would wait for");
    if (async__forks_keep_state || !async__take_turn_to_end())
        return async__explain(
            ASYNC_EINVAL,
            "async_daemon_prepare has been called already, or the process is exiting");
    pthread_mutex_lock(&async__registry_lock);
    async__registry_set_gates(GATE_PAUSED, 0);
    pthread_mutex_unlock(&async__registry_lock);
    async__hold_repeats(true);
    if (!come_to_rest(deadline)) {
        accept_calls_again();
        return async__explain(
            ASYNC_ETIMEOUT,
            "calls are still running, so the runtime cannot be carried through a fork");
    }
    struct hold hold;
    hold_begin(&hold, NULL);
    end_threads();
    hold_end(&hold);
    async__forks_keep_state = true;
    async__exit_set_paused(true);
    return 0;
}

int async_daemon_resume(void)
{
    if (!async__forks_keep_state)
        return async__explain(ASYNC_EINVAL,
                              "async_daemon_prepare has not succeeded on this thread");
    async__forks_keep_state = false;
    async__exit_set_paused(false);
    pthread_mutex_lock(&async__registry_lock);
    if (atomic_load(&async__started)) {
        async__scheduling_remember();
        async__process_start();
    }
    pthread_mutex_unlock(&async__registry_lock);
    FOR_EACH_EXECUTOR (executor, true) {
        /*
         * One that the program has shut down closes again by itself, once it has no delayed calls.
         */
        unsigned gate = atomic_load(&executor->gate);
        if (has_threads(executor) && !(gate & GATE_STOPPED))
            async__executor_set_gate(executor, 0, GATE_CLOSED);
        struct async_config config = async_executor_config(executor);
        if (config.prestart && !executor->registration->retired)
            async__executor_configure(executor, &config);
    }
    accept_calls_again();
    pause_timers_and_io(false);
    return 0;
}
