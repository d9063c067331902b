#include "time/delay.h"

#include "executor/report.h"
#include "submit/admit.h"
#include "submit/new_task.h"
#include "submit/stage.h"
#include "time/relay.h"

#define HELD_REPEAT_INTERVAL (10 * MILLISECOND)

static _Atomic int64_t drain_horizon = NEVER;
static atomic_bool repeats_are_held;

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
    uint8_t generation = async__generation;
    struct hold hold;
    hold_begin(&hold, executor);
    if (!due)
        future_drop_reference(task);
    else if (code)
        async__refuse(executor, task, code);
    else
        async__admit(executor, task, ENTRY_TIMER);
    hold_end(&hold);
    if (!forked_since(generation)) /* a child's count starts from none */
        async__executor_count_delayed(executor, false);
    executor_release(executor);
}

static void relayed_admit(void *task)
{
    hand_on(task, true, 0);
}

static void relayed_release(void *task)
{
    hand_on(task, false, 0);
}

/* Queues the call directly where that runs no user code, which also keeps due calls in order. */
static void expire(struct timer *timer)
{
    async_future *task = &delayed_of(timer)->node.future;
    if (task->traits & IS_ATTEMPT && atomic_load(&repeats_are_held)) {
        timer->deadline = clock_after(HELD_REPEAT_INTERVAL);
        if (async__timer_arm(timer) == 0)
            return;
    }
    async_executor *executor = executor_retain(task->executor);
    if (!async__stage_make_due(task))
        async__relay(RELAY_STAGES, relayed_release, task);
    else if (atomic_load(&executor->offer_runs_user_code) ||
             atomic_load(&executor->gate) & GATE_SYNC || async__offer_due(executor, task) != 0)
        async__relay(RELAY_STAGES, relayed_admit, task);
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

/* The timer's call, if it has one on that executor. NULL stands for any executor. */
static const async_future *call_of(const struct timer *timer, const async_executor *executor)
{
    const async_future *task = timer->kind == &call_timer ? &delayed_of(timer)->node.future : NULL;
    return task && (!executor || task->executor == executor) ? task : NULL;
}

static bool is_overtaken(const struct timer *timer, const void *executor)
{
    const async_future *task = call_of(timer, executor);
    if (!task)
        return false;
    unsigned gate = atomic_load(&task->executor->gate);
    int64_t horizon = atomic_load(&drain_horizon);
    return gate & GATE_CLOSED || timer->deadline > horizon ||
           (task->traits & IS_ATTEMPT && (gate & GATE_DRAINING || horizon != NEVER));
}

struct node_layout async__delayed_layout(void)
{
    static const struct node_kind kind = {.withdraw = withdraw, .needs = NEEDS_ALL};
    return (struct node_layout){sizeof(struct delayed), 0, &kind};
}

void async__delayed_init(struct delayed *delayed, int64_t deadline)
{
    delayed->timer = (struct timer){.kind = &call_timer, .deadline = deadline};
    atomic_init(&delayed->unscheduled, false);
}

void async__delayed_arm(struct delayed *delayed, int code)
{
    struct timer *timer = &delayed->timer;
    async_future *task = &delayed->node.future;
    task_charge(task);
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

async_future *async__delay(const struct job *job, int64_t delay)
{
    struct failure *failure;
    async_future *task = new_task(job, async__delayed_layout(), &failure);
    if (!task)
        return async__job_abandon(job, failure);
    atomic_init(&task->state, WAITING | HAS_LINKS | 2 * REFERENCE);
    async__delayed_init((struct delayed *)task, clock_after(delay));
    task_charge(task);
    async__delayed_arm((struct delayed *)task, async__throttle(job->executor, task));
    task_enlist(task);
    return task;
}

size_t async__revoke_delayed(const async_executor *executor, int code)
{
    return async__timers_revoke(is_overtaken, executor, code);
}

void async__set_horizon(int64_t horizon)
{
    atomic_store(&drain_horizon, horizon);
}

void async__hold_repeats(bool held)
{
    atomic_store(&repeats_are_held, held);
}

struct census {
    const async_executor *executor;
    struct tally tally;
};

static void count_timer(const struct timer *timer, void *context)
{
    struct census *census = context;
    const async_future *task = call_of(timer, census->executor);
    if (task)
        async__tally_add(&census->tally, task->function);
}

void async__report_delayed(const async_executor *executor, FILE *out)
{
    struct census census = {.executor = executor};
    if (atomic_load(&executor->queue.delayed))
        async__timers_visit(count_timer, &census);
    async__tally_write(&census.tally, "delayed", out);
}
