#include "policy/governor.h"

#include "policy/advance.h"
#include "policy/deadlock.h"
#include "policy/held.h"
#include "policy/identity.h"
#include "policy/keys.h"
#include "policy/retry.h"
#include "policy/rules.h"
#include "policy/time_limit.h"
#include "record/trace.h"

#define BIT(part) (1U << (part))

static struct policy_plan plan(const struct job *job, unsigned inputs)
{
    unsigned parts = atomic_load(&rules_of(job->function)->parts);
    if (job->function->result.carry == ASYNC_CARRY_FUTURE &&
        parts & (BIT(PART_KEY) | BIT(PART_LIMIT)) && !LOAD_RELAXED(&async__holders_may_adopt))
        atomic_store(&async__holders_may_adopt, true);
    unsigned of_whole = BIT(PART_KEY) | BIT(PART_IDENTITY) | BIT(PART_RETRIES);
    if (job->run) /* the store has seen to these */
        parts &= ~(BIT(PART_KEY) | BIT(PART_PRIORITY) | BIT(PART_RETRIES));
    else if (job->retried)
        parts = (parts & ~of_whole) | BIT(PART_WHOLE);
    else if (parts & BIT(PART_RETRIES))
        parts = (parts & of_whole) | (inputs ? BIT(PART_INPUTS) : 0);
    return (struct policy_plan){sizeof(struct governed) + size_of_policy_parts(parts), parts};
}

static void init_seat(struct governed *governed, enum policy_part part, struct limit *limit)
{
    struct seat *seat = policy_part(governed, part);
    if (seat)
        *seat = (struct seat){.limit = limit, .task = task_of(governed)};
}

static void init(async_future *task, const struct job *job, struct policy_plan plan)
{
    struct rules *rules = rules_of(task->function);
    struct governed *governed = governed_of(task);
    *governed = (struct governed){.parts = (uint16_t)plan.parts,
                                  .offset = (uint16_t)((char *)governed - (char *)task)};
    init_seat(governed, PART_LIMIT, &rules->concurrency);
    init_seat(governed, PART_RATE, &rules->rate);
    init_seat(governed, PART_SHARED_RATE, atomic_load(&rules->shared_rate));
    if (has_part(governed, PART_TIMEOUT))
        *(int64_t *)policy_part(governed, PART_TIMEOUT) = atomic_load(&rules->timeout);
    if (has_part(governed, PART_WHOLE))
        *(async_future **)policy_part(governed, PART_WHOLE) = job->retried;
    if (has_part(governed, PART_IDENTITY))
        async__identity_init(governed, job->run);
}

static void wake_submitters(async_executor *executor, const struct departure *departure)
{
    if (departure->left_vacancy)
        async__queue_wake_line(&executor->queue, true);
}

/* Gives back its rates' permits, so that the next starts are timed from now. */
static void note_start(async_future *task)
{
    struct governed *governed = governed_of(task);
    async_future *const *whole = policy_part(governed, PART_WHOLE);
    governed->passed = HAS_RUN;
    async__end_handover(task->executor);
    if (whole)
        atomic_fetch_or(&(*whole)->state, STARTED);
    struct departure departure = {0};
    for (enum policy_part part = PART_SHARED_RATE; part >= PART_RATE; part--)
        if (has_part(governed, part))
            async__limit_leave(policy_part(governed, part), true, &departure);
    async__release_apart(&departure);
    wake_submitters(task->executor, &departure);
}

static void run_body(struct call *call)
{
    async_future *task = call->future;
    const struct async_function *function = task->function;
    note_start(task);
    struct async_run *run = stored_run_of(governed_of(task));
    bool is_withheld = run && run->may_start && !run->may_start(run);
    int code = is_withheld ? ASYNC_ECANCELLED : async__time_limit_start(task);
    if (code) {
        async__arguments_release(function, future_frame(task), 0, ASYNC_CARRY_OWN);
        async_fail(code, "cannot %s %s: %s", is_withheld ? "start" : "time", function->name,
                   async_strerror(code));
        return;
    }
    if (run)
        run->started(run);
    body_of(function)(future_frame(task));
    if (run && !future_inherited(task))
        run->returned(run);
    /* A future that the body has returned is timed too. */
    if (function->result.carry == ASYNC_CARRY_FUTURE || future_inherited(task))
        return;
    struct failure *timeout = async__time_limit_stop(task);
    if (timeout && call->failure)
        failure_discard(call->failure);
    if (timeout)
        call->failure = timeout;
}

