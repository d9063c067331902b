#include "executor/run.h"

#include "executor/ancestry.h"
#include "executor/cancel.h"
#include "executor/stop.h"
#include "future/value.h"
#include "task/adoption.h"

static void count_end(async_executor *executor, bool failed)
{
    struct executor_thread *thread = async__self.thread;
    if (LIKELY(thread && thread->executor == executor))
        count_own(failed ? &thread->failed : &thread->completed);
    else if (executor)
        atomic_fetch_add(failed ? &executor->counts.failed : &executor->counts.completed, 1);
}

static void end_family(const struct call *call)
{
    if (call->family)
        async__family_end(call->family, call->children);
}

/* A stage has at most two inputs. */
struct readers {
    struct reader of[2];
    uint32_t count;
};

static void begin_reading(struct readers *readers, async_future *task)
{
    const struct node *node = task->traits & IS_NODE ? (struct node *)task : NULL;
    readers->count = node ? node->count : 0;
    for (uint32_t i = 0; i < readers->count; i++) {
        bool takes = i < future_fed(task) && task->function->parameters[i].carry == ASYNC_CARRY_OWN;
        readers->of[i].holder = NULL;
        if (!takes)
            async__reader_begin(&readers->of[i], task, node->links[i].input);
    }
}

static void end_reading(struct readers *readers)
{
    for (uint32_t i = 0; i < readers->count; i++)
        async__reader_end(&readers->of[i]);
}

static void finish_with_future(async_future *task, const struct call *call)
{
    async_future *inner = futures_at(future_frame(task), 0);
    struct failure *failure = call->failure;
    if (!failure && !inner)
        failure = async__failure(ASYNC_EINVAL, task->function->name,
                                 "%s returned NULL in place of a future", task->function->name);
    bool pending = inner && !failure && !future_settled(inner);
    struct family *family = pending ? async__family_retain(family_of_call(call)) : NULL;
    end_family(call);
    count_end(task->executor, failure);
    async__task_let_go(task);
    if (failure || !inner) {
        if (inner)
            async__abandon_returned(task, outcome_failed(failure), inner);
        else
            async__task_conclude(task, outcome_failed(failure));
        return;
    }
    const async_executor *executor = inner->executor;
    inner = checked_input(inner, task->type, task->function->name);
    async_future *governed = task->traits & HAS_POLICY ? future_retain(task) : NULL;
    /* The task itself is not kept for this, since that would stop its adopter from bypassing it. */
    async_future *watched = pending && !governed && atomic_load(&async__holders_may_adopt)
                                ? future_retain(inner)
                                : NULL;
    if (async__adoption_begin((struct node *)task, inner, &async__adopter)) {
        async_future_cancel(task);
        future_drop_reference(task);
    }
    if (governed) {
        async__governor->adopted(governed);
        future_drop_reference(governed);
    }
    if (watched) {
        async__governor->returned(watched);
        future_release(watched);
    }
    async__tell_ancestors(family, executor, NEWS_OF_CHANGE);
    async__family_release(family);
}

static void finish(async_future *task, const struct call *call, struct readers *readers)
{
    enum async_carry carry = task->function->result.carry;
    struct failure *failure = call->failure;
    if (carry == ASYNC_CARRY_FUTURE) {
        end_reading(readers);
        finish_with_future(task, call);
        return;
    }
    end_family(call);
    /* Before the arguments and inputs go, for the result may point into them. */
    if (result_is_copied(&task->function->result))
        failure = failure ? failure : async__result_copy(task->function, future_frame(task));
    else if (failure)
        async__value_destroy(task);

    end_reading(readers);
    outcome result = outcome_failed(failure);
    if (call->destroy) {
        void *pointer;
        memcpy(&pointer, future_frame(task), sizeof pointer);
        if (!failure)
            result = async__value_owning(pointer, call->destroy, task->function->name);
        else if (pointer)
            call->destroy(pointer);
    }
    count_end(task->executor, failure);
    async__task_let_go(task);
    async__task_conclude(task, result);
}

/* If a stage cannot have its inputs' values, fails it and returns false. */
static OUT_OF_LINE bool feed(async_future *stage, struct readers *readers)
{
    struct failure *failure = async__arguments_feed((struct node *)stage);
    if (failure) {
        end_reading(readers);
        count_end(stage->executor, true);
        async__task_forgo(stage, outcome_failed(failure));
    }
    return !failure;
}

static void finish_call(struct call *call, struct readers *readers)
{
    /* The body forked, and this is the child: what waits for the call waits in the parent. */
    if (future_inherited(call->future))
        return;
    if (call->failure && call->failure->error.code == ASYNC_ECANCELLED &&
        async__is_stopped(call, call->stop.scope))
        failure_read(call->failure);
    if (call->unwind)
        call->unwind(&call->stop);
    finish(call->future, call, readers);
}

void async__call_finish(struct call *call)
{
    struct readers none;
    none.count = 0;
    finish_call(call, &none);
}

/* The cancel of a scope takes time to reach every member, and none may start meanwhile. */
static bool drop_if_scope_is_cancelled(async_future *task)
{
    if (task->traits & (IS_FORK | ALWAYS_RUNS) || !scope_is_cancelled(scope_of(task)))
        return false;
    if (task->executor)
        atomic_fetch_add(&task->executor->counts.cancelled, 1);
    async__task_forgo(task, cancelled_outcome(task));
    return true;
}

static void run_instrumented(const struct call *call)
{
    struct instrumentation *instrumentation = instrumentation_of(call->future);
    bool is_shown = instrumentation->origin && async__self.thread && !call->outer;
    if (is_shown)
        STORE_RELAXED(&async__self.thread->origin, (origin_id)instrumentation->origin);
    async__instrumentation_run(instrumentation, call);
    /* If the body has forked, the child's thread belongs to no executor. */
    if (is_shown && async__self.thread)
        STORE_RELAXED(&async__self.thread->origin, 0);
}

void async__task_run(async_future *task)
{
    if (drop_if_scope_is_cancelled(task))
        return;
    struct readers readers;
    begin_reading(&readers, task);
    if (future_fed(task) && !feed(task, &readers))
        return;
    struct call call;
    bool deferring = call_begin(&call, task);
    if (task->traits & IS_INSTRUMENTED)
        run_instrumented(&call);
    else
        call_body(&call);
    call_end(&call, deferring);
    finish_call(&call, &readers);
}

bool async__task_serve(async_future *task)
{
    if (!async__claim_dequeued(task, STARTED))
        return false;
    async__task_run(task);
    return true;
}
