#include "policy/deadlock.h"

#include "executor/cancel.h"
#include "executor/claim.h"
#include "policy/part.h"
#include "policy/rules.h"
#include "task/remote.h"
#include "wait/search.h"

enum {
    STEPS = 256,
    MOST_SUSPECTS = 8
};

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

static bool may_wait_for_adopter(const struct async_function *function)
{
    unsigned parts = atomic_load(&rules_of(function)->parts);
    return parts & 1U << PART_KEY ||
           (parts & 1U << PART_LIMIT && function->result.carry == ASYNC_CARRY_FUTURE);
}

/*
 * Only its provider knows whether a stored call is waiting for a key or a limit, and for whose. The
 * answer comes to async_remote_await_run, which checks again.
 */
static bool ask_what_holds(async_future *future, const void *executor)
{
    async_remote *remote = future_as_remote(future);
    if (remote && may_wait_for_adopter(remote->function))
        kind_of_remote(remote)->need(remote, remote->executor == executor);
    return false;
}

void async__check_adopter(async_future *task)
{
    if (task->executor->is_durable && atomic_load(&async__holders_may_adopt))
        async__search_is_stuck(task, STEPS, ask_what_holds, task->executor);
    if ((atomic_load(&task->executor->queue.held) || task->executor->is_durable) &&
        needs_itself(task))
        async__abandon_adopter(task, explain_adopter);
}

/* The calls with a policy that are waiting for a future which they returned, with references. */
struct suspects {
    async_future *calls[MOST_SUSPECTS];
    size_t count;
};

static bool note_suspect(async_future *future, const void *context)
{
    struct suspects *suspects = *(struct suspects *const *)context;
    if (future->traits & HAS_POLICY && atomic_load(&future->state) & ADOPTING &&
        !has_part(governed_of(future), PART_RETRIES) && suspects->count < MOST_SUSPECTS)
        suspects->calls[suspects->count++] = future_retain(future);
    return false;
}

void async__check_returned_future(async_future *inner)
{
    struct suspects *suspects = &(struct suspects){0};
    async__search_is_stuck(inner, STEPS, note_suspect, &suspects);
    for (size_t i = 0; i < suspects->count; i++) {
        async__check_adopter(suspects->calls[i]);
        future_drop_reference(suspects->calls[i]);
    }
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
