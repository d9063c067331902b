/*
 * A delayed call is a WAITING task whose timer holds the executor's reference. A repeated call is
 * a future that owns the arguments and adopts one delayed run after another, so runs cannot
 * overlap, and a cancel reaches the current run as it would any adopted future.
 */
#include "time/schedule.h"

#include "future/node.h"
#include "submit/stage.h"
#include "submit/trampoline.h"
#include "time/timer.h"

struct delayed {
    struct node node;
    struct timer timer;
    atomic_bool unscheduled; /* it failed without ever being armed */
};

struct repeated {
    struct node node;
    async_schedule schedule;
    int64_t due;
    struct job run;
};

_Static_assert(sizeof(struct repeated) <= UINT8_MAX, "instrumentation_offset must reach past it");

static _Atomic int64_t drain_horizon = NEVER;

static struct delayed *delayed_of(const struct timer *timer)
{
    return CONTAINER_OF(timer, struct delayed, timer);
}

/*
 * For a call whose timer has gone: admits it, refuses it with `code`, or if it was cancelled lets
 * it go. Only then may the executor think that the call is off its hands.
 */
static void hand_on(async_future *task, bool due, int code)
{
    async_executor *executor = executor_retain(task->executor);
    uint16_t generation = async__generation;
    struct hold hold;
    hold_begin(&hold, executor);
    if (!due)
        future_drop_reference(task);
    else if (code)
        async__refuse(executor, task, code);
    else
        async__admit(executor, task, ENTRY_TIMER);
    hold_end(&hold);
    if (generation == async__generation) /* the child of a fork starts from none */
        async__executor_count_delayed(executor, false);
    executor_release(executor);
}

static void relayed_admit(async_future *task)
{
    hand_on(task, true, 0);
}

static void relayed_release(async_future *task)
{
    hand_on(task, false, 0);
}

/* Queues the call directly where that runs no user code, which also keeps due calls in order. */
static void expire(struct timer *timer)
{
    async_future *task = &delayed_of(timer)->node.future;
    async_executor *executor = executor_retain(task->executor);
    if (!async__stage_make_due(task))
        relay(relayed_release, task);
    else if (atomic_load(&executor->offer_runs_user_code) ||
             atomic_load(&executor->gate) & GATE_SYNC ||
             executor->kind->offer(executor, task, true) != 0)
        relay(relayed_admit, task);
    else
        async__executor_count_delayed(executor, false);
    executor_release(executor);
}

static void revoke_call(struct timer *timer, int code)
{
    async_future *task = &delayed_of(timer)->node.future;
    hand_on(task, async__stage_make_due(task), code);
}

static void withdraw(struct node *node)
{
    if (async__timer_disarm(&((struct delayed *)node)->timer))
        hand_on(&node->future, false, 0);
}

static const struct timer_kind call_timer = {expire, revoke_call};
static const struct node_kind delayed_kind = {.withdraw = withdraw, .needs = NEEDS_ALL};

/* Whether a shutdown has overtaken a delayed call. `only` is an executor, or NULL for any. */
static bool is_overtaken(const struct timer *timer, const void *only)
{
    if (timer->kind != &call_timer)
        return false;
    const async_future *task = &delayed_of(timer)->node.future;
    unsigned gate = atomic_load(&task->executor->gate);
    int64_t horizon = atomic_load(&drain_horizon);
    if (only && task->executor != only)
        return false;
    return gate & GATE_CLOSED || timer->deadline > horizon ||
           (task->traits & LENT_ARGUMENTS && (gate & GATE_DRAINING || horizon != NEVER));
}

static struct delayed *new_delayed(const struct job *job, int64_t deadline,
                                   struct failure **failure)
{
    struct node_layout layout = {sizeof(struct delayed), 0, &delayed_kind};
    struct delayed *delayed = (struct delayed *)async__task_new(job, layout, failure);
    if (delayed) {
        atomic_init(&delayed->node.future.state, WAITING | HAS_LINKS | 2 * REFERENCE);
        delayed->timer = (struct timer){.kind = &call_timer, .deadline = deadline};
        atomic_init(&delayed->unscheduled, false);
    }
    return delayed;
}

/* Consumes the executor's reference. The caller must have another. */
static void arm(struct delayed *delayed, int code)
{
    struct timer *timer = &delayed->timer;
    async_future *task = &delayed->node.future;
    async__executor_count_delayed(task->executor, true);
    if (!code)
        code = is_overtaken(timer, NULL) ? ASYNC_ESHUTDOWN : async__timer_arm(timer);
    if (code) {
        atomic_store(&delayed->unscheduled, true);
        revoke_call(timer, code);
        return;
    }
    /* A shutdown or a cancel that looked for the timer just before it was armed has missed it. */
    if ((is_overtaken(timer, NULL) || atomic_load(&task->state) & CLAIMED) &&
        async__timer_disarm(timer))
        revoke_call(timer, ASYNC_ESHUTDOWN);
}

