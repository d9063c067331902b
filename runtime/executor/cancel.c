#include "executor/cancel.h"

#include "executor/claim.h"
#include "executor/closer.h"
#include "executor/stop.h"
#include "executor/stragglers.h"
#include "task/adopters.h"
#include "task/adoption.h"
#include "task/remote.h"

enum {
    USUAL_STEPS = 8,
    USUAL_MEMBERS = 32
};

struct step {
    async_future *future; /* with a reference */
    enum {
        TO_CANCEL,
        PASSING_ON, /* it could not be claimed */
        SETTLING,   /* it is claimed, and is to be discarded */
        CONCLUDING  /* likewise, but it has let go already */
    } phase;
    bool answers;   /* whether its body starts is part of what async_cancel returns */
    bool is_direct; /* async_cancel was given this very future */
    uint32_t next;  /* the index of the input to look at next */
    /* The rest are for a claimed future. */
    enum reach reach;
    outcome result;
    async_future *extra; /* an input that is not in its links, with a holder's reference; or NULL */
    async_future *cancelled; /* the input that it cancelled last, with a reference; or NULL */
    struct closer *closer;
};

struct walk {
    struct array steps;
    bool never_starts;
    bool is_for_shutdown; /* it began with a future that is failing with ASYNC_ESHUTDOWN */
};

static bool walk_from(struct step first);

/* With no memory for the step, a walk of its own takes it at once. */
static void push(struct walk *walk, struct step step)
{
    struct step *top = async__array_add(&walk->steps, sizeof step);
    if (top)
        *top = step;
    else
        walk->never_starts &= walk_from(step);
}

/* Consumes a reference. */
static void push_cancel(async_future *future, void *walk)
{
    push(walk, (struct step){.future = future});
}

/*
 * When the last future of async_as_completed settles, nobody wants the sorter's remaining inputs.
 * For that future this returns the sorter, with a reference, so that it is cancelled too. Otherwise
 * it returns NULL.
 */
static async_future *sorter_ended_by(async_future *future)
{
    async_future *behind = future->traits & IS_PROMISE ? ((struct promise *)future)->behind : NULL;
    return behind && atomic_fetch_sub(&((struct sorter *)behind)->open_places, 1) == 1
               ? future_retain(behind)
               : NULL;
}

static struct step settling(async_future *future, outcome result, enum reach reach)
{
    return (struct step){.future = future,
                         .phase = SETTLING,
                         .reach = reach,
                         .result = result,
                         .extra = sorter_ended_by(future)};
}

static void cancel_scope(struct walk *walk, struct scope *scope)
{
    if (!async__scope_mark_cancelled(scope))
        return;
    for (bool all = false; !all;) {
        async_future *buffer[USUAL_MEMBERS];
        struct array members = {buffer, 0, USUAL_MEMBERS, true};
        all = async__scope_members(scope, &members, SIZE_MAX, CANCEL_REQUESTED);
        for (size_t i = 0; i < members.count; i++) {
            async_future *member = ((async_future **)members.items)[i];
            /*
             * If memory ran out there will be another round, which skips the members that have this
             * flag.
             */
            if (!all)
                atomic_fetch_or(&member->state, CANCEL_REQUESTED);
            push_cancel(member, walk);
        }
        array_free(&members);
    }
    if (atomic_load(&scope->has_hooks))
        async__hooks_fire(push_cancel, walk);
}

/*
 * A timeout stands for the call beneath it. So a cancel claims it with STARTED, and clears that
 * only on learning that the call never starts. Until then, other cancels answer false.
 */
static bool stands_for_input(async_future *future)
{
    const struct node *node = future->traits & IS_NODE ? (struct node *)future : NULL;
    return node && !body_of(future->function) && node->kind->needs == NEEDS_ONE_OR_TIME;
}

/*
 * Returns false if the future is to be left to its provider. A shutdown fails the futures that lead
 * to a stored call, in no particular order, but the call must outlive it.
 */
static bool cancel_in_store(struct walk *walk, struct step *step, async_remote *remote)
{
    bool may_send =
        !future_settled(step->future) &&
        (step->is_direct ||
         !(walk->is_for_shutdown || atomic_load(&remote->executor->gate) & ~(unsigned)GATE_SYNC));
    enum async_cancel_effect effect = kind_of_remote(remote)->cancel(remote, may_send);
    walk->never_starts &= !step->answers || effect == ASYNC_CANCEL_PREVENTED;
    step->answers = false;
    return effect != ASYNC_CANCEL_TOO_LATE;
}

