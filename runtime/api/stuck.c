#include "api/stuck.h"

#include "api/registry.h"
#include "os/proc.h"
#include "policy/limit.h"
#include "task/adopters.h"

#define BLOCKED_LIMIT SECOND
#define SLOW_LIMIT (30 * SECOND)

/* Whether any thread is running a call or is on its way out, and is not blocked on a lock. */
static bool has_working_thread(async_executor *executor)
{
    bool found = false;
    pthread_mutex_lock(&executor->lock);
    for (struct executor_thread *thread = executor->threads.first; thread && !found;
         thread = thread->next)
        found = (LOAD_RELAXED(&thread->running) || !thread->serving) &&
                !async__thread_waits_for_lock(LOAD_RELAXED(&thread->id));
    pthread_mutex_unlock(&executor->lock);
    return found;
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
    bool working = async__limits_await_time() || async__adopters_remain();
    FOR_EACH_EXECUTOR (executor, true) {
        struct async_stats stats = async_executor_stats(executor);
        ended += stats.completed + stats.failed;
        working = working || (stats.delayed && clock_now() < progress->last_due) ||
                  atomic_load(&executor->queue.backing_off) || has_foreign_calls(executor) ||
                  has_working_thread(executor);
    }
    int64_t now = clock_now();
    if (ended != progress->ended_calls)
        progress->since = now;
    progress->ended_calls = ended;
    progress->last_worked = working ? now : clock_later(progress->last_worked, progress->since);
    return now - progress->last_worked >= BLOCKED_LIMIT || now - progress->since >= SLOW_LIMIT;
}
