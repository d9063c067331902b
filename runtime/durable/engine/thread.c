#include "engine/thread.h"

#include "engine/claims.h"
#include "engine/lease.h"
#include "engine/record.h"
#include "engine/request.h"
#include "engine/sweep.h"
#include "engine/turn.h"
#include "engine/withdraw.h"
#include "os/timed_wait.h"

#include <string.h>
#include <unistd.h>

#define IDLE_LIMIT (60 * SECOND)
/* After a shutdown, the next start may name another store, which needs the thread to have ended. */
#define IDLE_LIMIT_AFTER_SHUTDOWN (100 * MILLISECOND)
/* How long a stop waits for the bodies that it has asked to return. */
#define LAST_GRACE SECOND

static _Thread_local bool is_engine_thread;

void async__engine_thread_init(struct thread *thread)
{
    *thread = (struct thread){.state = THREAD_ABSENT};
    async__timed_wait_init(&thread->stopped);
}

static bool listens(const struct engine *engine)
{
    return engine->view.is_taking || engine->runs->table.count || async__watches_exist(engine);
}

/* A tick comes once every `poll_interval`. It does all that news would, in case some was missed. */
static void hear_news(struct engine *engine)
{
    unsigned news = engine->store->kind->news(engine->store);
    if (async__health_has_recovered(engine))
        news = NEWS_OF_WORK | NEWS_OF_ENDS;
    int64_t now = time_now();
    bool ticks = now >= engine->thread->next_tick;
    if (ticks || news & NEWS_OF_WORK)
        async__claims_note_news(engine, ticks);
    if (ticks || news & NEWS_OF_ENDS) {
        async__leases_ask_for_check(engine);
        async__sweep_ask_for_pass(engine, news & NEWS_OF_ENDS ? PASS_URGENT : PASS_IDLE);
    }
    if (ticks) {
        engine->thread->next_tick = now + engine->store->poll_interval;
        async__turn_ask_for_pruning(engine);
    }
}

/* Takes the next step of a stop, as thread.h describes. Returns when the one after it is due. */
static int64_t press_stop(struct engine *engine)
{
    int64_t now = time_now(), abandon_at = engine->view.stop_began + LAST_GRACE;
    int64_t give_up_at = time_add(abandon_at, engine->view.tuning.block_timeout);
    async__runs_for_each(engine, now < abandon_at ? async__run_recall : async__run_abandon);
    if (now >= give_up_at && async__health_is_failing(engine, ACCESS_WRITE)) {
        async__record_give_up(engine);
        async__claims_drop_loose(engine);
    }
    return now < abandon_at ? abandon_at : now < give_up_at ? give_up_at : STORE_NEVER;
}

/*
 * Does everything that is due, and returns when the next thing will be. Each step that has used the
 * store returns a time that has come, so the next round hears any news that it left.
 */
static int64_t do_round(struct engine *engine)
{
    async__waker_clear(&engine->waker);
    /* In this order, a future from after a restart is never failed for the shutdown before it. */
    async__watches_adopt(engine);
    async__engine_catch_up(engine);
    int64_t next = engine->view.stop_began ? press_stop(engine) : STORE_NEVER;
    if (engine->view.is_winding_down)
        async__watches_leave(engine);
    hear_news(engine);
    async__claims_review_solitude(engine);
    next = least(next, async__runs_withdraw_late(engine));
    next = least(next, async__turn_take_if_due(engine));
    next = least(next, async__requests_query(engine));
    next = least(next, async__leases_check(engine));
    next = least(next, async__sweep_if_due(engine));
    return least(next, listens(engine) ? engine->thread->next_tick : STORE_NEVER);
}

/* Needs the lock. Whether the store has yet to be told something. */
static bool has_unfinished_writes(const struct engine *engine)
{
    return engine->runs->unrecorded || async__claims_loose(engine) ||
           async__requests_are_waiting(engine, ACCESS_WRITE);
}

static int64_t idle_until(const struct engine *engine)
{
    return engine->thread->idle_since +
           (engine->view.is_winding_down ? IDLE_LIMIT_AFTER_SHUTDOWN : IDLE_LIMIT);
}

/*
 * Needs the lock. A stop without a shutdown comes before the fork that makes a daemon. The thread
 * may then end while there are watches, because the daemon takes them over.
 */
static bool is_finished(const struct engine *engine)
{
    const struct orders *orders = &engine->orders;
    if (has_unfinished_writes(engine) || async__requests_are_waiting(engine, ACCESS_READ) ||
        async__watches_have_arrived(engine) || async__turn_owes_announcement(engine))
        return false;
    if (orders->stop_began)
        return !(orders->is_winding_down && async__watches_exist(engine));
    return !async__watches_exist(engine) && !(orders->is_taking && orders->tuning.workers) &&
           time_now() >= idle_until(engine);
}

