#include "executor/caller.h"

#include "executor/refuse.h"

void async__serve_here(async_executor *executor, async_future *task)
{
    struct hold hold;
    hold_begin(&hold, executor);
    hold.task = task;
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
