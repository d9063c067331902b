#include "executor/report.h"

#include "settings/settings.h"
#include "wait/loop_thread.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    LISTED_FUNCTIONS = 32
};

const char *async_executor_name(const async_executor *executor)
{
    return executor->name;
}

struct async_config async_executor_config(async_executor *executor)
{
    pthread_mutex_lock(&executor->lock);
    struct async_config config = executor->config;
    pthread_mutex_unlock(&executor->lock);
    return config;
}

async_executor *async_current_executor(void)
{
    if (async__self.thread)
        return async__self.thread->executor->hidden ? NULL : async__self.thread->executor;
    async_executor *loop = NULL;
    if (async__loops_of_thread(&loop, 1, NULL))
        executor_release(loop);
    return loop;
}

const char *async_thread_name(void)
{
    static THREAD_LOCAL char name[16];
    if (async__self.thread)
        return async__self.thread->name;
    pthread_getname_np(pthread_self(), name, sizeof name);
    return name;
}

struct async_stats async_executor_stats(async_executor *executor)
{
    pthread_mutex_lock(&executor->lock);
    ptrdiff_t queued = (ptrdiff_t)async__executor_backlog(executor) - atomic_load(&executor->dead);
    struct async_stats stats = {.threads = executor->threads + executor->spares,
                                .largest_threads = executor->largest,
                                .queued = queued > 0 ? (size_t)queued : 0,
                                .completed = atomic_load(&executor->completed),
                                .failed = atomic_load(&executor->failed),
                                .rejected = atomic_load(&executor->rejected),
                                .cancelled = atomic_load(&executor->cancelled),
                                .steals = atomic_load(&executor->steals)};

    for (struct executor_thread *thread = executor->thread_list; thread; thread = thread->next) {
        stats.active += LOAD_RELAXED(&thread->running) != NULL;
        stats.completed += LOAD_RELAXED(&thread->completed);
        stats.failed += LOAD_RELAXED(&thread->failed);
        stats.steals += LOAD_RELAXED(&thread->steals);
    }
    pthread_mutex_unlock(&executor->lock);
    return stats;
}

struct activity {
    char thread[THREAD_NAME_SIZE];
    const struct async_function *function;
    int64_t since;
    bool exact;
};

static int dump_threads(async_executor *executor, FILE *out)
{
    pthread_mutex_lock(&executor->lock);
    size_t count = 0;
    struct activity *activities = calloc(executor->alive + 1, sizeof *activities);
    for (struct executor_thread *thread = executor->thread_list; thread && activities;
         thread = thread->next) {
        struct activity *activity = &activities[count++];
        memcpy(activity->thread, thread->name, sizeof thread->name);
        activity->function = LOAD_RELAXED(&thread->running);
        activity->since = LOAD_RELAXED(&thread->since);
        activity->exact = !LOAD_RELAXED(&thread->unclocked);
    }
    pthread_mutex_unlock(&executor->lock);
    if (!activities)
        return ASYNC_ENOMEM;

    int64_t now = clock_roughly();
    while (count--) {
        const struct activity *activity = &activities[count];
        int64_t milliseconds = now > activity->since ? (now - activity->since) / MILLISECOND : 0;
        if (activity->function)
            (void)fprintf(out, "  %s: running %s for %s%" PRId64 " ms\n", activity->thread,
                          activity->function->name, activity->exact ? "" : "at most ",
                          milliseconds);
        else
            (void)fprintf(out, "  %s: idle\n", activity->thread);
    }
    free(activities);
    return 0;
}

struct tally {
    const struct async_function *functions[LISTED_FUNCTIONS];
    size_t calls[LISTED_FUNCTIONS + 1]; /* the last is for all the others */
};

static void count_task(async_future *task, void *context)
{
    struct tally *tally = context;
    if (LOAD_RELAXED(&task->state) & CLAIMED)
        return;
    size_t i = 0;
    while (i < LISTED_FUNCTIONS && tally->functions[i] && tally->functions[i] != task->function)
        i++;
    if (i < LISTED_FUNCTIONS)
        tally->functions[i] = task->function;
    tally->calls[i]++;
}

int async__report_dump(async_executor *executor, FILE *out)
{
    struct async_stats stats = async_executor_stats(executor);
    struct async_config config = async_executor_config(executor);
    (void)fprintf(
        out,
        "executor \"%s\" (%s%s): %zu threads (core %u, max %u), %zu active, %zu queued, %" PRIu64
        " completed, %" PRIu64 " failed, %" PRIu64 " rejected, %" PRIu64 " cancelled\n",
        executor->name, async__settings_type_name(config.type),
        atomic_load(&executor->gate) & GATE_DRAINING ? ", shut down" : "", stats.threads,
        config.core_pool_size, config.max_pool_size, stats.active, stats.queued, stats.completed,
        stats.failed, stats.rejected, stats.cancelled);
    int code = dump_threads(executor, out);

    struct tally tally = {0};
    executor_visit(executor, count_task, &tally);
    for (size_t i = 0; i <= LISTED_FUNCTIONS && tally.calls[i]; i++)
        (void)fprintf(out, "  queued: %zu x %s\n", tally.calls[i],
                      i < LISTED_FUNCTIONS ? tally.functions[i]->name : "other functions");
    return code;
}

void async__report_rejection(async_executor *executor, const char *function)
{
    int64_t now = clock_now(), next = atomic_load(&executor->next_report);
    if (now < next || !atomic_compare_exchange_strong(&executor->next_report, &next, now + SECOND))
        return;
    flockfile(stderr);
    (void)fprintf(stderr, "asyncgen: no room for %s in ", function);
    async__report_dump(executor, stderr);
    funlockfile(stderr);
}