static void describe(async_future *task, struct trace_call *traced)
{
    traced->was_held = governed_of(task)->was_held;
    traced->attempt = governed_of(task)->attempt;
}

/* For a task whose body returned a future, and so has no value of its own. */
static outcome unless_timed_out(async_future *task, outcome result)
{
    struct failure *timeout = async__time_limit_stop(task);
    if (!timeout)
        return result;
    if (outcome_failure(result))
        failure_discard(outcome_failure(result));
    else
        future_drop_reference(pointer_of(result.word));
    return outcome_failed(timeout);
}

static struct departure leave_checkpoints(struct governed *governed)
{
    struct departure departure = {.has_duty = async__retry_end_back_off(governed)};
    for (enum policy_part part = 0; part < governed->passed && part < CHECKPOINTS; part++) {
        if (!has_part(governed, part))
            continue;
        if (part == PART_KEY)
            async__key_leave(governed, &departure);
        else if (part == PART_LIMIT || governed->passed != HAS_RUN)
            async__limit_leave(policy_part(governed, part), false, &departure);
    }
    return departure;
}

/*
 * The calls that were waiting for this one go on after it has settled, but before its stages. They
 * go on from a loop of links, since each might end at once and release the next.
 */
static void settle_and_release(async_future *task, outcome result, struct firing *released)
{
    if (!released->first) {
        async__task_settle(task, result);
    } else if (async__self.deferring) {
        for (struct link *link; (link = firing_take(released));)
            async__firing_add(async__self.firing, link);
        async__task_settle(task, result);
    } else {
        async__firing_begin(released);
        async__task_settle(task, result);
        async__firing_end(released);
        async__firing_run(released);
    }
}

static void conclude(async_future *task, outcome result)
{
    result = unless_timed_out(task, result);
    if (stored_run_of(governed_of(task)))
        async__identity_end_run(task, result);
    struct departure departure = leave_checkpoints(governed_of(task));
    wake_submitters(task->executor, &departure);

    /* It is counted out first, so that whoever sees it settled finds room for another. */
    if (departure.has_duty) {
        future_drop_reference(task);
        async__executor_count_unheld(task->executor);
    }
    settle_and_release(task, result, &departure.released);
}

static int64_t priority(async_future *task)
{
    return priority_of(governed_of(task));
}

static async_future *blocker(async_future *task, size_t index, bool *only)
{
    struct governed *governed = governed_of(task);
    /* It is in no line yet, but it may have a key that others are waiting for. */
    if (governed->lacks_room && governed->passed != PART_KEY)
        return async__limit_holder(policy_part(governed, governed->passed), index, only);
    enum policy_part last = governed->passed - 1U;
    if (!governed->passed || !has_part(governed, last))
        return NULL;
    if (last != PART_KEY)
        return async__limit_holder(policy_part(governed, last), index, only);
    return async__key_holder(governed, index, only);
}

const struct governor async__policy_governor = {.plan = plan,
                                                .init = init,
                                                .submit = async__advance,
                                                .run_body = run_body,
                                                .describe = describe,
                                                .adopted = async__check_adopter,
                                                .returned = async__check_returned_future,
                                                .conclude = conclude,
                                                .priority = priority,
                                                .deadline = async__time_limit_deadline,
                                                .blocker = blocker,
                                                .list_held = async__list_held};

unsigned async_attempt(void)
{
    const struct call *call = root_of_forks(async__self.call);
    uint32_t attempt =
        call && call->future->traits & HAS_POLICY ? governed_of(call->future)->attempt : 0;
    return attempt ? attempt : call != NULL;
}
