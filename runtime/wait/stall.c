#include "wait/stall.h"

#include "executor/report.h"
#include "os/proc.h"
#include "os/uncancellable.h"

#include <errno.h>
#include <inttypes.h>

#define CHECK_INTERVAL (SECOND / 2)
#define LONGEST_GAP (3 * SECOND) /* between samples; in a longer one nobody was waiting */
#define SAMPLE_INTERVAL (SECOND / 4)
#define FIRST_PATIENCE (4 * SECOND)
enum {
    MOST_STALLS = 10, /* after which the patience has grown to 48 days */
    EXAMINED_THREADS = 16
};

enum cause {
    FOR_ROOM,
    FOR_QUEUED_CALL,
    FOR_PROMISE, /* with calls queued behind the waiter */
    /* These count only if a call is blocked on a lock. */
    FOR_RUNNING_CALL,
    FOR_DESCENDANT,
    FOR_EXECUTOR
};

struct stall {
    async_executor *executor;
    enum cause cause;
    const struct suspect *awaited; /* or NULL */
    struct tally running;
    const struct async_function *locked; /* one whose thread is blocked on a lock, or NULL */
};

/* Needs the lock. Returns how long the executor has made no progress, if that is still news. */
static int64_t unreported_standstill(async_executor *executor, int64_t now)
{
    struct report_history *history = &executor->reports;
    if (now - history->sampled >= SAMPLE_INTERVAL) {
        uint64_t progress =
            atomic_load(&executor->counts.completed) + atomic_load(&executor->counts.failed);
        for (struct executor_thread *thread = executor->threads.first; thread;
             thread = thread->next)
            progress += LOAD_RELAXED(&thread->completed) + LOAD_RELAXED(&thread->failed) +
                        (uint64_t)LOAD_RELAXED(&thread->since);
        if (progress != history->progress || !history->sampled ||
            now - history->sampled > LONGEST_GAP) {
            history->progress = progress;
            history->progressed = now;
            history->current_stall_reported = false;
        }
        history->sampled = now;
    }
    int64_t standstill = history->sampled - history->progressed;
    return !history->current_stall_reported && standstill >= FIRST_PATIENCE << 2 * history->stalls
               ? standstill
               : 0;
}

/* Finds what the executor's threads are running, and whether one is blocked on a lock. */
static void examine_threads(struct stall *stall)
{
    struct {
        int id;
        const struct async_function *function;
    } busy[EXAMINED_THREADS];
    size_t count = 0;
    async_executor *executor = stall->executor;
    pthread_mutex_lock(&executor->lock);
    for (struct executor_thread *thread = executor->threads.first; thread; thread = thread->next) {
        const struct async_function *function = LOAD_RELAXED(&thread->running);
        if (!function)
            continue;
        async__tally_add(&stall->running, function, LOAD_RELAXED(&thread->origin));
        pthread_mutex_lock(&thread->slot.lock);
        if (!thread->slot.waiter && count < EXAMINED_THREADS &&
            (stall->cause != FOR_RUNNING_CALL || function == stall->awaited->function)) {
            busy[count].id = LOAD_RELAXED(&thread->id);
            busy[count++].function = function;
        }
        pthread_mutex_unlock(&thread->slot.lock);
    }
    pthread_mutex_unlock(&executor->lock);
    for (size_t i = 0; i < count && !stall->locked; i++)
        if (async__thread_waits_for_lock(busy[i].id))
            stall->locked = busy[i].function;
}

static void write_wait(const struct waiter *waiter, const struct stall *stall)
{
    const char *executor = stall->executor->name;
    if (async__self.call)
        (void)fprintf(stderr, "%s, on ", current_function_name(NULL));
    (void)fprintf(stderr, "thread \"%s\"%s is waiting ", async_thread_name(),
                  async__self.call ? "," : "");
    if (stall->cause == FOR_ROOM)
        (void)fprintf(stderr, "for room to call %s in executor \"%s\"", waiter->submitting,
                      executor);
    else if (stall->cause == FOR_PROMISE)
        (void)fprintf(stderr, "for a promise while calls are queued behind it in executor \"%s\"",
                      executor);
    else if (stall->cause == FOR_DESCENDANT)
        (void)fprintf(stderr, "for a promise in executor \"%s\"", executor);
    else if (stall->cause == FOR_EXECUTOR)
        (void)fprintf(stderr, "for the calls of executor \"%s\" to end", executor);
    else
        (void)fprintf(stderr, "for %s, which is %s executor \"%s\"", stall->awaited->function->name,
                      stall->cause == FOR_QUEUED_CALL ? "queued in" : "running on", executor);
}

