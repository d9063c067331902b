#include "api/drain.h"

#include "api/give_up.h"
#include "api/registry.h"
#include "api/request.h"
#include "api/shutdown.h"
#include "executor/report.h"
#include "executor/stragglers.h"
#include "io/poller.h"
#include "os/barrier.h"
#include "os/starter.h"
#include "task/adopters.h"
#include "task/resources.h"
#include "time/delay.h"

#define POLL_INTERVAL (10 * MILLISECOND)
#define FIRST_NOTICE (3 * SECOND)
#define NOTICE_INTERVAL (30 * SECOND)

struct drain {
    int64_t start, next_tick, next_notice;
    int code;
    void (*on_tick)(void);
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

static int64_t deadline_of(const struct drain *drain, async_executor *executor)
{
    int64_t limit = async_executor_config(executor).await_termination.ns;
    /* A stop cancels the running calls too. */
    if (executor->registration->drain.stopped_before)
        limit = clock_earlier(limit, CANCELLED_GRACE);
    return clock_add(drain->start, limit);
}

/* The limit is on calls, so it does not apply to threads that are only on their way to rest. */
static void abandon_if_late(struct drain *drain, async_executor *executor)
{
    struct drain_notes *notes = &executor->registration->drain;
    if (notes->abandoned || clock_now() < deadline_of(drain, executor))
        return;
    pthread_mutex_lock(&executor->lock);
    bool busy = async__executor_is_busy(executor);
    pthread_mutex_unlock(&executor->lock);
    if (!busy)
        return;
    announce(notes->stopped_before ? "no longer waiting for the stopped"
                                   : "await-termination has run out for",
             executor);
    notes->abandoned = true;
    drain->code = ASYNC_ETIMEOUT;
    async__halt(executor, GATE_STOPPED, ASYNC_ESHUTDOWN);
}

/* Looks at every executor, since the one that is being waited for may depend on any other. */
static void tick_if_due(struct drain *drain)
{
    if (clock_now() < drain->next_tick)
        return;
    drain->on_tick();
    FOR_EACH_EXECUTOR (executor, true) {
        abandon_if_late(drain, executor);
        if (!executor->registration->drain.abandoned)
            async__relieve_queue(executor, drain->start);
    }
    drain->next_tick = clock_after(DRAIN_TICK);
}

static bool notice_is_due(struct drain *drain)
{
    bool due = clock_now() >= drain->next_notice;
    if (due)
        drain->next_notice = clock_after(NOTICE_INTERVAL);
    return due;
}

enum goal {
    AT_REST,
    ENDED
};

/* Needs the lock. */
static bool only_stragglers_remain(const struct drain *drain, async_executor *executor,
                                   enum goal goal)
{
    if (async__queue_entries(&executor->queue) || atomic_load(&executor->queue.delayed))
        return false;
    ptrdiff_t held = async__threads_held_by_stragglers(executor, drain->start);
    return held >= 0 && (goal == AT_REST || executor->threads.alive == (size_t)held);
}

/* Waits for the goal, or gives the executor up. Returns its activity as of that moment. */
static uint64_t await(struct drain *drain, async_executor *executor, enum goal goal)
{
    bool (*done)(async_executor *) = goal == AT_REST ? is_at_rest : async__executor_has_ended;
    for (int64_t until = 0; !executor->registration->drain.abandoned;) {
        pthread_mutex_lock(&executor->lock);
        bool reached = until ? async__executor_await(executor, done, until) : done(executor);
        bool held_up = !reached && only_stragglers_remain(drain, executor, goal);
        uint64_t activity = executor->activity;
        pthread_mutex_unlock(&executor->lock);
        if (held_up) {
            async__name_stragglers(drain->start);
            drain->code = ASYNC_ETIMEOUT;
        }
        if (reached || held_up)
            return activity;
        abandon_if_late(drain, executor);
        tick_if_due(drain);
        if (!executor->registration->drain.abandoned && notice_is_due(drain)) {
            announce("still waiting for", executor);
            (void)fputs(
                "  A body that loops should return once async_shutdown_requested() is true.\n",
                stderr);
        }
        until = clock_earlier(drain->next_tick, clock_later(deadline_of(drain, executor),
                                                            clock_after(POLL_INTERVAL)));
    }
    return 0;
}

/* Returns false, at once, if there are none. */
static bool await_adopters_briefly(struct drain *drain)
{
    if (!async__adopters_remain())
        return false;
    if (async__fail_overdue_adopters(drain->start))
        drain->code = ASYNC_ETIMEOUT;
    else
        async__event_wait(&(struct event){0}, clock_after(POLL_INTERVAL));
    tick_if_due(drain);
    return true;
}

/* Executors feed each other, so all are at rest only if none stirred between two rounds. */
static void await_rest(struct drain *drain)
{
    uint64_t before, after = 0;
    do {
        before = after && !await_adopters_briefly(drain) ? after : 0;
        after = 0;
        FOR_EACH_EXECUTOR (executor, true)
            after += await(drain, executor, AT_REST) + 1;
    } while (after != before);
}

static void set_gates(unsigned gate)
{
    pthread_mutex_lock(&async__registry_lock);
    async__registry_set_gates(gate, 0);
    pthread_mutex_unlock(&async__registry_lock);
}

int async__drain(void (*on_tick)(void))
{
    int64_t start = clock_now();
    struct drain drain = {start, start + DRAIN_TICK, start + FIRST_NOTICE + DRAIN_TICK, 0, on_tick};
    set_gates(GATE_PAUSED);
    async__set_shutdown_in_progress(true);
    async__set_horizon(start + TIMER_GRACE);
    async__revoke_delayed(NULL, ASYNC_ESHUTDOWN);
    FOR_EACH_EXECUTOR (executor, true) {
        executor->registration->drain.stopped_before = atomic_load(&executor->gate) & GATE_STOPPED;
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

    set_gates(GATE_CLOSED);
    FOR_EACH_EXECUTOR (executor, true) {
        await(&drain, executor, ENDED);
        async__end_relief(executor);
        if (executor->kind->reap)
            executor->kind->reap(executor);
    }
    /* A call that was given up on may be using its thread's resources. */
    if (!drain.code)
        async__resources_close_others();
    async__resources_close_own();
    async__stragglers_sweep();
    async__barrier_join();
    async__starter_keep(false);
    return drain.code;
}

void async__reopen(void)
{
    async__set_horizon(NEVER);
    async__timers_set_closed(false);
    async__poller_set_closed(false);
    async__registry_reopen();
    async__set_shutdown_in_progress(false);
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
