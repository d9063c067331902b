#include "submit/stage.h"

#include "future/node.h"
#include "submit/admit.h"

bool async__stage_make_due(async_future *task)
{
    if (task->instrumentation_offset)
        async__instrumentation_stamp(instrumentation_of(task));
    return !(future_advance(task, CLAIMED, 0, WAITING) & CLAIMED);
}

static void rescue_if_starved(async_executor *executor, async_future *task)
{
    pthread_mutex_lock(&executor->lock);
    if (executor->threads && atomic_load(&executor->blocked) >= executor->threads)
        executor->kind->rescue(executor, task);
    pthread_mutex_unlock(&executor->lock);
}

static void launch(struct node *node)
{
    async_future *task = &node->future;
    async_executor *executor = task->executor;
    if (!executor) {
        if (task->instrumentation_offset)
            async__instrumentation_stamp(instrumentation_of(task));
        if (node_claim(node, STARTED))
            async__task_run(task);
    } else if (!async__stage_make_due(task)) {
        future_drop_reference(task);
    } else {
        if (UNLIKELY(LOAD_RELAXED(&task->state) & WANTED) && executor->kind->rescue &&
            !executor->ordered)
            rescue_if_starved(executor, task);
        async__admit(executor, task, ENTRY_STAGE);
    }
}

void async__stage_pass_on(struct node *node, const struct link *decider)
{
    if (node_claim(node, 0))
        async__task_drop(&node->future, async__outcome_of(decider->input));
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

async_future *async__stage(const struct job *job, enum trigger trigger, async_future *const *inputs,
                           unsigned count)
{
    static const struct node_kind both = {.fire = fire_on_both, .needs = NEEDS_ALL};
    static const struct node_kind kinds[] = {
        [ON_SUCCESS] = {.fire = fire_on_success, .needs = NEEDS_ALL},
        [ON_FAILURE] = {.fire = fire_on_failure, .needs = NEEDS_ALL},
        [ON_EITHER] = {.fire = fire_on_either, .needs = NEEDS_ALL}};
    struct node_layout layout = {sizeof(struct node), count, count == 2 ? &both : &kinds[trigger]};
    struct failure *failure;
    struct node *node = NULL;
    /* Or an outside thread could keep a drain from ever ending. */
    if (UNLIKELY(job->executor && LOAD_RELAXED(&job->executor->gate) & GATE_PAUSED) &&
        !is_insider() && !async__self.exiting)
        failure =
            async__failure(ASYNC_ESHUTDOWN, job->function->name, "the runtime is shutting down");
    else
        node = (struct node *)async__task_new(job, layout, &failure);
    if (!node) {
        async__futures_release(inputs, count);
        return async__job_abandon(job, failure);
    }
    /* The reference of the link that arrives last becomes the executor's. */
    atomic_init(&node->future.state, WAITING | HAS_LINKS | (1 + count) * REFERENCE);
    atomic_init(&node->gate, count);
    node->count = count;
    for (unsigned i = 0; i < count; i++)
        node->links[i] = (struct link){
            .input =
                LIKELY(inputs[i]) ? inputs[i] : async__input_or_failure(NULL, job->function->name),
            .owner = node};
    for (unsigned i = 0; i < count; i++)
        link_follow(&node->links[i]);
    return &node->future;
}
