/*
 * Running the calls that a provider has taken from its store. policy/identity.h is the other half.
 */
#include "policy/backoff.h"
#include "policy/rules.h"
#include "submit/new_task.h"
#include "time/relay.h"

void async_run_start(async_executor *executor, struct async_run *run, void *frame)
{
    struct job job = marked_job(run->function, executor, frame);
    job.traits = HAS_POLICY;
    job.run = run;
    struct failure *failure;
    run->future = new_task(&job, (struct node_layout){0}, &failure);
    if (run->future) {
        async__governor->submit(run->future, BY_STAGE);
    } else {
        run->ended(run, failure_read(failure), NULL);
        async__failure_release(failure);
    }
}

void async_run_withdraw(struct async_run *run)
{
    async_future *task = run->future;
    if (!task || !async__claim_in_queue(task, 0))
        return;
    async_executor *executor = task->executor;
    async__task_drop(task, cancelled_outcome(task));
    async__sweep(executor);
}

static void cancel(void *task)
{
    async_future_cancel(task);
    future_drop_reference(task);
}

void async_run_stop(struct async_run *run)
{
    if (run->future)
        async__relay(RELAY_STAGES, cancel, future_retain(run->future));
}

bool async_provider_retry(struct async_function *function, async_executor *executor,
                          unsigned failures, int code, async_duration *delay)
{
    struct settings_policy values = async__rules_values(rules_of(function));
    delay->ns = async__retry_delay(&values, failures, code);
    if (delay->ns >= 0)
        atomic_fetch_add(&executor->counts.retries, 1);
    return delay->ns >= 0;
}