static void write_origin(const char *label, origin_id origin)
{
    if (origin)
        (void)fprintf(stderr, "  %s:\n", label);
    async__origin_write(origin, 4, stderr);
}

static const char *likely_cure(const struct waiter *waiter, const struct stall *stall)
{
    if (stall->locked)
        return "If the waiting thread holds that lock, release it before making calls or waiting "
               "for them.";
    if (stall->cause == FOR_PROMISE)
        return "If a queued call is to settle the promise, run that call on another executor, or "
               "attach a stage to the promise instead of waiting.";
    if (waiter->time_makes_room)
        return "Delayed calls have used up its queue-memory: raise that, or schedule fewer at "
               "once.";
    if (!stall->running.calls[0] && atomic_load(&stall->executor->queue.held))
        return "Calls there are waiting for a key, a limit or a retry: async_dump lists them.";
    if (!stall->running.calls[0])
        return "Check that the program is running its calls, with async_loop_run or "
               "async_task_run.";
    return "Unless its calls are just slow, give those that block for long an executor of their "
           "own, "
           "or give this one more threads.";
}

static void report(const struct waiter *waiter, const struct stall *stall, int64_t standstill)
{
    UNCANCELLABLE;
    flockfile(stderr);
    (void)fputs("asyncgen: stall: ", stderr);
    write_wait(waiter, stall);
    (void)fprintf(stderr, ". No call has started or ended there for %" PRId64 " s.\n",
                  standstill / SECOND);
    write_origin("the waiting call", current_origin());
    write_origin("the awaited call", stall->awaited ? stall->awaited->origin : 0);
    async__tally_write(&stall->running, "running", stderr);
    async__report_queued(stall->executor, stderr);
    if (stall->locked)
        (void)fprintf(stderr, "  %s is blocked on a lock or a condition variable.\n",
                      stall->locked->name);
    (void)fprintf(stderr, "  %s\n", likely_cure(waiter, stall));
    funlockfile(stderr);
}

static OUT_OF_LINE void check(const struct waiter *waiter, async_executor *executor,
                              enum cause cause, const struct suspect *awaited)
{
    pthread_mutex_lock(&executor->lock);
    int64_t standstill = unreported_standstill(executor, clock_now());
    pthread_mutex_unlock(&executor->lock);
    if (!standstill)
        return;
    struct stall stall = {.executor = executor, .cause = cause, .awaited = awaited};
    examine_threads(&stall);
    /* A call that is computing, sleeping or doing I/O is only slow, and holds nothing else up. */
    if (cause >= FOR_RUNNING_CALL && !stall.locked)
        return;

    struct report_history *history = &executor->reports;
    pthread_mutex_lock(&executor->lock);
    bool first = !history->current_stall_reported;
    history->current_stall_reported = true;
    history->stalls += first && history->stalls < MOST_STALLS;
    pthread_mutex_unlock(&executor->lock);
    if (first)
        report(waiter, &stall, standstill);
}

bool async__stall_check_is_due(int64_t now)
{
    static THREAD_LOCAL int64_t due;
    if (now < due)
        return false;
    due = now + CHECK_INTERVAL;
    return true;
}

void async__check_executor_for_stall(async_executor *executor)
{
    int saved_errno = errno;
    if (async__stall_check_is_due(clock_now()))
        check(&(struct waiter){0}, executor, FOR_EXECUTOR, NULL);
    errno = saved_errno;
}

void async__check_for_stall(const struct waiter *waiter, const struct needs *needs)
{
    int saved_errno = errno;
    if (waiter->room)
        check(waiter, waiter->room, FOR_ROOM, NULL);
    for (size_t i = 0; i < needs->suspect_count; i++)
        check(waiter, needs->suspects[i].executor,
              needs->suspects[i].running ? FOR_RUNNING_CALL : FOR_QUEUED_CALL, &needs->suspects[i]);
    async_executor *own = needs->promise ? async__executor_of_thread() : NULL;
    if (own && async__queue_ready(&own->queue))
        check(waiter, own, FOR_PROMISE, NULL);
    else if (own && async__has_descendants())
        check(waiter, own, FOR_DESCENDANT, NULL);
    if (own)
        executor_release(own);
    errno = saved_errno;
}
