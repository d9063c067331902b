#include "api/lost.h"

#include "api/registry.h"
#include "api/request.h"
#include "os/proc.h"
#include "time/relay.h"
#include "time/repeat.h"
#include "time/timer.h"

#include <sys/mman.h>

/* A daemon's parent may end a moment after the fork, or wait until its child is ready. */
#define FIRST_RECHECK SECOND
#define LAST_RECHECK (16 * SECOND)
#define MOMENT (100 * MILLISECOND)

struct page {
    _Atomic unsigned drains;
    atomic_bool exiting, reported;
};

struct record {
    struct page *page; /* NULL if nothing was pending */
    struct pending_calls pending;
    unsigned drains;
    int process, session;
    int64_t time;
};

static _Atomic(struct page *) own_page;
static struct record next;      /* for the fork in progress; guarded by the registry's lock */
static struct record inherited; /* written only at the start of a child */
static atomic_bool parent_lived_on;
static struct timer recheck;
static int64_t recheck_interval;

/* This does not wait for the lock, because a signal handler may fork while its thread has that. */
static size_t running_elsewhere(async_executor *executor)
{
    if (pthread_mutex_trylock(&executor->lock) != 0)
        return 0;
    size_t running = 0;
    for (struct executor_thread *thread = executor->threads.first; thread; thread = thread->next)
        running += thread != async__self.thread && LOAD_RELAXED(&thread->running);
    pthread_mutex_unlock(&executor->lock);
    return running;
}

struct pending_calls async__lost_count(void)
{
    struct pending_calls pending = {0, async__repeated_calls()};
    FOR_EACH_EXECUTOR (executor, false) {
        pending.all += async__queue_length(&executor->queue) +
                       atomic_load(&executor->queue.delayed) + running_elsewhere(executor);
    }
    return pending;
}

void async__lost_before_fork(struct pending_calls pending)
{
    struct page *page = atomic_load(&own_page);
    if (pending.all && !page) {
        page = mmap(NULL, sizeof *page, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        atomic_store(&own_page, page = page == MAP_FAILED ? NULL : page);
    }
    /* A drain that has begun will run the calls. */
    next = (struct record){0};
    if (pending.all && page && !async__shutdown_is_in_progress())
        next = (struct record){page,     pending,   atomic_load(&page->drains),
                               getpid(), getsid(0), clock_now()};
}

void async__lost_start_child(void)
{
    atomic_store(&own_page, NULL);
    /* The second fork of a daemon has nothing pending, and passes on what the first had. */
    if (next.page) {
        inherited = next;
        atomic_store(&parent_lived_on, false);
    }
}

void async__lost_note_drain(bool exiting)
{
    struct page *page = atomic_load(&own_page);
    if (page) {
        atomic_fetch_add(&page->drains, 1);
        atomic_store(&page->exiting, exiting);
    }
}

static bool has_detached(void)
{
    return getsid(0) != inherited.session;
}

/* Returns false if it is too soon to tell. */
static bool report_if_lost(void)
{
    struct page *page = inherited.page;
    if (!page || atomic_load(&parent_lived_on))
        return true;
    if (!atomic_load(&page->exiting) && !async__process_has_ended(inherited.process))
        return false;
    /* A drain runs or reports the other calls, but it ends the repeated ones without a word. */
    bool drained = atomic_load(&page->drains) != inherited.drains;
    size_t lost = !drained         ? inherited.pending.all
                  : has_detached() ? inherited.pending.repeated
                                   : 0;
    if (lost && !atomic_exchange(&page->reported, true))
        async__failure_release(async__failure(ASYNC_EFORKED, "fork",
                                              "%zu %scall%s pending in process %d when it forked, "
                                              "and that process has ended. To keep "
                                              "pending calls, call async_daemon_prepare before the "
                                              "fork and async_daemon_resume after it",
                                              lost, drained ? "repeated " : "",
                                              lost == 1 ? " was" : "s were", inherited.process));
    return true;
}

static void check_later(int64_t interval);

static void check_again(void *unused)
{
    (void)unused;
    if (report_if_lost())
        return;
    if (!has_detached())
        atomic_store(&parent_lived_on, true);
    else if (recheck_interval < LAST_RECHECK)
        check_later(2 * recheck_interval);
}

static void expire(struct timer *timer)
{
    async__relay(RELAY_STAGES, check_again, timer);
}

static void forgo_check(struct timer *timer, int code)
{
    (void)timer, (void)code;
}

/* If there is no timer, the check at exit remains. */
static void check_later(int64_t interval)
{
    static const struct timer_kind kind = {
        .expire = expire, .revoke = forgo_check, .ignores_test_clock = true};
    recheck_interval = interval;
    recheck = (struct timer){.kind = &kind, .deadline = clock_after(interval)};
    async__timer_arm(&recheck);
}

void async__lost_check(void)
{
    if (!report_if_lost())
        check_later(FIRST_RECHECK);
}

void async__lost_report_at_exit(void)
{
    while (!report_if_lost() && has_detached() && clock_now() < inherited.time + MOMENT)
        sleep_until(clock_after(MILLISECOND));
}
