#include "policy/advance.h"

#include "executor/claim.h"
#include "policy/deadlock.h"
#include "policy/limit.h"
#include "policy/retry.h"
#include "policy/roles.h"
#include "submit/admit.h"
#include "time/delay.h"
#include "time/relay.h"

/* What came of trying to pass the checkpoints, besides the codes to refuse the task with. */
enum {
    IS_READY = 0,
    IS_HELD = 2 /* unlike OFFER_DECLINED and any error's code */
};

static void go_on(struct link *link)
{
    governed_of(link->input)->refusal = link->code;
    async__advance(link->input, BY_HANDOVER);
}

static bool is_due(const async_future *task)
{
    return ((const struct node *)task)->kind->needs == NEEDS_TURN;
}

/* With the task pinned. */
static void note_due(async_future *task, struct governed *governed)
{
    static const struct node_kind kind = {.fire = go_on, .needs = NEEDS_TURN};
    int64_t *priority = policy_part(governed, PART_PRIORITY);
    if (priority)
        *priority = async__read_priority(task);
    ((struct node *)task)->kind = &kind;
}

/* With the task pinned. */
static enum passage enter_checkpoints(async_future *task, struct key_reading *reading,
                                      bool may_wait)
{
    struct governed *governed = governed_of(task);
    enum passage passage = PASSED;
    while (passage == PASSED && governed->passed < CHECKPOINTS) {
        enum policy_part part = governed->passed;
        if (has_part(governed, part))
            passage =
                part == PART_KEY
                    ? async__key_enter(governed, async__key_reading_begin(reading, task), may_wait)
                    : async__limit_enter(policy_part(governed, part), priority_of(governed),
                                         may_wait);
        if (passage == PASSED || passage == JOINED_LINE)
            governed->passed++;
    }
    return passage;
}

/* For a task that has not been claimed. It is then ready to be queued, or to make an attempt. */
static void unpin_as_ready(async_future *task)
{
    atomic_fetch_xor(&task->state,
                     PINNED | (has_part(governed_of(task), PART_RETRIES) ? CLAIMED : WAITING));
}

/* A task can be taken out of a line before the thread that put it there has counted it as held. */
static void await_unpinning(async_future *task)
{
    if (async__future_pin(task))
        future_unpin(task);
}

static void refuse_as_stopped(void *subject)
{
    async_future *task = subject;
    bool stopped = atomic_load(&task->executor->gate) & GATE_STOPPED;
    async__refuse_waiting(task, stopped ? ASYNC_ECANCELLED : ASYNC_ESHUTDOWN);
}

/* A task that IS_HELD is no longer the caller's. */
static int pass(async_future *task, bool may_wait)
{
    struct governed *governed = governed_of(task);
    if (!async__future_pin(task))
        return ASYNC_ECANCELLED;
    if (!is_due(task))
        note_due(task, governed);
    async__retry_end_back_off(governed);
    struct key_reading reading;
    reading.input = NULL;
    enum passage passage = enter_checkpoints(task, &reading, may_wait);
    governed->lacks_room = passage == NEEDS_ROOM;
    if (passage == JOINED_LINE && !governed->counted) {
        governed->counted = governed->was_held = true;
        async__queue_count_held(&task->executor->queue);
    }
    /* A stop closes the gate and then looks in the lines, so one of the two ends the call. */
    bool was_missed = passage == JOINED_LINE && atomic_load(&task->executor->gate) & GATE_CLOSED;
    if (was_missed)
        future_retain(task);
    if (passage == PASSED)
        unpin_as_ready(task);
    else
        future_unpin(task);
    async__key_reading_end(&reading);
    if (was_missed)
        async__relay(RELAY_STAGES, refuse_as_stopped, task);
    static const int answers[] = {[PASSED] = IS_READY,
                                  [JOINED_LINE] = IS_HELD,
                                  [NEEDS_ROOM] = ASYNC_EREJECTED,
                                  [NEEDS_MEMORY] = ASYNC_ENOMEM,
                                  [NEEDS_THREAD] = ASYNC_ENOTHREAD,
                                  [TIMERS_CLOSED] = ASYNC_ESHUTDOWN};
    return answers[passage];
}

/* A new call that would be held back, and has found no room for that. */
struct newcomer {
    struct admission admission;
    int answer;
};

/*
 * An idle pool takes each new call at once, even if all of them then fail and wait for a retry.
 * Only this check bounds the number of calls that wait in that way.
 */
static int pass_if_room(async_executor *executor, async_future *task, bool force)
{
    struct queue *queue = &executor->queue;
    if (!force && has_part(governed_of(task), PART_RETRIES) &&
        async__queue_is_full_of_retries(queue))
        return ASYNC_EREJECTED;
    bool has_checkpoints = governed_of(task)->parts % (1U << CHECKPOINTS) != 0;
    return pass(task, force || (has_checkpoints && async__queue_can_hold(queue)));
}

static int try_again(const struct admission *admission, bool force)
{
    int code = async__gate_check(admission->executor, ENTRY_CALL);
    int answer = code ? code : pass_if_room(admission->executor, admission->task, force);
    CONTAINER_OF(admission, struct newcomer, admission)->answer = answer;
    return answer == IS_HELD ? 0 : answer;
}

