#include "executor/run.h"

#include "executor/ancestry.h"
#include "executor/refuse.h"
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
        async_future_release(inner);
        async__settle(task, outcome_failed(failure));
        return;
    }
    const async_executor *executor = inner->executor;
    async__adoption_begin((struct node *)task, inner, &async__adopter);
    async__tell_ancestors(family, executor, NEWS_OF_CHANGE);
    async__family_release(family);
}

static void finish(async_future *task, const struct call *call)
{
    enum async_carry carry = task->function->result.carry;
    struct failure *failure = call->failure;
    if (carry == ASYNC_CARRY_FUTURE) {
        finish_with_future(task, call);
        return;
    }
    end_family(call);
    /* Before the arguments and inputs go, for the result may point into them. */
    if (carry == ASYNC_CARRY_STRING || carry == ASYNC_CARRY_ARRAY)
        failure = failure ? failure : async__result_copy(task->function, future_frame(task));
    else if (failure)
        async__value_destroy(task);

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

static bool is_cancelled(const struct call *call)
{
    const async_executor *executor = call->future->executor;
    return atomic_load(&call->future->state) & CANCEL_REQUESTED ||
           (executor && (atomic_load(&executor->gate) & GATE_STOPPED ||
                         atomic_load(&executor->stops) != call->stops));
}

/* If a stage cannot have its inputs' values, fails it and returns false. */
static OUT_OF_LINE bool feed(async_future *stage)
{
    struct failure *failure = async__arguments_feed((struct node *)stage);
    if (failure) {
        count_end(stage->executor, true);
        async__task_drop(stage, outcome_failed(failure));
    }
    return !failure;
}

void async__call_finish(const struct call *call)
{
    /* The body forked, and this is the child: what waits for the call waits in the parent. */
    if (future_inherited(call->future))
        return;
    if (call->failure && call->failure->error.code == ASYNC_ECANCELLED && is_cancelled(call))
        failure_read(call->failure);
    finish(call->future, call);
}

void async__task_run(async_future *task)
{
    if (future_fed(task) && !feed(task))
        return;
    struct call call;
    bool deferring = call_begin(&call, task);
    if (task->traits & IS_INSTRUMENTED)
        async__instrumentation_run(instrumentation_of(task), &call);
    else
        task->function->run(future_frame(task));
    call_end(&call, deferring);
    async__call_finish(&call);
}

bool async__task_serve(async_future *task)
{
    if (!async__claim_dequeued(task, STARTED))
        return false;
    async__task_run(task);
    return true;
}

void async__serve_here(async_executor *executor, async_future *task)
{
    struct hold hold;
    hold_begin(&hold, executor);
    if (atomic_load(&executor->gate) & GATE_STOPPED)
        async__refuse(executor, task, ASYNC_ECANCELLED);
    else
        async__task_serve(task);
    hold_end(&hold);
    async__executor_leave(executor);
}

int async__run_on_caller(async_executor *executor, async_future *task)
{
    if (!async__executor_enter(executor))
        return ASYNC_ESHUTDOWN;
    async__serve_here(executor, task);
    return 0;
}

bool async_cancel_requested(void)
{
    return async__self.call && is_cancelled(async__self.call);
}
