#include "api/quiet.h"

#include "api/registry.h"
#include "os/proc.h"
#include "time/timer.h"
#include "wait/block.h"

#define PATIENCE SECOND
#define FIRST_PAUSE (20 * MICROSECOND)

enum {
    /* Threads are looked at one by one, and may wake each other in between. */
    ROUNDS = 3
};

struct round {
    uint64_t progress; /* changes whenever a call ends, or an executor stirs */
    struct array busy; /* of struct busy_thread */
};

/* They are only listed here. One that is asked about under the lock may be waiting for the lock. */
static void list_threads(async_executor *executor, struct round *round)
{
    pthread_mutex_lock(&executor->lock);
    /* A worker counts as parked a moment before its last look at the queue. */
    bool any_awake =
        async__executor_awake_threads(executor) > 0 || async__queue_ready(&executor->queue) > 0;
    round->progress += executor->activity + atomic_load(&executor->counts.completed) +
                       atomic_load(&executor->counts.failed);
    for (struct executor_thread *thread = executor->threads.first; thread; thread = thread->next) {
        uint64_t ended = LOAD_RELAXED(&thread->completed) + LOAD_RELAXED(&thread->failed);
        struct busy_thread *busy = any_awake ? async__array_add(&round->busy, sizeof *busy) : NULL;
        if (busy)
            *busy = (struct busy_thread){LOAD_RELAXED(&thread->id), ended};
        round->progress += ended;
    }
    pthread_mutex_unlock(&executor->lock);
}

static bool is_known_slow(const struct patience *patience, struct busy_thread thread)
{
    for (size_t i = 0; i < patience->count && i < MOST_SLOW_CALLS; i++)
        if (patience->slow[i].id == thread.id &&
            patience->slow[i].calls_ended == thread.calls_ended)
            return true;
    return false;
}

static void note_slow(struct patience *patience, struct busy_thread thread)
{
    patience->slow[patience->count++ % MOST_SLOW_CALLS] = thread;
}

static bool is_worth_waiting_for(int id, void *context)
{
    const struct patience *patience = context;
    for (size_t i = 0; i < patience->count && i < MOST_SLOW_CALLS; i++)
        if (patience->slow[i].id == id)
            return false;
    return true;
}

static bool give_up_on(int id, void *patience)
{
    if (is_worth_waiting_for(id, patience))
        note_slow(patience, (struct busy_thread){id, 0});
    return false;
}

/* With `give_up`, those that are not blocked are noted as slow, and do not count. */
static bool all_are_blocked(struct patience *patience, const struct array *threads, bool give_up)
{
    for (size_t i = 0; i < threads->count; i++) {
        struct busy_thread thread = ((struct busy_thread *)threads->items)[i];
        if (is_known_slow(patience, thread) || async__thread_is_blocked(thread.id))
            continue;
        if (!give_up)
            return false;
        note_slow(patience, thread);
    }
    /* One may be blocked only for a moment, on a lock that the timer thread or any other has. */
    return !threads->count ||
           !async__any_other_thread_runs(give_up ? give_up_on : is_worth_waiting_for, patience);
}

bool async__threads_are_blocked(void)
{
    struct round round = {0};
    FOR_EACH_EXECUTOR (executor, true)
        list_threads(executor, &round);
    bool blocked = all_are_blocked(&(struct patience){0}, &round.busy, false);
    array_free(&round.busy);
    return blocked;
}

static bool prompt_waiters(void)
{
    bool any = false;
    FOR_EACH_EXECUTOR (executor, true)
        any |= async__queue_ready(&executor->queue) && async__prompt_waiters(executor);
    return any;
}

int64_t async__await_quiet(struct patience *patience)
{
    uint64_t progress = 0;
    int64_t since = 0, next = 0;
    bool prompted = false;
    for (int quiet_rounds = 0; quiet_rounds < ROUNDS;) {
        struct round round = {0};
        int64_t now = clock_now();
        next = async__timers_next();
        FOR_EACH_EXECUTOR (executor, true)
            list_threads(executor, &round);
        if (round.progress != progress || !since) {
            progress = round.progress;
            since = now;
            quiet_rounds = 0;
            prompted = false;
        }
        bool quiet = next > async__timeline_now() &&
                     all_are_blocked(patience, &round.busy, now - since >= PATIENCE);
        array_free(&round.busy);
        if (quiet && !prompted) {
            prompted = true;
            quiet = !prompt_waiters();
        }
        quiet_rounds = quiet ? quiet_rounds + 1 : 0;
        if (!quiet)
            sleep_until(clock_after(FIRST_PAUSE + (now - since) / 8));
    }
    return next;
}
