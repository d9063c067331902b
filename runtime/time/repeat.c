#include "time/repeat.h"

#include "executor/cancel.h"
#include "executor/claim.h"
#include "os/fork.h"
#include "submit/admit.h"
#include "submit/wrapper.h"
#include "time/calendar.h"
#include "time/delay.h"
#include "time/relay.h"

#include <stdlib.h>
#include <string.h>

struct repeated {
    struct wrapper wrapper;
    async_schedule schedule;
    int64_t due;
    unsigned revision;          /* of the policies, just before the latest run was made */
    struct calendar calendar[]; /* one, if the schedule has no period */
};

struct run {
    struct delayed delayed;
    struct calendar *calendar; /* or NULL */
    unsigned revision;
    atomic_bool outdated; /* it is to be made again, and not run */
};

static _Atomic size_t repeated_calls;

static struct calendar *calendar_of(struct repeated *repeated)
{
    return repeated->schedule.period.ns ? NULL : repeated->calendar;
}

static void drop_outdated_run(void *subject)
{
    async_future *task = subject;
    async_executor *executor = executor_retain(task->executor);
    atomic_store(&((struct run *)task)->outdated, true);
    if (async__claim_in_queue(task, 0))
        async__task_forgo(task, cancelled_outcome(task));
    future_drop_reference(task);
    async__executor_count_delayed(executor, false);
    executor_release(executor);
}

/* A task's policies are fixed when it is made, which for a run may have been a day ago. */
static void start_run(struct timer *timer)
{
    struct run *run = CONTAINER_OF(timer, struct run, delayed.timer);
    if (run->revision == atomic_load(&async__policy_revision))
        async__delayed_expire(timer);
    else
        async__relay(RELAY_STAGES, drop_outdated_run, run);
}

static void check_date(struct timer *timer)
{
    struct run *run = CONTAINER_OF(timer, struct run, delayed.timer);
    async_future *task = &run->delayed.node.future;
    int64_t wait = 0;
    /* The calendar goes with the repeated call, which lasts while its run is unclaimed. */
    if (async__future_pin(task)) {
        wait = async__calendar_wait(run->calendar);
        future_unpin(task);
    }
    if (wait)
        async__delayed_postpone(timer, wait);
    else
        start_run(timer);
}

static const struct timer_kind period_timer = {.expire = start_run,
                                               .revoke = async__delayed_revoke};
static const struct timer_kind date_timer = {.expire = check_date, .revoke = async__delayed_revoke};

static bool waits_for_date(const struct timer *timer)
{
    return timer->kind == &date_timer;
}

void async__recheck_dates(void)
{
    async__timers_hasten(waits_for_date);
}

static void prepare_run(async_future *task, struct wrapper *wrapper)
{
    struct repeated *repeated = (struct repeated *)wrapper;
    struct run *run = (struct run *)task;
    atomic_fetch_or(&task->state, REPEATS);
    run->calendar = calendar_of(repeated);
    async__delayed_init(&run->delayed, run->calendar ? 0 : repeated->due);
    run->delayed.timer.kind = run->calendar ? &date_timer : &period_timer;
    run->revision = repeated->revision;
    atomic_init(&run->outdated, false);
}

/* Consumes a reference to the repeated call. Only the first run can meet the rejection policy, and
 * only if queue-memory is used up. */
static void schedule_run(struct repeated *repeated, bool first)
{
    struct node_layout layout = async__delayed_layout();
    layout.head = sizeof(struct run);
    repeated->revision = atomic_load(&async__policy_revision);
    async_future *run = async__wrapper_attempt(&repeated->wrapper, layout, prepare_run);
    if (!run)
        return;
    bool throttled = first && async__queue_lacks_memory(&run->executor->queue, true);
    async__delayed_arm((struct delayed *)run, throttled ? async__throttle(run->executor, run) : 0);
    future_drop_reference(run);
}

static int64_t next_due(const struct repeated *repeated)
{
    int64_t period = repeated->schedule.period.ns, now = async__timeline_now();
    if (!repeated->schedule.fixed_rate)
        return clock_add(now, period);
    int64_t due = clock_add(repeated->due, period);
    if (due >= now || async_executor_config(repeated->wrapper.attempt.executor).catch_up)
        return due;
    return clock_add(now, period - (now - due) % period);
}

