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
 * For a call whose timer has gone: admits it if it has been made due, or else refuses it with
 * `code` unless it was cancelled. Only then may the executor think that the call is off its hands.
 */
static void hand_on(async_future *task, int code)
{
    async_executor *executor = executor_retain(task->executor);
    uint8_t generation = async__generation;
    struct hold hold;
    hold_begin(&hold, executor);
    if (code)
        async__refuse_waiting(task, code);
    else
        async__admit(executor, task, ENTRY_TIMER);
    hold_end(&hold);
    if (!forked_since(generation)) /* a child's count starts from none */
        async__executor_count_delayed(executor, false);
    executor_release(executor);
}

static void relayed_admit(void *task)
{
    hand_on(task, 0);
}

static void relayed_end(void *task)
{
    hand_on(task, ASYNC_ESHUTDOWN);
}

bool async__offer_from_timer(async_executor *executor, async_future *task)
{
    return !atomic_load(&executor->offer_runs_user_code) &&
           !(atomic_load(&executor->gate) & GATE_SYNC) && async__offer_due(executor, task) == 0;
}

void async__delayed_expire(struct timer *timer)
{
    async_future *task = &delayed_of(timer)->node.future;
    if (atomic_load(&task->state) & REPEATS && atomic_load(&repeats_are_held)) {
        async__delayed_postpone(timer, HELD_REPEAT_INTERVAL);
        return;
    }
    async_executor *executor = executor_retain(task->executor);
    if (task->traits & HAS_POLICY) {
        async__governor->submit(task, BY_TIMER);
        async__executor_count_delayed(executor, false);
    } else if (!async__stage_make_due(task)) {
        async__relay(RELAY_STAGES, relayed_end, task);
    } else if (async__offer_from_timer(executor, task)) {
        async__executor_count_delayed(executor, false);
    } else {
        async__relay(RELAY_STAGES, relayed_admit, task);
    }
    executor_release(executor);
}

void async__delayed_revoke(struct timer *timer, int code)
{
    hand_on(&delayed_of(timer)->node.future, code);
}

static void withdraw(struct node *node)
{
    if (async__timer_disarm(&((struct delayed *)node)->timer))
        hand_on(&node->future, ASYNC_ECANCELLED);
}

static const struct timer_kind call_timer = {.expire = async__delayed_expire,
                                             .revoke = async__delayed_revoke};

/* The timer's call, if it has one on that executor. NULL stands for any executor. */
static async_future *call_of(const struct timer *timer, const async_executor *executor)
{
    async_future *task =
        timer->kind->revoke == async__delayed_revoke ? &delayed_of(timer)->node.future : NULL;
    return task && (!executor || task->executor == executor) ? task : NULL;
}

static bool is_overtaken(const struct timer *timer, const void *executor)
{
    const async_future *task = call_of(timer, executor);
    if (!task)
        return false;
    unsigned gate = atomic_load(&task->executor->gate);
    int64_t horizon = atomic_load(&drain_horizon);
    return gate & GATE_CLOSED ||
           (atomic_load(&task->state) & REPEATS ? gate & GATE_DRAINING || horizon != NEVER
                                                : timer->deadline > horizon);
}

/* A shutdown or a cancel that looked for the timer just before it was armed has missed it. */
static bool disarm_if_missed(struct timer *timer)
{
    return (is_overtaken(timer, NULL) ||
            atomic_load(&delayed_of(timer)->node.future.state) & CLAIMED) &&
           async__timer_disarm(timer);
}

void async__delayed_postpone(struct timer *timer, int64_t span)
{
    async_future *task = future_retain(&delayed_of(timer)->node.future);
    timer->deadline = timeline_after(span);
    if (async__timer_arm(timer) != 0 || disarm_if_missed(timer))
        async__relay(RELAY_STAGES, relayed_end, task);
    future_drop_reference(task);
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
        hand_on(task, code);
    } else if (disarm_if_missed(timer)) {
        hand_on(task, ASYNC_ESHUTDOWN);
    }
}

struct delayed *async__delayed_new(const struct job *job, int64_t delay, struct failure **failure)
{
    async_future *task = new_task(job, async__delayed_layout(), failure);
    if (task) {
        atomic_init(&task->state, WAITING | HAS_LINKS | 2 * REFERENCE);
        async__delayed_init((struct delayed *)task, timeline_after(delay));
    }
    return (struct delayed *)task;
}

async_future *async__delay(const struct job *job, int64_t delay)
{
    struct failure *failure;
    async_future *task = (async_future *)async__delayed_new(job, delay, &failure);
    if (!task)
        return async__job_abandon(job, failure);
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
    async_future *task = call_of(timer, census->executor);
    if (task)
        async__tally_add(&census->tally, task->function, origin_of(task));
}

void async__report_delayed(const async_executor *executor, FILE *out)
{
    struct census census = {.executor = executor};
    if (atomic_load(&executor->queue.delayed))
        async__timers_visit(count_timer, &census);
    async__tally_write(&census.tally, "delayed", out);
}