/* Consumes the step's reference. */
static void cancel(struct walk *walk, struct step step)
{
    async_future *future = step.future;
    bool pending = !future_settled(future);
    async_remote *remote = future_as_remote(future);
    if (remote && !cancel_in_store(walk, &step, remote)) {
        future_drop_reference(future);
        return;
    }
    if (pending && stands_for_input(future) && future_claim(future, STARTED)) {
        struct step next = settling(future, cancelled_outcome(future), CANCEL_ALL);
        next.answers = step.answers;
        push(walk, next);
        return;
    }
    if (pending && !(future->traits & ALWAYS_RUNS) && async__claim_in_queue(future, 0)) {
        future_drop_reference(future);
        /* A call that is waiting to be retried has started already. */
        bool started = atomic_load(&future->state) & STARTED;
        walk->never_starts &= !(step.answers && started);
        if (future->executor && !started)
            atomic_fetch_add(&future->executor->counts.cancelled, 1);
        push(walk, settling(future, cancelled_outcome(future), CANCEL_ALL));
        return;
    }
    uint64_t state = atomic_fetch_or(&future->state, CANCEL_REQUESTED);
    if (pending && future->traits & HAS_POLICY && !(state & CLAIMED)) {
        push(walk, step); /* it has just gone back to waiting, and now it cannot do so again */
        return;
    }
    if (step.answers && (state & STARTED || (pending && future->traits & ALWAYS_RUNS)))
        walk->never_starts = false;
    if (pending && body_of(future->function) &&
        (state & (STARTED | ADOPTING | CANCEL_REQUESTED)) == STARTED)
        async__stragglers_add(future);
    if (pending && state & HAS_HOOKS)
        async__hooks_fire(push_cancel, walk);
    if (pending && future_as_scope(future))
        cancel_scope(walk, future_as_scope(future));
    if (pending && future->traits & IS_NODE)
        push(walk, (struct step){.future = future, .phase = PASSING_ON, .answers = step.answers});
    else
        future_release(future);
}

/*
 * Call this with the node pinned, when others hold its input too. If the node is a call that
 * returned that input, it stops waiting for it, unless it may have passed borrowed memory on to it.
 * The result is then true, and the caller has the link's reference.
 */
static bool leave_shared_input(struct node *node)
{
    atomic_fetch_or(&node->future.state, RELINQUISHED);
    if (node->kind != &async__adopter || async__task_borrows(&node->future) ||
        !async__link_detach(&node->links[0]))
        return false;
    atomic_fetch_and(&node->future.state, ~ADOPTING);
    node->count = 0;
    return true;
}

static void pass_on(struct walk *walk, struct step *step)
{
    async_future *future = step->future, *input = NULL, *left = NULL;
    struct node *node = (struct node *)future;
    uint64_t state = async__future_pin(future);
    while (state && !(state & RELINQUISHED) && !input && step->next < node->count) {
        async_future *next = node->links[step->next++].input;
        if (atomic_load(&next->state) & SETTLED)
            continue;
        if (node->count == 1 && async__future_relinquish(next))
            left = leave_shared_input(node) ? next : NULL;
        else if (!future_is_shared(next))
            input = future_retain(next);
    }
    if (state)
        future_unpin(future);
    if (input) {
        push(walk, (struct step){.future = input, .answers = step->answers});
        return;
    }
    /* A call that may be retried is marked when its first attempt starts, which may be just now. */
    walk->never_starts &= !(step->answers && atomic_load(&future->state) & STARTED);
    walk->steps.count--;
    if (left) {
        async__adopters_remove(node);
        future_release(left);
        async__task_conclude(future, cancelled_outcome(future));
    }
    future_drop_reference(future);
}

static uint32_t link_count(const async_future *future)
{
    return future->traits & IS_NODE ? ((const struct node *)future)->count : 0;
}

/* A claimed future's inputs are numbered: its links, then `extra`, then its parameters. */
static size_t input_count(const struct step *step)
{
    return link_count(step->future) + 1 +
           (step->phase == SETTLING ? step->future->function->parameter_count : 0);
}

/* The input with this number, if there is one and nobody else holds it. */
static async_future *sole_input(const struct step *step, uint32_t number)
{
    async_future *future = step->future;
    uint32_t links = link_count(future);
    if (number <= links) {
        async_future *input =
            number < links ? ((struct node *)future)->links[number].input : step->extra;
        return input && !async__future_relinquish(input) ? input : NULL;
    }
    /* An argument stays where it is, to be released along with the others. */
    uint32_t parameter = number - links - 1;
    const struct async_slot *slot = &future->function->parameters[parameter];
    async_future *argument = slot->is_future && parameter >= future_fed(future)
                                 ? futures_at((char *)future_frame(future) + slot->offset, 0)
                                 : NULL;
    return argument && !future_is_shared(argument) ? argument : NULL;
}

/* Gives up the claimed future's hold on its inputs, up to the next that is to be cancelled. That is
 * returned with a reference. */
