#include "engine/thread.h"

#include "engine/claims.h"
#include "engine/health.h"
#include "engine/lease.h"
#include "engine/request.h"
#include "engine/turn.h"
#include "engine/watch.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define IDLE_LIMIT (60 * SECOND)
/* How long a stop waits for the bodies that it has asked to return. */
#define LAST_GRACE SECOND

static _Thread_local bool is_engine_thread;

/* Claims of different processes and threads must differ, so each thread starts from a random one.
 */
static void identify(struct own *own)
{
    char id[ASYNC_ID_SIZE], host[64] = "";
    async_provider_new_id(id);
    own->claim = (int64_t)strtoull(id + ASYNC_ID_SIZE - 16, NULL, 16);
    gethostname(host, sizeof host - 1);
    char *name = async__storable_text(host, sizeof host);
    (void)snprintf(own->worker, sizeof own->worker, "%s:%ld", name ? name : "", (long)getpid());
    free(name);
}

/* Copies what other threads may have changed. Returns whether the thread has been told to stop. */
static bool catch_up(struct engine *engine)
{
    struct own *own = &engine->own;
    struct shared *shared = &engine->shared;
    bool may_take = async_provider_may_take(engine->executor),
         is_requested = async_shutdown_requested();
    engine_lock(engine);
    shared->is_woken = false;
    if (own->tuning.lease > shared->tuning.lease)
        own->next_reap = own->next_renewal = 0;
    own->tuning = shared->tuning;
    own->is_taking = shared->is_taking && own->tuning.workers && may_take;
    /* Without this process's workers, there may be none to end the wait for a call. */
    own->is_leaving =
        shared->is_winding_down || (is_requested && shared->is_taking && own->tuning.workers);
    shared->need_count = own->is_taking ? shared->need_count : 0;
    bool is_stopping = shared->is_stopping;
    engine_unlock(engine);
    if (!own->is_taking && own->wants_solitude && !(own->runs_suspect && own->runs.count)) {
        own->wants_solitude = own->runs_suspect = false;
        async__solitude_give_up(engine);
    }
    return is_stopping;
}

static bool listens(const struct own *own)
{
    return own->is_taking || own->runs.count || own->watches.count;
}

/* A tick does all that news would, in case some was missed. Returns the time of the next. */
static int64_t hear_news(struct engine *engine)
{
    struct own *own = &engine->own;
    unsigned news = engine->store->kind->news(engine->store);
    int64_t now = time_now();
    bool ticks = now >= own->next_tick;
    own->may_have_work |= ticks || news & NEWS_OF_WORK;
    own->runs_are_stale |= ticks || news & NEWS_OF_ENDS;
    own->watches_are_stale |= ticks || news & NEWS_OF_ENDS;
    own->sweep_is_urgent |= (news & NEWS_OF_ENDS) != 0;
    if (ticks) {
        own->next_tick = now + engine->store->poll_interval;
        own->must_prune = own->is_taking;
        /* Another worker may have taken the suspect meanwhile. */
        own->wants_solitude &= own->runs_suspect;
    }
    return listens(own) ? own->next_tick : STORE_NEVER;
}

static int64_t answer_queries(struct engine *engine)
{
    engine_lock(engine);
    bool has_any = !TAILQ_EMPTY(&engine->shared.queries);
    engine_unlock(engine);
    int64_t due = has_any ? async__health_next_try(engine, true) : STORE_NEVER;
    if (due <= time_now())
        async__requests_query(engine);
    return due;
}

static void for_each_unended(struct engine *engine, void (*action)(struct run *run))
{
    struct run *chosen = NULL;
    engine_lock(engine);
    for (struct run *run = TAILQ_FIRST(&engine->shared.runs); run; run = TAILQ_NEXT(run, in_list)) {
        run->next_chosen = chosen;
        chosen = run;
    }
    engine_unlock(engine);
    for (; chosen; chosen = chosen->next_chosen)
        action(chosen);
}

static void drop_unrecorded(struct engine *engine)
{
    struct run_list ended = TAILQ_HEAD_INITIALIZER(ended);
    engine_lock(engine);
    TAILQ_CONCAT(&ended, &engine->shared.ended, in_list);
    engine_unlock(engine);
    if (engine->own.runs.count)
        async__engine_say(engine,
                          "could not tell its store about %zu calls, which will run again when "
                          "their leases run out",
                          engine->own.runs.count);
    for (struct run *run; (run = TAILQ_FIRST(&ended));) {
        TAILQ_REMOVE(&ended, run, in_list);
        async__run_drop(run);
    }
}

/* Recalls the runs, gives them back, and at last gives up on the store. Returns the next step's
 * time. */
static int64_t press_stop(struct engine *engine)
{
    struct own *own = &engine->own;
    int64_t now = time_now();
    own->stop_began = own->stop_began ? own->stop_began : now;
    int64_t abandon_at = own->stop_began + LAST_GRACE,
            give_up_at = time_add(abandon_at, own->tuning.block_timeout);
    for_each_unended(engine, now < abandon_at ? async__run_recall : async__run_abandon);
    if (now >= give_up_at)
        drop_unrecorded(engine);
    return now < abandon_at ? abandon_at : now < give_up_at ? give_up_at : STORE_NEVER;
}

/* Needs the lock. An announcement is worth one try, since workers also poll. */
static bool is_finished(const struct engine *engine, int64_t now)
{
    const struct own *own = &engine->own;
    const struct shared *shared = &engine->shared;
    if (own->runs.count || !TAILQ_EMPTY(&shared->writes) || !TAILQ_EMPTY(&shared->queries) ||
        !TAILQ_EMPTY(&shared->new_watches) || (shared->must_announce && !own->failing_since) ||
        (own->watches.count && shared->is_winding_down))
        return false;
    return shared->is_stopping ||
           (!own->watches.count && !(shared->is_taking && shared->tuning.workers) &&
            now - own->idle_since >= IDLE_LIMIT);
}

