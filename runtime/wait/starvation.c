/*
 * Every blocked thread that belongs to an executor, or is inside a call, is listed here. An
 * executor is stalled when all its threads are. A stalled executor with nothing to do has its alarm
 * set, so that the next push pokes a waiter; one with work is suspect, and the wait graph (graph.c)
 * then decides whether it is merely waiting on something slow.
 *
 * The graph also changes in ways that nobody reports, such as a body returning a future. So while
 * there is a suspect, one waiter, the sentinel, looks again at growing intervals.
 */
#include "wait/starvation.h"

#include "task/task.h"
#include "wait/due_links.h"
#include "wait/graph.h"
#include "wait/loop_thread.h"

#define FIRST_INTERVAL MILLISECOND
#define LAST_INTERVAL (256 * MILLISECOND)
/* After an examination that took longer than this, the graph rests for four times as long. */
#define COSTLY (200 * MICROSECOND)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct waiter *waiters, *sentinel;
static async_executor *homes; /* those with a blocked thread */
static size_t holding_links;  /* waiters with links to fire, each of which is suspect too */
static int64_t rest_until;

static void list(struct waiter *waiter)
{
    waiter->firing = any_unfired() ? async__self.firing : NULL;
    holding_links += waiter->firing != NULL;
    waiter->next = waiters;
    waiter->back = &waiters;
    if (waiters)
        waiters->back = &waiter->next;
    waiters = waiter;
    for (size_t i = 0; i < waiter->home_count; i++) {
        if (atomic_fetch_add(&waiter->homes[i]->blocked, 1) == 0) {
            waiter->homes[i]->next_blocked = homes;
            homes = waiter->homes[i];
        }
    }
}

static void poke(void)
{
    if (waiters)
        async__event_raise(&(sentinel ? sentinel : waiters)->sleeper.event, WAITER_POKED);
}

static void unlist(struct waiter *waiter)
{
    holding_links -= waiter->firing != NULL;
    *waiter->back = waiter->next;
    if (waiter->next)
        waiter->next->back = waiter->back;
    for (size_t i = 0; i < waiter->home_count; i++) {
        if (atomic_fetch_sub(&waiter->homes[i]->blocked, 1) != 1)
            continue;
        async_executor **place = &homes;
        while (*place != waiter->homes[i])
            place = &(*place)->next_blocked;
        *place = waiter->homes[i]->next_blocked;
    }
    /* A poke that this waiter had no time to act on must not be lost either. */
    bool on_duty = sentinel == waiter || async__event_bits(&waiter->sleeper.event) & WAITER_POKED;
    if (sentinel == waiter)
        sentinel = NULL;
    if (on_duty)
        poke();
}

static bool is_suspect(async_executor *executor)
{
    pthread_mutex_lock(&executor->lock);
    executor->stalled = atomic_load(&executor->blocked) >= executor->threads + executor->spares;
    bool suspect = false;
    if (executor->stalled) {
        /* The alarm is set before the queue is read, and a producer pushes before it reads the
         * alarm. */
        if (!atomic_exchange(&executor->alarmed, true))
            async__executor_retune(executor);
        suspect = async__executor_backlog(executor) || executor->first_for_room;
    }
    pthread_mutex_unlock(&executor->lock);
    return suspect;
}

/* Returns whether there is a suspect. Sets `*doomed` as async__graph_resolve does. */
static bool examine(async_future **doomed)
{
    bool suspect = holding_links > 0;
    for (async_executor *executor = homes; executor; executor = executor->next_blocked)
        suspect |= is_suspect(executor);
    if (suspect && clock_now() >= rest_until) {
        int64_t start = clock_read(CLOCK_THREAD_CPUTIME_ID);
        *doomed = async__graph_resolve(waiters);
        int64_t cost = clock_read(CLOCK_THREAD_CPUTIME_ID) - start;
        rest_until = cost > COSTLY ? clock_after(4 * cost) : 0;
    }
    return suspect;
}

static void fail_for_want_of_a_thread(async_future *task)
{
    const char *function = task->function->name;
    bool deferring = async__self.deferring;
    async__self.deferring = false; /* its stages cannot wait until this thread wakes */
    if (async__claim_in_queue(task, 0)) {
        atomic_fetch_add(&task->executor->rejected, 1);
        async__task_drop(
            task, outcome_failed(async__failure(ASYNC_ENOTHREAD, function,
                                                "every thread of executor \"%s\" is waiting, and "
                                                "no other could be started to run %s",
                                                task->executor->name, function)));
    }
    future_drop_reference(task);
    async__self.deferring = deferring;
}

static uint32_t watch(struct waiter *waiter, int64_t deadline)
{
    struct event *event = &waiter->sleeper.event;
    int64_t interval = FIRST_INTERVAL;
    pthread_mutex_lock(&lock);
    list(waiter);
    for (;;) {
        async_future *doomed = NULL;
        async__event_clear(event, WAITER_POKED);
        bool suspect = examine(&doomed);
        if (doomed) {
            /* Failing it runs user code, which may wait in turn. */
            unlist(waiter);
            pthread_mutex_unlock(&lock);
            fail_for_want_of_a_thread(doomed);
            pthread_mutex_lock(&lock);
            list(waiter);
            continue;
        }
        if (suspect && !sentinel)
            sentinel = waiter;
        else if (!suspect && sentinel == waiter)
            sentinel = NULL;
        int64_t until =
            sentinel == waiter ? clock_earlier(deadline, clock_after(interval)) : deadline;
        pthread_mutex_unlock(&lock);

        uint32_t bits = async__event_wait(event, until);
        pthread_mutex_lock(&lock);
        if (bits & ~(uint32_t)WAITER_POKED || (deadline != NEVER && clock_now() >= deadline))
            break;
        interval = bits ? FIRST_INTERVAL : clock_earlier(2 * interval, LAST_INTERVAL);
    }
    unlist(waiter);
    pthread_mutex_unlock(&lock);
    async__event_clear(event, WAITER_POKED);
    return async__event_bits(event);
}

uint32_t async__block(struct waiter *waiter, int64_t deadline)
{
    const struct executor_thread *thread = async__self.thread;
    size_t pools = thread && thread->serving;
    waiter->homes[0] = pools ? thread->executor : NULL;
    waiter->calls = async__self.call;
    for (;;) {
        int64_t more_homes;
        waiter->home_count =
            pools + async__loops_of_thread(waiter->homes + pools, MAX_HOMES - pools, &more_homes);
        int64_t until = clock_earlier(deadline, more_homes);
        bool holds_others_up = waiter->home_count || waiter->calls || async__self.firing;
        uint32_t bits = holds_others_up ? watch(waiter, until)
                                        : async__event_wait(&waiter->sleeper.event, until);
        for (size_t i = pools; i < waiter->home_count; i++)
            executor_release(waiter->homes[i]);

        if (bits & WAITER_MUST_FIRE) {
            async__event_clear(&waiter->sleeper.event, WAITER_MUST_FIRE);
            async__fire_needed_links(waiter->needed);
            future_release(waiter->needed);
        } else if (bits || until == deadline) {
            return bits;
        }
    }
}

void async__starvation_poke(void)
{
    pthread_mutex_lock(&lock);
    poke();
    pthread_mutex_unlock(&lock);
}

void async__starvation_forget(void)
{
    pthread_mutex_init(&lock, NULL);
    waiters = sentinel = NULL;
    homes = NULL;
    holding_links = 0;
}
