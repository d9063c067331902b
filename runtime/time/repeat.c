#include "time/repeat.h"

#include "executor/cancel.h"
#include "os/fork.h"
#include "submit/admit.h"
#include "submit/wrapper.h"
#include "time/delay.h"

struct repeated {
    struct wrapper wrapper;
    async_schedule schedule;
    int64_t due;
};

static _Atomic size_t repeated_calls;

static void set_deadline(async_future *run, struct wrapper *wrapper)
{
    async__delayed_init((struct delayed *)run, ((struct repeated *)wrapper)->due);
}

/* Consumes a reference to the repeated call. Only the first run can meet the rejection policy, and
 * only if queue-memory is used up. */
static void schedule_run(struct repeated *repeated, bool first)
{
    async_future *run =
        async__wrapper_attempt(&repeated->wrapper, async__delayed_layout(), set_deadline);
    if (!run)
        return;
    bool throttled = first && async__queue_lacks_memory(&run->executor->queue, true);
    async__delayed_arm((struct delayed *)run, throttled ? async__throttle(run->executor, run) : 0);
    future_drop_reference(run);
}

static int64_t next_due(const struct repeated *repeated)
{
    int64_t period = repeated->schedule.period.ns, now = clock_now();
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
    if (!started &&
        (link->code == ASYNC_ECANCELLED || atomic_load(&((struct delayed *)run)->unscheduled))) {
        async__task_drop(whole, async__outcome_of(run));
    } else if (atomic_load(&whole->state) & CANCEL_REQUESTED) {
        async__task_drop(
            whole, outcome_failed(async__failure_quiet(ASYNC_ECANCELLED, whole->function->name)));
    } else {
        struct repeated *repeated = (struct repeated *)node;
        async__node_let_go(node); /* which reports a failed run */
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

async_future *async__repeat(const struct job *job, async_schedule schedule)
{
    static const struct node_kind kind = {
        .fire = after_run, .withdraw = discharge, .needs = NEEDS_ALL};
    const char *name = job->function->name;
    if (schedule.period.ns <= 0)
        return async__job_abandon(
            job, async__failure(ASYNC_EINVAL, name, "the period of %s is not above zero", name));
    if (async__gate_check(job->executor, ENTRY_CALL))
        return async__job_abandon(job, async__failure(ASYNC_ESHUTDOWN, name, NULL));
    struct failure *failure;
    struct repeated *repeated =
        (struct repeated *)async__wrapper_new(job, sizeof *repeated, &kind, &failure);
    if (!repeated)
        return async__job_abandon(job, failure);
    async__queue_charge(&job->executor->queue, &repeated->wrapper.node.future);
    atomic_fetch_add(&repeated_calls, 1);
    repeated->schedule = schedule;
    repeated->due = clock_after(schedule.initial_delay.ns);
    schedule_run(repeated, true);
    task_enlist(&repeated->wrapper.node.future);
    return &repeated->wrapper.node.future;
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