static void close_pipe(struct shared *shared)
{
    for (size_t i = 0; i < 2; i++) {
        if (shared->wake_ends[i] >= 0)
            close(shared->wake_ends[i]);
        shared->wake_ends[i] = -1;
    }
}

/* Returns true if the thread must now return, without touching the engine again. */
static bool try_to_end(struct engine *engine)
{
    engine_lock(engine);
    bool ends = is_finished(engine, time_now());
    engine_unlock(engine);
    if (!ends)
        return false;
    async__lease_watch_stop(engine);
    async__solitude_give_up(engine);
    engine->store->kind->disconnect(engine->store);

    struct shared *shared = &engine->shared;
    engine_lock(engine);
    ends = is_finished(engine, time_now());
    if (ends) {
        close_pipe(shared);
        shared->is_stopping = false;
        shared->thread_state = THREAD_ENDED;
        pthread_cond_broadcast(&engine->answered);
    }
    engine_unlock(engine);
    return ends;
}

static void sleep_until(struct engine *engine, int64_t time)
{
    struct shared *shared = &engine->shared;
    struct timespec span = timespec_of(most(time - time_now(), 0));
    engine_lock(engine);
    bool sleeps = shared->is_asleep = !shared->is_woken && (span.tv_sec || span.tv_nsec);
    engine_unlock(engine);
    if (!sleeps)
        return;
    struct pollfd descriptors[] = {
        {shared->wake_ends[0], POLLIN, 0},
        {listens(&engine->own) ? engine->store->kind->descriptor(engine->store) : -1, POLLIN, 0}};
    ppoll(descriptors, 2, &span, NULL);
    engine_lock(engine);
    shared->is_asleep = false;
    bool was_woken = shared->is_woken;
    engine_unlock(engine);
    char byte;
    if (was_woken)
        (void)!read(shared->wake_ends[0], &byte, 1);
}

static void serve(void *context)
{
    struct engine *engine = context;
    struct own *own = &engine->own;
    is_engine_thread = true;
    identify(own);
    own->idle_since = time_now();
    own->next_tick = own->next_reap = own->next_try = own->waiting_since = own->date = 0;
    for (;;) {
        bool is_stopping = catch_up(engine);
        own->stop_began = is_stopping ? own->stop_began : 0;
        async__watches_adopt(engine);
        int64_t next = least(hear_news(engine), async__claims_give_back(engine));
        if (is_stopping)
            next = least(next, press_stop(engine));
        /* Each of these returns a time that has come if it used the store, which may have left
         * news. */
        next = least(next, async__turn_take_if_due(engine));
        next = least(next, answer_queries(engine));
        next = least(next, async__leases_check(engine));
        if (own->is_leaving)
            async__watches_leave(engine);
        next = least(next, async__watches_sweep(engine));
        if (next != STORE_NEVER)
            own->idle_since = time_now();
        if (try_to_end(engine))
            return;
        sleep_until(engine, least(next, time_now() + IDLE_LIMIT));
    }
}

/* Needs the lock, which the thread no longer does. */
static void join_if_ended(struct shared *shared)
{
    if (shared->thread_state == THREAD_ENDED) {
        pthread_join(shared->thread, NULL);
        shared->thread_state = THREAD_ABSENT;
    }
}

int async__engine_thread_ensure(struct engine *engine, struct async_reason *reason)
{
    struct shared *shared = &engine->shared;
    join_if_ended(shared);
    if (shared->thread_state == THREAD_RUNNING)
        return 0;
    if (pipe2(shared->wake_ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return async__engine_fail(ASYNC_ESTORE, reason, "cannot make a pipe: %s", strerror(errno));
    int error = async_provider_thread(&shared->thread, "async-store", serve, engine);
    if (error) {
        close_pipe(shared);
        return async__engine_fail(ASYNC_ENOTHREAD, reason, "cannot start a thread: %s",
                                  strerror(error));
    }
    shared->thread_state = THREAD_RUNNING;
    shared->process = getpid();
    return 0;
}

bool async__is_engine_thread(void)
{
    return is_engine_thread;
}

void async__engine_thread_stop(struct engine *engine)
{
    struct shared *shared = &engine->shared;
    engine_lock(engine);
    shared->is_taking = false;
    if (shared->thread_state == THREAD_RUNNING && !shared->is_stopping) {
        shared->is_stopping = true;
        shared->stop_began = time_now();
        async__engine_wake(engine);
    }
    /* The thread may be stuck on the store. It is worth waiting longer if it has something to
     * record. */
    while (shared->thread_state == THREAD_RUNNING && shared->is_stopping) {
        bool has_work = shared->held_runs || !TAILQ_EMPTY(&shared->writes);
        int64_t deadline = time_add(shared->stop_began + 2 * LAST_GRACE,
                                    has_work ? shared->tuning.block_timeout : 0);
        if (time_now() >= deadline)
            break;
        condition_wait(&engine->answered, &engine->lock, deadline);
    }
    join_if_ended(shared);
    engine_unlock(engine);
}

void async__engine_thread_forget(struct engine *engine)
{
    close_pipe(&engine->shared);
    if (engine->store)
        engine->store->kind->forget(engine->store);
    async__engine_reset(engine);
    async__solitude_forget();
    async__runs_forget();
    is_engine_thread = false;
}
