#include "task/task.h"

#include "future/node.h"

const struct governor *async__governor;
atomic_bool async__holders_may_adopt;
_Atomic unsigned async__policy_revision;

static bool is_trampoline(const struct async_function *function)
{
    return function_carries(function) & CARRIES_OTHER_WORK;
}

static unsigned traits_of(const struct job *job, struct lineage lineage, unsigned carries)
{
    const struct counted *executor = (const struct counted *)job->executor;
    unsigned traits = job->traits | job->fed * FED_PARAMETER;
    if (lineage.scope)
        traits |= HAS_SCOPE;
    if (traits & (HAS_SCOPE | HAS_POLICY))
        traits &= ~(unsigned)IS_DETACHED;
    if (job->callback.function)
        traits |= HAS_CALLBACK;
    if (executor && executor->made_in_code && !(traits & IS_DETACHED))
        traits |= HOLDS_EXECUTOR;
    if (carries & CARRIES_SHARED)
        traits |= SHARES_ARGUMENTS;
    if (traits & IS_ATTEMPT || (instruments_enabled() && !is_trampoline(job->function)))
        traits |= IS_INSTRUMENTED;
    return traits;
}

/* Returns false if there is no memory. */
static bool set_lineage(async_future *task, struct lineage lineage)
{
    if (task->traits & IS_FORK)
        *forker_slot(task) = root_of_forks(lineage.forker);
    if (lineage.scope == &async__failed_scope)
        return false;
    if (is_member(task))
        return async__scope_join(lineage.scope, membership_of(task), NULL);
    if (lineage.scope)
        async__scope_count(lineage.scope, membership_of(task));
    return true;
}

async_future *async__task_new(const struct job *job, struct node_layout layout,
                              struct lineage lineage, struct failure **failure)
{
    struct async_function *function = job->function;
    unsigned carries = job->traits & IS_ATTEMPT || job->bare ? 0 : function_carries(function);
    struct copies copies;
    copies.bytes = 0;
    *failure = carries & CARRIES_COPIES
                   ? async__arguments_measure(function, job->frame, job->fed, &copies)
                   : NULL;
    if (carries & CARRIES_CLONES && !*failure)
        *failure = async__arguments_clone(function, job->frame, job->fed);

    /* It will be given another kind if it comes to adopt a future. */
    static const struct node_kind no_inputs = {.needs = NEEDS_ALL};
    bool has_policy = job->traits & HAS_POLICY;
    if ((function->result.carry == ASYNC_CARRY_FUTURE || has_policy) && !layout.kind)
        layout = (struct node_layout){sizeof(struct node), 0, &no_inputs};
    struct policy_plan plan =
        has_policy ? async__governor->plan(job, layout.links) : (struct policy_plan){0};
    struct extra_room room = {.policy = plan.size, .copies = copies.bytes};
    if (function->result.carry == ASYNC_CARRY_FUTURE) {
        /* It needs a link to follow the future with. */
        layout.links += !layout.links;
        room.adopter = sizeof(struct adopter_entry);
    }
    unsigned traits = traits_of(job, lineage, carries);
    struct captures *captures = NULL;
    bool decorated = (traits & (IS_INSTRUMENTED | IS_ATTEMPT)) == IS_INSTRUMENTED && !job->bare;
    async_future *task = *failure || (decorated && !async__captures_new(&captures))
                             ? NULL
                             : task_lay_out(job, traits, layout, lineage.parent, room);
    if (!task || !set_lineage(task, lineage)) {
        if (task)
            future_free(task);
        async__captures_release(captures);
        if (carries & CARRIES_CLONES && !*failure)
            async__arguments_unclone(function, job->frame, job->fed);
        async__family_release(lineage.parent);
        if (!*failure && !job->bare)
            *failure = async__failure(ASYNC_ENOMEM, function->name, NULL);
        return NULL;
    }

    if (traits & HOLDS_EXECUTOR)
        counted_retain((struct counted *)job->executor);
    char *tail = task_tail(task, job);
    if (room.adopter)
        ((struct adopter_entry *)(void *)tail)->node = NULL;
    if (carries & CARRIES_COPIES)
        async__arguments_copy(function, future_frame(task), job->fed, &copies,
                              tail + room.adopter + layout.links * sizeof(struct link));
    if (carries & CARRIES_SHARED)
        async__arguments_retain(function, future_frame(task), job->fed);
    if (traits & IS_INSTRUMENTED)
        async__instrumentation_init(instrumentation_of(task), captures,
                                    traits & IS_ATTEMPT ? 0 : origin_for(job));
    if (has_policy)
        async__governor->init(task, job, plan);
    return task;
}

async_future *async__job_abandon(const struct job *job, struct failure *failure)
{
    failure_note_origin(failure, origin_for(job));
    async__arguments_release(job->function, job->frame, job->fed, ASYNC_CARRY_OWN);
    async__scope_watch_failure(scope_for_new_calls(), failure);
    return async__future_failed(failure);
}

void async__task_let_go(async_future *task)
{
    async__family_release(parent_of(task));
    if (task->traits & SHARES_ARGUMENTS)
        async__arguments_release(task->function, future_frame(task), future_fed(task),
                                 ASYNC_CARRY_SHARED);

    if (task->traits & IS_NODE)
        async__node_let_go((struct node *)task);
}

void async__task_settle(async_future *task, outcome result)
{
    instrumentation_end(task, result);
    (task->traits & HAS_SCOPE ? async__scope_settle : async__settle)(task, result);
}

void async__task_conclude(async_future *task, outcome result)
{
    if (outcome_failure(result) && is_trampoline(task->function))
        failure_read(outcome_failure(result));
    if (!(task->traits & IS_DETACHED)) {
        (task->traits & HAS_POLICY ? async__governor->conclude : async__task_settle)(task, result);
        return;
    }
    instrumentation_end(task, result);
    future_free(task);
    if (result.word)
        async__failure_release(outcome_failure(result));
}

void async__task_discard(async_future *task)
{
    struct node *node = task->traits & IS_NODE ? (struct node *)task : NULL;
    if (node && node->kind->withdraw)
        node->kind->withdraw(node);
    if (future_fed(task))
        async__arguments_forgo(node);
    if (!(task->traits & IS_ATTEMPT))
        async__arguments_release(task->function, future_frame(task), future_fed(task),
                                 ASYNC_CARRY_OWN);
    async__task_let_go(task);
}

void async__task_drop(async_future *task, outcome result)
{
    async__task_discard(task);
    async__task_conclude(task, result);
}

bool async__task_borrows(async_future *task)
{
    static const char null[sizeof(void *)];
    const struct async_function *function = task->function;
    if (atomic_load(&task->state) & BORROWS_INPUT)
        return true;
    if (task->traits & HAS_CALLBACK)
        return callback_before(future_frame(task))->context != NULL;
    for (size_t i = 0; i < function->parameter_count; i++) {
        const struct async_slot *slot = &function->parameters[i];
        /* A parameter that comes from an input may be being written, so it is not looked at. */
        if (slot->is_future)
            return true;
        if (slot->carry == ASYNC_CARRY_BORROW &&
            (i < future_fed(task) || slot->size != sizeof null ||
             memcmp((char *)future_frame(task) + slot->offset, null, sizeof null) != 0))
            return true;
    }
    return false;
}
