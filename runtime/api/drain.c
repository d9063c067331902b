#include "api/drain.h"

#include "api/give_up.h"
#include "api/quiet.h"
#include "api/registry.h"
#include "api/request.h"
#include "api/shutdown.h"
#include "executor/refuse.h"
#include "executor/report.h"
#include "executor/stragglers.h"
#include "future/firing.h"
#include "io/poller.h"
#include "os/barrier.h"
#include "os/starter.h"
#include "policy/held.h"
#include "policy/limit.h"
#include "stored/attachment.h"
#include "task/adopters.h"
#include "task/resources.h"
#include "time/delay.h"

#define POLL_INTERVAL (10 * MILLISECOND)
#define SKIP_INTERVAL (200 * MICROSECOND)
#define FIRST_NOTICE (3 * SECOND)
#define NOTICE_INTERVAL (30 * SECOND)

struct drain {
    int64_t start, next_tick, next_notice;
    void (*on_tick)(void);
    bool skips_time; /* a test had frozen the clock, and will not advance it now */
    int64_t last_skip, held_still_since;
    bool left_calls_running, failed_calls;
    bool lost_calls; /* some that it left running will not be given back to a store */
    /* What the current round of await_rest has found. */
    bool had_to_wait, held_up_by_adopters;
};

static atomic_bool last_drain_lost_calls;

static bool is_at_rest(async_executor *executor)
{
    return async__executor_is_idle(executor) && !atomic_load(&executor->queue.delayed);
}

static bool is_busy(async_executor *executor)
{
    pthread_mutex_lock(&executor->lock);
    bool busy = async__executor_is_busy(executor);
    pthread_mutex_unlock(&executor->lock);
    return busy;
}

static void announce(const char *news, async_executor *executor)
{
    flockfile(stderr);
    (void)fprintf(stderr, "asyncgen: %s ", news);
    async__report_dump(executor, stderr);
    async__report_held(executor, stderr);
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
    if (notes->abandoned || clock_now() < deadline_of(drain, executor) || !is_busy(executor))
        return;
    announce(notes->stopped_before ? "no longer waiting for the stopped"
                                   : "await-termination has run out for",
             executor);
    notes->abandoned = drain->left_calls_running = true;
    drain->lost_calls |= !executor->is_durable;
    async__halt(executor, GATE_STOPPED, ASYNC_ESHUTDOWN);
}

/* Returns false if it is not for a test, or has no timer to skip to. */
static bool skip_to_next_timer(struct drain *drain)
{
    int64_t next = drain->skips_time ? async__timers_next() : NEVER;
    if (next == NEVER || next <= async__timeline_now())
        return false;
    drain->last_skip = clock_now();
    async__timeline_skip_to(next);
    async__timers_hasten(NULL);
    return true;
}