static void after_run(struct link *link)
{
    struct node *node = link->owner;
    async_future *whole = &node->future, *run = link->input;
    async__adoption_end(node);
    bool started = atomic_load(&run->state) & STARTED;
    bool outdated = atomic_load(&((struct run *)run)->outdated);
    if (!started && !outdated &&
        (link->code == ASYNC_ECANCELLED || atomic_load(&((struct delayed *)run)->unscheduled))) {
        async__task_drop(whole, async__outcome_of(run));
    } else if (atomic_load(&whole->state) & CANCEL_REQUESTED) {
        async__task_drop(whole, cancelled_outcome(whole));
    } else {
        struct repeated *repeated = (struct repeated *)node;
        async__node_let_go(node); /* which reports a failed run */
        if (!outdated && calendar_of(repeated))
            async__calendar_advance(repeated->calendar);
        else if (!outdated)
            repeated->due = next_due(repeated);
        schedule_run(repeated, false);
    }
}

/* The runs share the repeated call's copies, which count against queue-memory until it ends. */
static void discharge(struct node *node)
{
    async__queue_discharge(&node->future.executor->queue, &node->future);
    atomic_fetch_sub(&repeated_calls, 1);
}

/* `cron` is NULL if the schedule has a period. Fails as async__task_new does. */
static async_future *start(const struct job *job, async_schedule schedule, const struct cron *cron,
                           struct failure **failure)
{
    static const struct node_kind kind = {
        .fire = after_run, .withdraw = discharge, .needs = NEEDS_ALL};
    size_t size = sizeof(struct repeated) + (cron ? sizeof(struct calendar) : 0);
    struct repeated *repeated = (struct repeated *)async__wrapper_new(job, size, &kind, failure);
    if (!repeated)
        return NULL;
    async__queue_charge(&job->executor->queue, &repeated->wrapper.node.future);
    atomic_fetch_add(&repeated_calls, 1);
    repeated->schedule = schedule;
    repeated->due = timeline_after(schedule.initial_delay.ns);
    if (cron) {
        repeated->calendar[0] = (struct calendar){.suspended = true};
        async__calendar_set(repeated->calendar, cron);
    }
    schedule_run(repeated, !job->bare);
    task_enlist(&repeated->wrapper.node.future);
    return &repeated->wrapper.node.future;
}

async_future *async__repeat(const struct job *job, async_schedule schedule)
{
    const char *name = job->function->name, *text = schedule.period.ns ? NULL : schedule.cron;
    struct cron cron;
    struct cron_error error;
    struct failure *failure = NULL;
    if (text && !async__cron_parse(text, strlen(text), &cron, &error))
        failure = async__failure(ASYNC_EINVAL, name, "the schedule of %s: %s", name, error.text);
    else if (!text && schedule.period.ns <= 0)
        failure = async__failure(ASYNC_EINVAL, name, "the period of %s is not above zero", name);
    else if (async__gate_check(job->executor, ENTRY_CALL))
        failure = async__failure(ASYNC_ESHUTDOWN, name, NULL);
    async_future *repeated = failure ? NULL : start(job, schedule, text ? &cron : NULL, &failure);
    return repeated ? repeated : async__job_abandon(job, failure);
}

async_future *async__repeat_by_settings(struct async_function *function, async_executor *executor,
                                        const struct cron *cron)
{
    void *frame = calloc(1, function->frame_size + 1);
    struct job job = marked_job(function, executor, frame);
    job.bare = job.by_cron = true;
    struct failure *none;
    async_future *repeated = frame ? start(&job, (async_schedule){0}, cron, &none) : NULL;
    free(frame);
    return repeated;
}

void async__repeat_set_cron(async_future *repeated, const struct cron *cron)
{
    if (async__calendar_set(((struct repeated *)repeated)->calendar, cron))
        async__recheck_dates();
}

size_t async__repeated_calls(void)
{
    return atomic_load(&repeated_calls);
}

static void forget_calls(void)
{
    atomic_store(&repeated_calls, 0);
}

__attribute__((constructor(101))) static void set_up(void)
{
    async__forget_in_child(forget_calls);
}