static bool discard_ahead(async_future *task)
{
    struct governed *governed = governed_of(task);
    struct key_reading reading;
    async_future *oldest = NULL;
    if (!is_due(task) || !async__future_pin(task))
        return false;
    /* A new call has no inputs, so there is no reading to end. */
    if (governed->passed == PART_KEY && has_part(governed, PART_KEY))
        oldest =
            async__key_oldest_waiting(task->executor, async__key_reading_begin(&reading, task));
    else if (governed->passed < CHECKPOINTS && has_part(governed, governed->passed))
        oldest = async__limit_oldest_waiting(
            ((struct seat *)policy_part(governed, governed->passed))->limit);
    future_unpin(task);
    if (oldest)
        async__refuse_waiting(oldest, ASYNC_EDISCARDED);
    return oldest != NULL;
}

static int pass_as_new_call(async_future *task)
{
    int answer = pass_if_room(task->executor, task, false);
    if (answer != ASYNC_EREJECTED)
        return answer;
    struct newcomer newcomer = {
        .admission = {task->executor, task, try_again, true, discard_ahead}};
    /* Once it has joined a line it may end, while the wait for room is still looking at it. */
    future_retain(task);
    int code = async__apply_rejection_policies(&newcomer.admission);
    future_drop_reference(task);
    return code ? code : newcomer.answer;
}

static enum entry entry_for(enum arrival arrival)
{
    return arrival == BY_CALL ? ENTRY_CALL : arrival == BY_STAGE ? ENTRY_STAGE : ENTRY_TIMER;
}

/* A call that this thread is giving to its executor, and that still counts as held there. */
struct handover {
    async_executor *executor; /* NULL once it has been counted out */
    uint8_t generation;
};
static THREAD_LOCAL struct handover *innermost_handover;

static void count_out(struct handover *handover)
{
    if (handover->executor && !forked_since(handover->generation))
        async__executor_count_unheld(handover->executor);
    handover->executor = NULL;
}

void async__end_handover(const async_executor *executor)
{
    if (innermost_handover && innermost_handover->executor == executor)
        count_out(innermost_handover);
}

/* The last step of a call that is ready, or has a refusal. */
static void dispatch(async_future *task, enum arrival arrival)
{
    struct governed *governed = governed_of(task);
    async_executor *executor = task->executor;
    bool counted = governed->counted, retained = counted && executor->counted.made_in_code;
    struct handover handover = {executor, async__generation}, *outer = innermost_handover;
    struct hold hold;
    governed->counted = false;
    if (retained)
        executor_retain(executor);
    if (counted) {
        hold_begin(&hold, executor);
        innermost_handover = &handover;
    }
    if (governed->refusal)
        async__refuse_waiting(task, governed->refusal);
    else if (has_part(governed, PART_RETRIES))
        async__retry_attempt(task, arrival);
    else
        async__admit(executor, task, entry_for(arrival));
    if (counted) {
        innermost_handover = outer;
        hold_end(&hold);
        count_out(&handover);
    }
    if (retained)
        executor_release(executor);
}

static void dispatch_on_relay(void *task)
{
    dispatch(task, BY_HANDOVER);
}

static void dispatch_without_user_code(async_future *task)
{
    struct governed *governed = governed_of(task);
    if (!governed->refusal && has_part(governed, PART_RETRIES)) {
        dispatch(task, BY_TIMER);
        return;
    }
    async_executor *executor = executor_retain(task->executor);
    bool counted = governed->counted;
    if (governed->refusal || !async__offer_from_timer(executor, task)) {
        if (!counted)
            async__queue_count_held(&executor->queue);
        governed->counted = true;
        async__relay(RELAY_STAGES, dispatch_on_relay, task);
    } else if (counted) {
        async__executor_count_unheld(executor);
    }
    executor_release(executor);
}

/* 0, or the code with which the executor turns the task away. */
static int check_gate(async_future *task, enum arrival arrival)
{
    int code = async__self.exiting ? 0 : async__gate_check(task->executor, entry_for(arrival));
    bool was_accepted = arrival == BY_HANDOVER || arrival == BY_TIMER;
    return code && was_accepted && atomic_load(&task->executor->gate) & GATE_STOPPED
               ? ASYNC_ECANCELLED
               : code;
}

/* Charges and stamps a task that has just become due. */
static void prepare(async_future *task, enum arrival arrival)
{
    task_charge(task);
    if (arrival == BY_CALL || has_part(governed_of(task), PART_WHOLE) ||
        !(task->traits & IS_INSTRUMENTED))
        return;
    async__instrumentation_stamp(instrumentation_of(task));
}

void async__advance(async_future *task, enum arrival arrival)
{
    struct governed *governed = governed_of(task);
    bool may_close_cycle = arrival != BY_CALL && LOAD_RELAXED(&async__holders_may_adopt);
    int answer = governed->refusal ? governed->refusal : check_gate(task, arrival);
    if (!answer && !is_due(task))
        prepare(task, arrival);
    if (may_close_cycle)
        future_retain(task);
    if (answer)
        await_unpinning(task);
    else
        answer = arrival == BY_CALL ? pass_as_new_call(task) : pass(task, true);

    if (answer == IS_HELD && may_close_cycle && arrival == BY_TIMER)
        async__relay(RELAY_STAGES, async__check_held_call, task);
    else if (answer == IS_HELD && may_close_cycle)
        async__check_held_call(task);
    else if (may_close_cycle)
        future_drop_reference(task);
    if (answer == IS_HELD)
        return;
    governed->refusal = answer;
    if (arrival == BY_TIMER)
        dispatch_without_user_code(task);
    else
        dispatch(task, arrival);
}