/* Looks at every executor, since the one that is being waited for may depend on any other. */
static void tick_if_due(struct drain *drain)
{
    if (clock_now() < drain->next_tick)
        return;
    drain->on_tick();
    /* A body that is at work gets a second before its timeout may run out, as in an advance. */
    if (drain->skips_time &&
        (clock_now() - drain->last_skip >= SECOND || async__threads_are_blocked()))
        skip_to_next_timer(drain);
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

static bool is_at_work(const struct drain *drain, async_executor *executor)
{
    return is_busy(executor) && !executor->registration->drain.abandoned &&
           !async__holdups_of(executor, async__straggler_cutoff(drain->start)).cause;
}

/* Names the others too, since the bodies in `awaited` may only be waiting for theirs. */
static void give_notice(const struct drain *drain, async_executor *awaited)
{
    FOR_EACH_EXECUTOR (executor, true) {
        if (executor == awaited || is_at_work(drain, executor))
            announce("still waiting for", executor);
    }
    (void)fputs("  A body that loops should return once async_shutdown_requested() is true.\n",
                stderr);
}

enum goal {
    AT_REST,
    ENDED
};

static void leave_stragglers(struct drain *drain)
{
    async__name_stragglers(drain->start);
    drain->left_calls_running = drain->lost_calls = true;
}

/*
 * Whether the executor is as near to the goal as it can come without the drain giving up on more.
 */
static bool is_held_up(struct drain *drain, async_executor *executor, enum goal goal)
{
    struct holdups holdups = async__holdups_of(executor, async__straggler_cutoff(drain->start));
    if (!holdups.cause || holdups.has_delayed)
        return false;
    if (holdups.cause == BY_ADOPTERS) {
        drain->held_up_by_adopters = true;
        /* A call that was left running has gone on after all, and no later round will do this. */
        if (goal == ENDED && async__fail_overdue_adopters(drain->start))
            drain->failed_calls = true;
        return goal == AT_REST;
    }
    if (holdups.has_queued || holdups.has_line || (goal == ENDED && holdups.has_other_threads))
        return false;
    leave_stragglers(drain);
    return true;
}

/* Waits for the goal, or gives the executor up. Returns its activity as of that moment. */
static uint64_t await(struct drain *drain, async_executor *executor, enum goal goal)
{
    bool (*done)(async_executor *) = goal == AT_REST ? is_at_rest : async__executor_has_ended;
    for (int64_t until = 0; !executor->registration->drain.abandoned;) {
        pthread_mutex_lock(&executor->lock);
        bool reached = until ? async__executor_await(executor, done, until) : done(executor);
        uint64_t activity = executor->activity;
        pthread_mutex_unlock(&executor->lock);
        if (reached || is_held_up(drain, executor, goal))
            return activity;
        drain->had_to_wait = true;
        abandon_if_late(drain, executor);
        tick_if_due(drain);
        if (!executor->registration->drain.abandoned && notice_is_due(drain))
            give_notice(drain, executor);
        until = clock_earlier(drain->next_tick, clock_later(deadline_of(drain, executor),
                                                            clock_after(POLL_INTERVAL)));
    }
    return 0;
}

/* Whether a thread of the program's is still running the stages of a call that was an adopter. */
static bool stages_remain(struct drain *drain)
{
    size_t threads = async__counted_firings();
    if (!threads)
        return false;
    if (async__stragglers_of(NULL, async__straggler_cutoff(drain->start)) >= threads) {
        leave_stragglers(drain);
        return false;
    }
    if (notice_is_due(drain))
        (void)fputs("asyncgen: still waiting for stages that are running on a thread which settled "
                    "a promise\n",
                    stderr);
    return true;
}

/* Returns false, at once, if there are none. */
static bool await_adopters_briefly(struct drain *drain)
{
    if (!async__adopters_remain() && !stages_remain(drain))
        return false;
    if (async__fail_overdue_adopters(drain->start))
        drain->failed_calls = true;
    else
        sleep_until(clock_after(POLL_INTERVAL));
    tick_if_due(drain);
    return true;
}

/* Returns false, at once, unless some call is waiting to be retried or for its rate. */
static bool await_timed_holds_briefly(struct drain *drain)
{
    bool any = async__limits_await_time();
    FOR_EACH_EXECUTOR (executor, true) {
        any = any || atomic_load(&executor->queue.backing_off);
        if (any && atomic_load(&executor->queue.held) && notice_is_due(drain))
            announce("still waiting for", executor);
    }
    if (!any)
        return false;
    drain->held_still_since = 0;
    sleep_until(clock_after(skip_to_next_timer(drain) ? SKIP_INTERVAL : POLL_INTERVAL));
    tick_if_due(drain);
    return true;
}

/*
 * With nothing else left, a call is held back either for a moment, or behind one that the drain has
 * given up on. Returns false, at once, if there are none.
 */
static bool await_other_holds_briefly(struct drain *drain)
{
    bool any = false;
    if (!drain->held_still_since)
        drain->held_still_since = clock_now();
    bool stuck = clock_now() - drain->held_still_since >= SECOND;
    FOR_EACH_EXECUTOR (executor, true) {
        if (executor->registration->drain.abandoned || !atomic_load(&executor->queue.held))
            continue;
        any = true;
        if (stuck &&
            async__evict_held(executor, ASYNC_ESHUTDOWN,
                              "the call that has its key or its concurrency-limit has not ended"))
            drain->failed_calls = true;
    }
    if (any) {
        sleep_until(clock_after(POLL_INTERVAL));
        tick_if_due(drain);
    }
    return any;
}

/* Returns a number that is not 0, and that changes whenever any executor stirs. */
static uint64_t await_each(struct drain *drain)
{
    uint64_t activity = 1;
    drain->had_to_wait = drain->held_up_by_adopters = false;
    FOR_EACH_EXECUTOR (executor, true)
        activity += await(drain, executor, AT_REST) + 1;
    return activity;
}

/*
 * Executors feed each other, so all are at rest only if none stirred between two rounds. Until
 * then the future that a call returned may only be waiting for other calls, so no time counts
 * against it. One more round follows the last adopter or held call, which may have left stages
 * behind.
 */
static void await_rest(struct drain *drain)
{
    bool none_left = false;
    for (uint64_t before = 0, after;; before = after) {
        after = await_each(drain);
        bool at_rest = after == before && !drain->had_to_wait;
        if (at_rest && none_left && !drain->held_up_by_adopters)
            return;
        if (!at_rest)
            drain->held_still_since = 0;
        none_left = at_rest && !await_timed_holds_briefly(drain) &&
                    !await_adopters_briefly(drain) && !await_other_holds_briefly(drain);
    }
}

static void set_gates(unsigned gate)
{
    pthread_mutex_lock(&async__registry_lock);
    async__registry_set_gates(gate, 0);
    pthread_mutex_unlock(&async__registry_lock);
}

/* A provider says itself what it is waiting for, so that time brings no notice about executors. */
static void stop_stores(struct drain *drain)
{
    int64_t began = clock_now();
    async__stores_stop();
    drain->next_notice += clock_now() - began;
}

int async__drain(void (*on_tick)(void))
{
    int64_t start = clock_now();
    struct drain drain = {.start = start,
                          .next_tick = start + DRAIN_TICK,
                          .next_notice = start + FIRST_NOTICE + DRAIN_TICK,
                          .on_tick = on_tick,
                          .last_skip = start,
                          .skips_time = async__timeline_is_frozen()};
    set_gates(GATE_PAUSED);
    async__stores_wind_down();
    async__set_shutdown_in_progress(true);
    async__set_horizon(timeline_after(TIMER_GRACE));
    async__revoke_delayed(NULL, ASYNC_ESHUTDOWN);
    async__timeline_set_skipping(drain.skips_time);
    async__timeline_resume();
    async__timers_hasten(NULL);
    FOR_EACH_EXECUTOR (executor, true) {
        executor->registration->drain.stopped_before = atomic_load(&executor->gate) & GATE_STOPPED;
        if (!async_executor_config(executor).wait_for_tasks_to_complete_on_shutdown)
            async__halt(executor, GATE_STOPPED, ASYNC_ECANCELLED);
        else if (async_loop_fd(executor) >= 0) /* nothing says that it will be run again */
            async__halt(executor, 0, ASYNC_ESHUTDOWN);
    }
    await_rest(&drain);
    /* Recording the last results may fire stages, and those may store calls again. */
    stop_stores(&drain);
    /* Bodies may have been relying on timeouts and I/O until now. Failing those may fire stages. */
    async__poller_set_closed(true);
    await_rest(&drain);
    async__timers_set_closed(true);
    await_rest(&drain);

    set_gates(GATE_CLOSED);
    stop_stores(&drain);
    FOR_EACH_EXECUTOR (executor, true) {
        await(&drain, executor, ENDED);
        async__end_relief(executor);
        if (executor->kind->reap)
            executor->kind->reap(executor);
    }
    /* A call that was given up on may be using its thread's resources. */
    if (!drain.left_calls_running)
        async__resources_close_others();
    async__resources_close_own();
    async__timeline_set_skipping(false);
    async__stragglers_sweep();
    async__barrier_join();
    async__starter_keep(false);
    atomic_store(&last_drain_lost_calls, drain.lost_calls || drain.failed_calls);
    return drain.left_calls_running || drain.failed_calls ? ASYNC_ETIMEOUT : 0;
}

bool async__drain_lost_calls(void)
{
    return atomic_load(&last_drain_lost_calls);
}

void async__reopen(void)
{
    async__set_horizon(NEVER);
    async__limits_forget_starts();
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
        if (is_busy(executor))
            announce("abandoned in", executor);
    }
}