async_future *async__schedule_once(const struct job *job, int64_t delay)
{
    struct failure *failure;
    struct delayed *delayed = new_delayed(job, clock_after(delay), &failure);
    if (!delayed)
        return async__job_abandon(job, failure);
    arm(delayed, async__gate_check(job->executor, ENTRY_CALL));
    return &delayed->node.future;
}

static void fire_repeated(struct link *link);
static const struct node_kind repeated_kind = {.fire = fire_repeated, .needs = NEEDS_ALL};

/* Consumes a reference to the repeated call. */
static void schedule_run(struct repeated *repeated)
{
    async_future *whole = &repeated->node.future;
    struct failure *failure;
    struct delayed *run = new_delayed(&repeated->run, repeated->due, &failure);
    if (!run) {
        async__task_drop(whole, outcome_failed(failure));
        return;
    }
    async_future *task = future_retain(&run->node.future);
    if (whole->instrumentation_offset) {
        instrumentation_of(task)->decorator = instrumentation_of(whole)->decorator;
        instrumentation_of(task)->captured = instrumentation_of(whole)->captured;
    }
    async__adoption_begin(&repeated->node, task, &repeated_kind);
    arm(run, 0);
    future_drop_reference(task);
}

static int64_t next_due(const struct repeated *repeated)
{
    int64_t period = repeated->schedule.period.ns, now = clock_now();
    if (!repeated->schedule.fixed_rate)
        return clock_add(now, period);
    int64_t due = clock_add(repeated->due, period);
    if (due >= now || async_executor_config(repeated->run.executor).catch_up)
        return due;
    return clock_add(now, period - (now - due) % period);
}

static void fire_repeated(struct link *link)
{
    struct repeated *repeated = (struct repeated *)link->owner;
    async_future *whole = &repeated->node.future, *run = link->input;
    async__adoption_end(&repeated->node);
    bool started = atomic_load(&run->state) & STARTED;
    if (!started &&
        (link->code == ASYNC_ECANCELLED || atomic_load(&((struct delayed *)run)->unscheduled))) {
        async__task_drop(whole, async__outcome_of(run));
    } else if (atomic_load(&whole->state) & CANCEL_REQUESTED) {
        async__task_drop(
            whole, outcome_failed(async__failure_quiet(ASYNC_ECANCELLED, whole->function->name)));
    } else {
        async__node_let_go(&repeated->node); /* which reports a failed run */
        repeated->due = next_due(repeated);
        schedule_run(repeated);
    }
}

async_future *async__schedule_repeatedly(const struct job *job, async_schedule schedule)
{
    const char *name = job->function->name;
    if (schedule.period.ns <= 0)
        return async__job_abandon(
            job, async__failure(ASYNC_EINVAL, name, "the period of %s is not above zero", name));
    if (async__gate_check(job->executor, ENTRY_CALL))
        return async__job_abandon(job, async__failure(ASYNC_ESHUTDOWN, name, NULL));
    struct failure *failure;
    struct node_layout layout = {sizeof(struct repeated), 1, &repeated_kind};
    struct repeated *repeated = (struct repeated *)async__task_new(job, layout, &failure);
    if (!repeated)
        return async__job_abandon(job, failure);

    async_future *whole = &repeated->node.future;
    atomic_init(&whole->state, CLAIMED | HAS_LINKS | 2 * REFERENCE);
    repeated->schedule = schedule;
    repeated->due = clock_after(schedule.initial_delay.ns);
    repeated->run = *job;
    repeated->run.frame = future_frame(whole);
    repeated->run.traits = LENT_ARGUMENTS;
    schedule_run(repeated);
    return whole;
}

void async__wind_down(async_executor *executor)
{
    async__executor_set_gate(executor, GATE_DRAINING, 0);
    async__timers_revoke(is_overtaken, executor, ASYNC_ESHUTDOWN);
}

size_t async__halt(async_executor *executor, unsigned gate, int code)
{
    async__executor_set_gate(executor, GATE_CLOSED | gate, 0);
    size_t queued = async__evict_all(executor, code);
    return queued + async__timers_revoke(is_overtaken, executor, code);
}

void async__schedule_set_horizon(int64_t horizon)
{
    atomic_store(&drain_horizon, horizon);
    if (horizon != NEVER)
        async__timers_revoke(is_overtaken, NULL, ASYNC_ESHUTDOWN);
}
