#include "executor/report.h"

#include "os/uncancellable.h"
#include "settings/settings.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

struct async_stats async_executor_stats(async_executor *executor)
{
    const struct counts *counts = &executor->counts;
    pthread_mutex_lock(&executor->lock);
    struct async_stats stats = {.threads = executor->threads.serving,
                                .largest_threads = executor->threads.largest,
                                .queued = async__queue_length(&executor->queue),
                                .completed = atomic_load(&counts->completed),
                                .failed = atomic_load(&counts->failed),
                                .rejected = atomic_load(&counts->rejected),
                                .cancelled = atomic_load(&counts->cancelled),
                                .steals = atomic_load(&counts->steals),
                                .delayed = atomic_load(&executor->queue.delayed),
                                .queued_bytes = async__queue_bytes(&executor->queue),
                                .held = atomic_load(&executor->queue.held),
                                .retries = atomic_load(&counts->retries),
                                .timeouts = atomic_load(&counts->timeouts)};
    for (struct executor_thread *thread = executor->threads.first; thread; thread = thread->next) {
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
    origin_id origin;
    int64_t since;
    bool exact;
};

static int dump_threads(async_executor *executor, FILE *out)
{
    pthread_mutex_lock(&executor->lock);
    size_t count = 0;
    struct activity *activities = calloc(executor->threads.alive + 1, sizeof *activities);
    for (struct executor_thread *thread = executor->threads.first; thread && activities;
         thread = thread->next) {
        struct activity *activity = &activities[count++];
        memcpy(activity->thread, thread->name, sizeof thread->name);
        activity->function = LOAD_RELAXED(&thread->running);
        activity->origin = LOAD_RELAXED(&thread->origin);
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
        if (activity->function) {
            (void)fprintf(out, "  %s: running %s for %s%" PRId64 " ms\n", activity->thread,
                          activity->function->name, activity->exact ? "" : "at most ",
                          milliseconds);
            async__origin_write(activity->origin, 4, out);
        } else {
            (void)fprintf(out, "  %s: idle\n", activity->thread);
        }
    }
    free(activities);
    return 0;
}

static void count_task(async_future *task, void *tally)
{
    if (!(LOAD_RELAXED(&task->state) & CLAIMED))
        async__tally_add(tally, task->function, origin_of(task));
}

void async__report_queued(async_executor *executor, FILE *out)
{
    struct tally tally = {0};
    async__queue_visit(&executor->queue, count_task, &tally);
    async__tally_write(&tally, "queued", out);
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
    if (stats.held || stats.retries || stats.timeouts)
        (void)fprintf(out,
                      "  policies: %zu of the queued calls held back, %" PRIu64 " retries, %" PRIu64
                      " timeouts\n",
                      stats.held, stats.retries, stats.timeouts);
    int code = dump_threads(executor, out);
    async__report_queued(executor, out);
    return code;
}

void async__report_rejection(async_executor *executor, const char *function)
{
    UNCANCELLABLE;
    int64_t now = clock_now();
    pthread_mutex_lock(&executor->lock);
    bool due = now >= executor->reports.next_rejection;
    if (due)
        executor->reports.next_rejection = now + SECOND;
    pthread_mutex_unlock(&executor->lock);
    if (!due)
        return;
    flockfile(stderr);
    (void)fprintf(stderr, "asyncgen: no room for %s in ", function);
    async__report_dump(executor, stderr);
    funlockfile(stderr);
}
