#include "policy/retry.h"

#include "executor/executor.h"
#include "policy/backoff.h"
#include "policy/rules.h"
#include "submit/wrapper.h"

static const struct node_kind between_attempts = {.needs = NEEDS_TURN};

static void set_inputs_aside(struct node *node, struct governed *governed)
{
    struct inputs *inputs = policy_part(governed, PART_INPUTS);
    if (inputs)
        *inputs = (struct inputs){node->links, node->count};
    node->links = &governed->link;
    node->count = 0;
}

static void restore_inputs(struct node *node, struct governed *governed)
{
    const struct inputs *inputs = policy_part(governed, PART_INPUTS);
    if (inputs) {
        node->links = inputs->links;
        node->count = inputs->count;
    }
}

/* The attempts share its copies, so it is charged for those until now. */
static void finish(async_future *whole, outcome result)
{
    if (atomic_load(&whole->state) & CHARGED)
        async__queue_discharge(&whole->executor->queue, whole);
    async__task_drop(whole, result);
}

static void expire(struct timer *timer)
{
    async__governor->submit(task_timed_by(timer), BY_TIMER);
}

static void revoke_timer(struct timer *timer, int code)
{
    struct governed *governed = CONTAINER_OF(timer, struct governed, timer);
    governed->refusal = code;
    async__governor->submit(task_of(governed), BY_HANDOVER);
}

static const struct timer_kind back_off_timer = {.expire = expire, .revoke = revoke_timer};

/* Gives up the claim, and the caller's reference to the timer. False if it cannot. */
static bool back_off(async_future *whole, int64_t delay)
{
    async_executor *executor = whole->executor;
    struct governed *governed = governed_of(whole);
    ((struct node *)whole)->kind = &between_attempts;
    if (future_advance(whole, CANCEL_REQUESTED, PINNED, CLAIMED) & CANCEL_REQUESTED)
        return false;
    governed->timer = (struct timer){.kind = &back_off_timer, .deadline = timeline_after(delay)};
    governed->counted = true;
    STORE_RELAXED(&governed->timer_use, TIMER_BACKS_OFF);
    atomic_fetch_add(&executor->queue.backing_off, 1);
    async__queue_count_held(&executor->queue);
    /* A stop closes the gate and then looks for timers, so one of the two ends the call. */
    if (async__timer_arm(&governed->timer) == 0 &&
        !(atomic_load(&executor->gate) & GATE_CLOSED && async__timer_disarm(&governed->timer))) {
        atomic_fetch_add(&executor->counts.retries, 1);
        future_unpin(whole);
        return true;
    }
    atomic_fetch_xor(&whole->state, PINNED | CLAIMED);
    async__retry_end_back_off(governed);
    async__executor_count_unheld(executor);
    return false;
}

bool async__retry_end_back_off(struct governed *governed)
{
    if (LOAD_RELAXED(&governed->timer_use) != TIMER_BACKS_OFF)
        return false;
    STORE_RELAXED(&governed->timer_use, TIMER_UNUSED);
    atomic_fetch_sub(&task_of(governed)->executor->queue.backing_off, 1);
    return async__timer_disarm(&governed->timer);
}

static void after_attempt(struct link *link)
{
    struct node *node = link->owner;
    async_future *whole = &node->future;
    struct governed *governed = governed_of(whole);
    async__adoption_end(node);
    int64_t delay = -1;
    if (link->code && governed_of(link->input)->passed == HAS_RUN &&
        !scope_is_cancelled(scope_of(whole))) {
        struct settings_policy values = async__rules_values(rules_of(whole->function));
        delay = async__retry_delay(&values, governed->attempt, link->code);
    }
    outcome result = async__outcome_of(link->input);
    async__node_let_go(node);
    restore_inputs(node, governed);
    if (delay < 0 || !back_off(whole, delay)) {
        finish(whole, result);
        return;
    }
    failure_discard(outcome_failure(result));
}

/* Each attempt is fed afresh from the stage's inputs. */
static void share_inputs(struct node *attempt, const struct node *whole)
{
    for (; attempt->count < future_fed(&whole->future); attempt->count++)
        attempt->links[attempt->count] = (struct link){
            .input = async__future_share(whole->links[attempt->count].input), .owner = attempt};
}

/* The first attempt has been waiting for as long as the call has. */
static void inherit_wait(async_future *attempt, async_future *whole)
{
    struct instrumentation *own = instrumentation_of(attempt);
    governed_of(attempt)->was_held = governed_of(whole)->was_held;
    if (whole->traits & IS_INSTRUMENTED && instrumentation_of(whole)->wanted == own->wanted) {
        own->submitted = instrumentation_of(whole)->submitted;
        own->submitter = instrumentation_of(whole)->submitter;
    }
}

void async__retry_attempt(async_future *whole, enum arrival arrival)
{
    static const struct node_kind following = {.fire = after_attempt, .needs = NEEDS_ALL};
    static const struct node_kind unstarted = {.needs = NEEDS_ALL};
    struct node *node = (struct node *)whole;
    struct governed *governed = governed_of(whole);
    struct async_function *function = whole->function;
    struct job job = {.function = function,
                      .executor = whole->executor,
                      .frame = future_frame(whole),
                      .size = function->frame_size,
                      .align = function->frame_align,
                      .type = whole->type,
                      .fed = future_fed(whole),
                      .traits = IS_ATTEMPT | HAS_POLICY,
                      .retried = whole};
    struct failure *failure;
    async_future *attempt = async__attempt_new(
        whole, &job, (struct node_layout){sizeof(struct node), job.fed, &unstarted}, &failure);
    if (!attempt) {
        finish(whole, outcome_failed(failure));
        return;
    }
    governed_of(attempt)->attempt = ++governed->attempt;
    if (governed->attempt == 1)
        inherit_wait(attempt, whole);
    share_inputs((struct node *)attempt, node);
    set_inputs_aside(node, governed);
    if (async__adoption_begin(node, attempt, &following)) {
        governed_of(attempt)->refusal = ASYNC_ECANCELLED;
        future_drop_reference(whole);
    }
    async__governor->submit(attempt, arrival);
}

struct visit {
    held_visitor *visit;
    void *context;
};

static void visit_timer(const struct timer *timer, void *context)
{
    const struct visit *visit = context;
    if (timer->kind == &back_off_timer)
        visit->visit(task_timed_by(timer), PART_RETRIES, visit->context);
}

void async__retries_visit(held_visitor *visit, void *context)
{
    async__timers_visit(visit_timer, &(struct visit){visit, context});
}
