#include "submit/stage.h"

#include "executor/run.h"
#include "future/node.h"
#include "submit/admit.h"
#include "submit/new_task.h"
#include "wait/wait.h"

bool async__stage_make_due(async_future *task)
{
    if (task->traits & IS_INSTRUMENTED)
        async__instrumentation_stamp(instrumentation_of(task));
    return !(future_advance(task, CLAIMED, 0, WAITING) & CLAIMED);
}

static void launch(struct node *node)
{
    async_future *task = &node->future;
    async_executor *executor = task->executor;
    note_borrowed_inputs(node);
    if (!executor) {
        UNCANCELLABLE_ON_CALLER;
        if (task->traits & IS_INSTRUMENTED)
            async__instrumentation_stamp(instrumentation_of(task));
        if (node_claim(node, STARTED))
            async__task_run(task);
    } else if (task->traits & HAS_POLICY) {
        async__governor->submit(task, BY_STAGE);
    } else if (!async__stage_make_due(task)) {
        future_drop_reference(task);
    } else {
        async__admit(executor, task, ENTRY_STAGE);
    }
}

void async__stage_pass_on(struct node *node, const struct link *decider)
{
    if (node_claim(node, 0))
        async__task_forgo(&node->future, async__outcome_of(decider->input));
}

static void fire_on_success(struct link *link)
{
    if (link->code)
        async__stage_pass_on(link->owner, link);
    else
        launch(link->owner);
}

static void fire_on_both(struct link *link)
{
    struct node *node = link->owner;
    if (node_arrive(node))
        fire_on_success(&node->links[node->links[0].code ? 0 : 1]);
}

static void fire_on_failure(struct link *link)
{
    if (link->code)
        launch(link->owner);
    else
        async__stage_pass_on(link->owner, link);
}

static void fire_on_either(struct link *link)
{
    launch(link->owner);
}

/* Whether the stage will be submitted as soon as it follows its inputs. */
static bool is_due_at_once(const struct node *node, enum trigger trigger)
{
    for (uint32_t i = 0; i < node->count; i++)
        if (!future_settled(node->links[i].input))
            return false;
    return trigger == ON_EITHER || (trigger == ON_FAILURE) == !!async__node_failed_input(node);
}

/*
 * For a stage that the rejection policy has refused. Like any other, it ends only after its inputs.
 */
static void fire_refused(struct link *link, int code)
{
    struct node *node = link->owner;
    if (node->count == 2 && !node_arrive(node))
        return;
    const struct link *decider = &node->links[node->links[0].code ? 0 : node->count - 1];
    if (decider->code)
        async__stage_pass_on(node, decider);
    else
        async__refuse_waiting(&node->future, code);
}

static void fire_rejected(struct link *link)
{
    fire_refused(link, ASYNC_EREJECTED);
}

static void fire_discarded(struct link *link)
{
    fire_refused(link, ASYNC_EDISCARDED);
}

/*
 * A stage whose inputs have settled is queued at once, so it meets the rejection policy as a call
 * does. So does any other stage once queue-memory is used up. A stage that handles a failure may be
 * slowed but is never refused, since a program may rely on it to clean up.
 */
static void throttle(struct node *node, enum trigger trigger)
{
    static const struct node_kind rejected = {.fire = fire_rejected, .needs = NEEDS_ALL};
    static const struct node_kind discarded = {.fire = fire_discarded, .needs = NEEDS_ALL};
    async_future *task = &node->future;
    if (is_due_at_once(node, trigger))
        task_charge(task);
    else if (LIKELY(!async__queue_lacks_memory(&task->executor->queue, false)))
        return;
    int code = async__throttle(task->executor, task);
    if (code && code != ASYNC_ESHUTDOWN && code != ASYNC_ECANCELLED && trigger == ON_SUCCESS)
        node->kind = code == ASYNC_EDISCARDED ? &discarded : &rejected;
}

async_future *async__stage(const struct job *job, enum trigger trigger, async_future *const *inputs,
                           const unsigned *codes, unsigned count)
{
    static const struct node_kind both = {.fire = fire_on_both, .needs = NEEDS_ALL};
    static const struct node_kind kinds[] = {
        [ON_SUCCESS] = {.fire = fire_on_success, .needs = NEEDS_ALL},
        [ON_FAILURE] = {.fire = fire_on_failure, .needs = NEEDS_ALL},
        [ON_EITHER] = {.fire = fire_on_either, .needs = NEEDS_ALL}};
    struct node_layout layout = {sizeof(struct node), count, count == 2 ? &both : &kinds[trigger]};
    struct failure *failure;
    struct node *node = NULL;
    /*
     * During a drain, other threads may not add stages. They could keep the drain from ever ending.
     */
    if (UNLIKELY(job->executor && LOAD_RELAXED(&job->executor->gate) & GATE_PAUSED) &&
        !is_inside_runtime() && !async__self.exiting)
        failure =
            async__failure(ASYNC_ESHUTDOWN, job->function->name, "the runtime is shutting down");
    else
        node = (struct node *)new_task(job, layout, &failure);
    if (!node && job->traits & ALWAYS_RUNS) {
        failure_discard(failure);
        return NULL;
    }
    if (!node) {
        async__end_loans(inputs, count);
        return async__job_abandon(job, failure);
    }
    /* The reference of the link that arrives last becomes the executor's. */
    atomic_init(&node->future.state, WAITING | HAS_LINKS | (1 + count) * REFERENCE);
    atomic_init(&node->gate, count);
    node->count = count;
    for (unsigned i = 0; i < count; i++)
        node->links[i] = (struct link){
            .input = checked_input(inputs[i], codes[i], job->function->name), .owner = node};
    if (job->executor)
        throttle(node, trigger);
    for (unsigned i = 0; i < count; i++)
        link_follow(&node->links[i]);
    task_enlist(&node->future);
    return &node->future;
}
