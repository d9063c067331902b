#include "api/stuck.h"

#include "api/registry.h"
#include "executor/report.h"
#include "os/proc.h"
#include "task/adopters.h"

#define BLOCKED_LIMIT SECOND
#define SLOW_LIMIT (30 * SECOND)

/* Whether `test` is true of any thread that is running a call, or with `or_idle`, of any at all. */
static bool any_thread(async_executor *executor, bool or_idle, bool (*test)(int id))
{
    bool found = false;
    pthread_mutex_lock(&executor->lock);
    for (struct executor_thread *thread = executor->threads.first; thread && !found;
         thread = thread->next)
        found = (or_idle || LOAD_RELAXED(&thread->running) || !thread->serving) &&
                test(LOAD_RELAXED(&thread->id));
    pthread_mutex_unlock(&executor->lock);
    return found;
}

static bool is_not_blocked(int id)
{
    return !async__thread_waits_for_lock(id);
}

static bool has_foreign_calls(async_executor *executor)
{
    pthread_mutex_lock(&executor->lock);
    bool any = executor->foreign_calls > 0;
    pthread_mutex_unlock(&executor->lock);
    return any;
}

bool async__drain_is_stuck(struct progress *progress)
{
    uint64_t ended = 0;
    bool working = async__adopters_remain();
    FOR_EACH_EXECUTOR (executor, true) {
        struct async_stats stats = async_executor_stats(executor);
        ended += stats.completed + stats.failed;
        working = working || stats.delayed || has_foreign_calls(executor) ||
                  any_thread(executor, false, is_not_blocked);
    }
    int64_t now = clock_now();
    if (ended != progress->ended_calls)
        progress->since = now;
    progress->ended_calls = ended;
    progress->last_worked = working ? now : clock_later(progress->last_worked, progress->since);
    return now - progress->last_worked >= BLOCKED_LIMIT || now - progress->since >= SLOW_LIMIT;
}

bool async__a_worker_waits_for_caller(void)
{
    bool found = false;
    FOR_EACH_EXECUTOR (executor, true)
        found = found || any_thread(executor, true, async__thread_waits_for_caller);
    return found;
}
