#include "policy/deadlock.h"

#include "executor/cancel.h"
#include "executor/claim.h"
#include "wait/search.h"

atomic_bool async__holders_may_adopt;

struct cycle {
    const async_future *start;
    unsigned *visits;
};

static bool is_back_at_start(async_future *future, const void *context)
{
    const struct cycle *cycle = context;
    return future == cycle->start && ++*cycle->visits > 1;
}

static bool needs_itself(async_future *future)
{
    enum {
        STEPS = 256
    };
    unsigned visits = 0;
    return async__search_is_stuck(future, STEPS, is_back_at_start,
                                  &(struct cycle){future, &visits});
}

static struct failure *explain_adopter(const async_future *task)
{
    const char *name = task->function->name;
    return async__failure(ASYNC_EDEADLOCK, name,
                          "the future that %s returned needs a call that is waiting for its key or "
                          "its concurrency-limit",
                          name);
}

void async__check_adopter(async_future *task)
{
    if (atomic_load(&task->executor->queue.held) && needs_itself(task))
        async__abandon_adopter(task, explain_adopter);
}

void async__check_held_call(void *subject)
{
    async_future *task = subject;
    const char *name = task->function->name;
    if (!(atomic_load(&task->state) & CLAIMED) && needs_itself(task) &&
        async__claim_in_queue(task, 0))
        async__task_forgo(
            task, outcome_failed(async__failure(ASYNC_EDEADLOCK, name,
                                                "%s is waiting for the key or the "
                                                "concurrency-limit of a call whose future needs it",
                                                name)));
    future_drop_reference(task);
}
