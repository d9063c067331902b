#include "sync/sync.h"

#include "executor/caller.h"

static int offer(async_executor *executor, async_future *task, bool force)
{
    (void)force;
    return async__run_on_caller(executor, task);
}

async_executor *async__sync_new(const char *name, const struct async_config *config)
{
    static const struct executor_kind kind = {.offer = offer};
    async_executor *executor = async__executor_new(sizeof *executor, &kind, name, config);
    if (executor)
        atomic_store(&executor->offer_runs_user_code, true);
    return executor;
}
