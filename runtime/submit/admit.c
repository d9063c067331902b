#include "submit/admit.h"

#include "executor/ancestry.h"
#include "executor/caller.h"
#include "executor/report.h"
#include "submit/room.h"

enum {
    LEAST_GRACE = 16
};

int async__gate_check(async_executor *executor, enum entry entry)
{
    unsigned gate = atomic_load(&executor->gate);
    if (LIKELY(!gate))
        return 0;
    bool inside = entry != ENTRY_CALL || is_inside_runtime();
    if (gate & GATE_CLOSED || (gate & GATE_PAUSED && !inside) ||
        (gate & GATE_DRAINING && entry != ENTRY_TIMER && !async__executor_is_current(executor)))
        return ASYNC_ESHUTDOWN;
    return 0;
}

static int try_to_queue(const struct admission *admission, bool force)
{
    async_executor *executor = admission->executor;
    int answer = async__gate_check(executor, ENTRY_CALL);
    return answer ? answer : executor->kind->offer(executor, admission->task, force);
}

/*
 * Checks for room on behalf of a task that is not queued now, and will be queued past capacity
 * later. Whether a stage's input has already settled is often a matter of luck. So under any policy
 * but `block`, the queue may grow to twice its capacity before this says that it is full, and on
 * the executor's own threads only queue-memory applies.
 */
static int try_to_pass(const struct admission *admission, bool force)
{
    async_executor *executor = admission->executor;
    struct queue *queue = &executor->queue;
    size_t capacity = LOAD_RELAXED(&queue->capacity);
    bool counts = capacity != ASYNC_UNBOUNDED;
    /* With no capacity, only memory limits the calls that are held back. */
    size_t (*length)(struct queue * queue) = capacity ? async__queue_length : async__queue_ready;
    if (counts && !LOAD_RELAXED(&executor->blocks)) {
        counts = !async__executor_is_current(executor);
        capacity += capacity + LEAST_GRACE;
    }
    bool full = (counts && length(queue) > capacity) || async__queue_lacks_memory(queue, true);
    int answer = async__gate_check(executor, ENTRY_CALL);
    return answer || force || !full ? answer : ASYNC_EREJECTED;
}

static int ask_program(const struct async_config *config, async_executor *executor,
                       async_future *task)
{
    if (!async__executor_enter(executor))
        return ASYNC_ESHUTDOWN;
    struct hold hold;
    atomic_fetch_or(&task->state, HELD);
    hold_begin(&hold, executor);
    bool taken = config->on_rejection(executor, (async_task *)task, config->context);
    hold_end(&hold);
    if (taken)
        return 0;
    atomic_fetch_and(&task->state, ~HELD);
    async__executor_leave(executor);
    return ASYNC_EREJECTED;
}

/* Returns 0 if the policy has placed the task, ASYNC_EREJECTED to pass it on, or how to fail it. */
static int apply(enum async_policy policy, const struct async_config *config,
                 const struct admission *admission)
{
    async_executor *executor = admission->executor;
    async_future *task = admission->task;
    bool starts_call = policy == ASYNC_POLICY_CALLER_RUNS || policy == ASYNC_POLICY_NEW_THREAD ||
                       policy == ASYNC_POLICY_CALLBACK;
    if (starts_call && admission->for_later)
        return async__wait_for_room(admission, NEVER);
    switch (policy) {
    case ASYNC_POLICY_BLOCK:
        return async__wait_for_room(admission, config->block_timeout.ns);
    case ASYNC_POLICY_CALLER_RUNS:
        return async__run_on_caller(executor, task);
    case ASYNC_POLICY_DISCARD:
        return ASYNC_EDISCARDED;
    case ASYNC_POLICY_DISCARD_OLDEST:
        /* One call goes out and one comes in, whoever else is pushing. */
        while ((admission->discard_ahead && admission->discard_ahead(task)) ||
               async__discard_oldest(executor))
            if (!async__queue_lacks_memory(&executor->queue, admission->for_later))
                return admission->attempt(admission, true);
        return admission->attempt(admission, false);
    case ASYNC_POLICY_REPORT:
        async__report_rejection(executor, task->function->name);
        return ASYNC_EREJECTED;
    case ASYNC_POLICY_NEW_THREAD:
        return executor->kind->run_apart && executor->kind->run_apart(executor, task)
                   ? 0
                   : ASYNC_EREJECTED;
    case ASYNC_POLICY_CALLBACK:
        return config->on_rejection ? ask_program(config, executor, task) : ASYNC_EREJECTED;
    case ASYNC_POLICY_END:
    case ASYNC_POLICY_ABORT:
        break;
    }
    return ASYNC_EREJECTED;
}

OUT_OF_LINE int async__apply_rejection_policies(const struct admission *admission)
{
    async_executor *executor = admission->executor;
    /*
     * When bodies keep their own queue full, as a crawler's do, every call comes here. So this case
     * must not take the lock to read the policies.
     */
    if (LOAD_RELAXED(&executor->blocks) && async__may_overdraw(admission))
        return admission->attempt(admission, true);
    struct async_config config = async_executor_config(executor);
    int answer = ASYNC_EREJECTED;
    for (size_t i = 0; i < ASYNC_MAX_POLICIES && answer == ASYNC_EREJECTED; i++) {
        enum async_policy policy = config.rejection_policy[i];
        if (policy == ASYNC_POLICY_END || policy == ASYNC_POLICY_ABORT)
            break;
        answer = apply(policy, &config, admission);
    }
    return answer;
}

static int offer_call(async_executor *executor, async_future *task)
{
    int answer = executor->kind->offer(executor, task, false);
    if (UNLIKELY(answer == ASYNC_EREJECTED))
        answer = async__apply_rejection_policies(
            &(struct admission){.executor = executor, .task = task, .attempt = try_to_queue});
    announce_queued(family_of_call(async__self.call), executor, NEWS_OF_CALL);
    return answer;
}

int async__offer_due(async_executor *executor, async_future *task)
{
    struct family *parent = async__retain_parent(task);
    int answer = executor->kind->offer(executor, task, true);
    announce_queued(parent, executor, NEWS_OF_CHANGE);
    async__family_release(parent);
    return answer;
}

void async__admit(async_executor *executor, async_future *task, enum entry entry)
{
    /* No worker starts again after the drain at exit, but later exit handlers may still call. */
    if (UNLIKELY(async__self.exiting) && atomic_load(&executor->gate) & GATE_CLOSED) {
        async__task_serve(task);
        return;
    }
    /* The executor's owner may destroy it as soon as the call is over. */
    bool retained = executor->counted.made_in_code;
    if (retained)
        executor_retain(executor);
    task_charge(task);
    int answer = async__gate_check(executor, entry);
    if (!answer && LOAD_RELAXED(&executor->gate) & GATE_SYNC)
        answer = async__run_on_caller(executor, task);
    else if (!answer)
        answer =
            entry == ENTRY_CALL ? offer_call(executor, task) : async__offer_due(executor, task);
    if (answer)
        async__refuse(executor, task, answer);
    if (retained)
        executor_release(executor);
}

int async__throttle(async_executor *executor, async_future *task)
{
    struct admission admission = {
        .executor = executor, .task = task, .attempt = try_to_pass, .for_later = true};
    int answer = try_to_pass(&admission, false);
    return UNLIKELY(answer == ASYNC_EREJECTED) ? async__apply_rejection_policies(&admission)
                                               : answer;
}