static async_future *next_to_cancel(struct step *step)
{
    while (step->next < input_count(step)) {
        async_future *input = sole_input(step, step->next++);
        if (input && !future_settled(input) &&
            (step->reach == CANCEL_ALL || async__holds_loan(input)))
            return future_retain(input);
    }
    return NULL;
}

static void conclude(struct step step)
{
    async_future *future = step.future;
    async_executor *executor =
        step.phase == SETTLING && future->executor ? executor_retain(future->executor) : NULL;
    atomic_fetch_or(&future->state, RELINQUISHED);
    if (step.phase == SETTLING)
        async__task_discard(future);
    if (step.extra)
        future_release(step.extra);
    async__closer_conclude(step.closer, future, step.result);
    if (executor) {
        async__sweep(executor);
        executor_release(executor);
    }
}

static void settle(struct walk *walk, struct step *step)
{
    if (step->cancelled && async__holds_loan(step->cancelled))
        async__closer_add(&step->closer, step->cancelled, input_count(step) + 1 - step->next);
    if (step->cancelled)
        future_release(step->cancelled);
    bool is_first = step->next == 0;
    step->cancelled = next_to_cancel(step);
    /* A timeout's input that has ended, or that others hold, may have run or may yet run. */
    walk->never_starts &= !(step->answers && is_first && !step->cancelled);
    if (step->cancelled) {
        push(walk,
             (struct step){.future = future_retain(step->cancelled), .answers = step->answers});
        return;
    }
    if (step->answers && walk->never_starts)
        atomic_fetch_and(&step->future->state, ~STARTED);
    walk->steps.count--;
    conclude(*step);
}

static bool walk_from(struct step first)
{
    struct step buffer[USUAL_STEPS];
    buffer[0] = first;
    const struct failure *cause = outcome_failure(first.result);
    struct walk walk = {.steps = {buffer, 1, USUAL_STEPS, true},
                        .never_starts = true,
                        .is_for_shutdown = cause && cause->error.code == ASYNC_ESHUTDOWN};
    /* User code may run at any step, and may fork. The rest of the walk is then the parent's. */
    for (uint8_t generation = async__generation; walk.steps.count && !forked_since(generation);) {
        struct step *top = (struct step *)walk.steps.items + (walk.steps.count - 1);
        if (top->phase == TO_CANCEL) {
            walk.steps.count--;
            cancel(&walk, *top);
        } else if (top->phase == PASSING_ON) {
            pass_on(&walk, top);
        } else {
            settle(&walk, top);
        }
    }
    array_free(&walk.steps);
    return walk.never_starts;
}

bool async_future_cancel(async_future *future)
{
    return walk_from(
        (struct step){.future = future_retain(future), .answers = true, .is_direct = true});
}

void async__abandon(async_future *future, outcome result, enum reach reach)
{
    if (reach == CANCEL_BORROWERS && async__inputs_share_loan((struct node *)future))
        reach = CANCEL_ALL;
    walk_from(settling(future, result, reach));
}

void async__task_forgo(async_future *task, outcome result)
{
    bool has_futures = false;
    for (size_t i = 0; i < task->function->parameter_count; i++)
        has_futures |= task->function->parameters[i].is_future;
    if (has_futures && !(task->traits & IS_DETACHED))
        walk_from(settling(task, result, CANCEL_BORROWERS));
    else
        async__task_drop(task, result);
}

void async__abandon_returned(async_future *task, outcome result, async_future *inner)
{
    walk_from((struct step){.future = task,
                            .phase = CONCLUDING,
                            .reach = CANCEL_BORROWERS,
                            .result = result,
                            .extra = inner});
}

bool async__abandon_adopter(async_future *call,
                            struct failure *(*explain)(const async_future *call))
{
    struct node *node = (struct node *)call;
    uint64_t state = async__future_pin(call);
    bool detached =
        state && !future_settled(node->links[0].input) && async__link_detach(&node->links[0]);
    if (detached)
        atomic_fetch_and(&call->state, ~ADOPTING);
    if (state)
        future_unpin(call);
    if (!detached)
        return false;
    async_future *inner = node->links[0].input;
    node->count = 0;
    async__adopters_remove(node);
    if (state & RELINQUISHED)
        future_release(inner);
    walk_from((struct step){.future = call,
                            .phase = CONCLUDING,
                            .reach = CANCEL_ALL,
                            .result = outcome_failed(explain(call)),
                            .extra = state & RELINQUISHED ? NULL : inner});
    return true;
}

static void cancel_now(async_future *scope, void *unused)
{
    (void)unused;
    walk_from((struct step){.future = scope});
}

void async__announce_stop(void)
{
    async__hooks_fire(cancel_now, NULL);
}