/* Returns true if the thread must now return, without touching the engine again. */
static bool try_to_end(struct engine *engine)
{
    engine_lock(engine);
    bool ends = is_finished(engine);
    int64_t stop_began = engine->orders.stop_began;
    engine_unlock(engine);
    if (!ends)
        return false;
    async__lease_watch_stop(engine);
    async__solitude_give_up(engine->solitude);
    engine->store->kind->disconnect(engine->store);
    /* News is lost along with the connection, whether this thread goes on or a later one does. */
    engine->thread->next_tick = 0;
    engine_wake(engine);

    engine_lock(engine);
    ends = is_finished(engine);
    if (ends) {
        async__waker_close(&engine->waker);
        engine->thread->state = THREAD_ENDED;
    }
    /*
     * If a request has come meanwhile, the thread goes on to serve it. The stop is over all the
     * same, as if the request had come after it.
     */
    if (ends || engine->orders.stop_began == stop_began) {
        engine->orders.stop_began = 0;
        pthread_cond_broadcast(&engine->thread->stopped);
    }
    engine_unlock(engine);
    return ends;
}

static void serve(void *context)
{
    struct engine *engine = context;
    struct store *store = engine->store;
    is_engine_thread = true;
    async__claims_identify(engine);
    async__turns_start_afresh(engine);
    engine->thread->idle_since = time_now();
    for (;;) {
        int64_t next = do_round(engine), now = time_now();
        if (next != STORE_NEVER)
            engine->thread->idle_since = now;
        if (try_to_end(engine))
            return;
        /* After the idle limit, a worker that may not take calls sleeps until it is woken. */
        if (next == STORE_NEVER && now < idle_until(engine))
            next = idle_until(engine);
        async__waker_sleep(&engine->waker, next,
                           listens(engine) ? store->kind->descriptor(store) : -1);
    }
}

/* Needs the lock. A thread that has ended never takes it again, so the join cannot deadlock. */
static void join_if_ended(struct thread *thread)
{
    if (thread->state != THREAD_ENDED)
        return;
    pthread_join(thread->id, NULL);
    thread->state = THREAD_ABSENT;
    thread->process = 0;
}

bool async__engine_thread_is_running(const struct engine *engine)
{
    return engine->thread->state == THREAD_RUNNING;
}

int async__engine_thread_ensure(struct engine *engine, struct async_reason *reason)
{
    struct thread *thread = engine->thread;
    join_if_ended(thread);
    if (thread->state == THREAD_RUNNING)
        return 0;
    int error = async__waker_open(&engine->waker);
    if (error)
        return async__engine_fail(ASYNC_ESTORE, reason,
                                  "cannot open a descriptor for waking its thread: %s",
                                  strerror(error));
    error = async_provider_thread(&thread->id, "async-store", serve, engine);
    if (error) {
        async__waker_close(&engine->waker);
        return async__engine_fail(ASYNC_ENOTHREAD, reason, "cannot start a thread: %s",
                                  strerror(error));
    }
    thread->state = THREAD_RUNNING;
    thread->process = getpid();
    return 0;
}

void async__engine_thread_stop(struct engine *engine)
{
    struct orders *orders = &engine->orders;
    struct async_reason reason;
    engine_lock(engine);
    orders->is_taking = false;
    /* A daemon that could not start a thread again still has futures to fail. */
    if (!async__engine_thread_is_running(engine) && orders->is_winding_down &&
        async__watches_exist(engine))
        async__engine_thread_ensure(engine, &reason);
    if (async__engine_thread_is_running(engine) && !orders->stop_began) {
        orders->stop_began = time_now();
        engine_wake(engine);
    }
    /* The thread may be stuck on the store. It is worth waiting longer if it has more to write. */
    while (orders->stop_began) {
        int64_t deadline =
            time_add(orders->stop_began + 2 * LAST_GRACE,
                     has_unfinished_writes(engine) ? orders->tuning.block_timeout : 0);
        if (time_now() >= deadline)
            break;
        async__timed_wait(&engine->thread->stopped, &engine->lock, deadline);
    }
    join_if_ended(engine->thread);
    engine_unlock(engine);
}

/* It takes no lock, since a thread of the parent may have had that. */
bool async__engine_thread_is_lost(const struct engine *engine)
{
    pid_t process = atomic_load(&engine->thread->process);
    return process && process != getpid();
}

bool async__is_engine_thread(void)
{
    return is_engine_thread;
}

void async__engine_threads_forget(void)
{
    is_engine_thread = false;
}
