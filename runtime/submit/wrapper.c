#include "submit/wrapper.h"

#include "submit/new_task.h"

struct wrapper *async__wrapper_new(const struct job *job, size_t head, const struct node_kind *kind,
                                   struct failure **failure)
{
    async_future *task = new_task(job, (struct node_layout){head, 1, kind}, failure);
    if (!task)
        return NULL;
    struct wrapper *wrapper = (struct wrapper *)task;
    atomic_init(&task->state, CLAIMED | HAS_LINKS | 2 * REFERENCE);
    wrapper->attempt = *job;
    wrapper->attempt.frame = future_frame(task);
    wrapper->attempt.bare = false;
    return wrapper;
}

async_future *async__attempt_new(async_future *whole, const struct job *job,
                                 struct node_layout layout, struct failure **failure)
{
    async_future *attempt = async__task_new(
        job, layout,
        (struct lineage){async__family_retain(parent_of(whole)), scope_of(whole), NULL}, failure);
    if (!attempt)
        return NULL;
    atomic_init(&attempt->state, WAITING | HAS_LINKS | 2 * REFERENCE);
    if (whole->traits & IS_INSTRUMENTED)
        async__instrumentation_inherit(instrumentation_of(attempt), instrumentation_of(whole));
    return attempt;
}

async_future *async__wrapper_attempt(struct wrapper *wrapper, struct node_layout layout,
                                     void (*prepare)(async_future *attempt,
                                                     struct wrapper *wrapper))
{
    async_future *whole = &wrapper->node.future;
    struct failure *failure;
    wrapper->attempt.traits = IS_ATTEMPT | policy_trait(whole->function);
    async_future *attempt = async__attempt_new(whole, &wrapper->attempt, layout, &failure);
    if (!attempt) {
        async__task_drop(whole, outcome_failed(failure));
        return NULL;
    }
    prepare(future_retain(attempt), wrapper);
    if (async__adoption_begin(&wrapper->node, attempt, wrapper->node.kind)) {
        async_future_cancel(whole);
        future_drop_reference(whole);
    }
    return attempt;
}
