#include "engine/lease.h"

#include "engine/health.h"
#include "engine/run.h"
#include "os/timed_wait.h"

#include <stdlib.h>

#define CHECK_INTERVAL (10 * MILLISECOND)

void async__leases_init(struct leases *leases)
{
    *leases = (struct leases){0};
    async__timed_wait_init(&leases->changed);
}

int64_t async__lease_end(const struct engine *engine, int64_t began)
{
    int64_t lease = engine->view.tuning.lease;
    return began + lease - lease / 10;
}

/* Needs the lock. The run that is the first to lose its lease, of those not yet recalled. */
static struct run *first_to_lapse(struct engine *engine)
{
    struct run *first = NULL;
    for (struct run *run = TAILQ_FIRST(&engine->runs->active); run; run = TAILQ_NEXT(run, in_list))
        if (!run->is_recalled && run->future && (!first || run->lease_ends < first->lease_ends))
            first = run;
    return first;
}

/* Needs the lock, and gives it up meanwhile. The run may then be freed, so this uses a copy. */
static void recall(struct engine *engine, struct run *run)
{
    struct async_run copy = run->base;
    run->is_recalled = true;
    async_future_retain(copy.future);
    engine_unlock(engine);
    async_run_stop(&copy);
    async_future_release(copy.future);
    engine_lock(engine);
}

/* It wakes now and then even with no runs, so that starting one rarely has to wake it. */
static void watch_leases(void *context)
{
    struct engine *engine = context;
    struct leases *leases = engine->leases;
    engine_lock(engine);
    while (leases->watch_is_wanted) {
        int64_t next = async__health_watch(engine), now = time_now();
        struct run *run = first_to_lapse(engine);
        next = least(next, now + engine->orders.tuning.lease / 2);
        leases->watch_wakes_at = run ? least(next, run->lease_ends) : next;
        if (run && run->lease_ends <= now)
            recall(engine, run);
        else if (leases->watch_is_wanted)
            async__timed_wait(&leases->changed, &engine->lock, leases->watch_wakes_at);
    }
    engine_unlock(engine);
}

void async__leases_note_end(struct engine *engine, int64_t end)
{
    engine_lock(engine);
    if (end < engine->leases->watch_wakes_at)
        pthread_cond_signal(&engine->leases->changed);
    engine_unlock(engine);
}

static void want_watch(struct engine *engine, bool is_wanted)
{
    engine_lock(engine);
    engine->leases->watch_is_wanted = is_wanted;
    pthread_cond_signal(&engine->leases->changed);
    engine_unlock(engine);
}

bool async__lease_watch_start(struct engine *engine)
{
    struct leases *leases = engine->leases;
    if (!leases->has_watch) {
        want_watch(engine, true);
        leases->has_watch =
            async_provider_thread(&leases->watch, "async-leases", watch_leases, engine) == 0;
    }
    return leases->has_watch;
}

void async__lease_watch_stop(struct engine *engine)
{
    if (!engine->leases->has_watch)
        return;
    want_watch(engine, false);
    pthread_join(engine->leases->watch, NULL);
    engine->leases->has_watch = false;
}

/*
 * When the `lease` setting changes, the leases are renewed at once, because the back-off after a
 * failure already assumes the new length.
 */
int64_t async__leases_due(const struct engine *engine)
{
    const struct leases *leases = engine->leases;
    int64_t lease = engine->view.tuning.lease;
    if (!engine->runs->table.count)
        return STORE_NEVER;
    return leases->renewed_at + (lease == leases->renewed_for ? lease / 3 : 0);
}

static struct renewal *chain(struct run_list *runs, struct renewal *rest)
{
    for (struct run *run = TAILQ_FIRST(runs); run; run = TAILQ_NEXT(run, in_list)) {
        run->renewal = (struct renewal){.next = rest, .id = run->base.id, .claim = run->claim};
        rest = &run->renewal;
    }
    return rest;
}

struct renewal *async__leases_to_renew(struct engine *engine, int64_t now)
{
    if (now < async__leases_due(engine))
        return NULL;
    engine_lock(engine);
    struct renewal *renewals = chain(&engine->runs->active, chain(&engine->runs->ended, NULL));
    engine_unlock(engine);
    return renewals;
}

static void heed(struct run *run)
{
    if (run->renewal.is_lost)
        async__run_recall(run);
    else if (run->renewal.cancel_requested)
        async__run_cancel(run);
}

void async__leases_renewed(struct engine *engine, struct renewal *renewals, int64_t began)
{
    int64_t end = async__lease_end(engine, began);
    if (renewals || !engine->runs->table.count) {
        engine->leases->renewed_at = began;
        engine->leases->renewed_for = engine->view.tuning.lease;
    }
    for (const struct renewal *renewal = renewals; renewal; renewal = renewal->next) {
        struct run *run = CONTAINER_OF(renewal, struct run, renewal);
        engine_lock(engine);
        run->lease_ends = end;
        engine_unlock(engine);
        heed(run);
    }
    if (renewals)
        async__leases_note_end(engine, end);
}

void async__leases_ask_for_check(struct engine *engine)
{
    engine->leases->may_be_stale = true;
}

static void note_state(void *context, size_t index, const struct call_row *call)
{
    struct run *run = ((struct run **)context)[index];
    run->renewal.is_lost = call->state != CALL_RUNNING || call->claim != run->claim;
    run->renewal.cancel_requested = call->cancel_requested;
}

int64_t async__leases_check(struct engine *engine)
{
    struct leases *leases = engine->leases;
    size_t most_runs = engine->runs->table.count;
    leases->may_be_stale &= most_runs > 0;
    if (!leases->may_be_stale)
        return STORE_NEVER;
    int64_t now = time_now();
    int64_t due = most(leases->next_check, async__health_next_try(engine, ACCESS_READ, false));
    if (now < due)
        return due;
    struct run **runs = calloc(most_runs, sizeof(struct run *));
    const char **ids = calloc(most_runs, sizeof *ids);
    size_t count = 0;
    leases->may_be_stale = false;
    engine_lock(engine);
    for (struct run *run = TAILQ_FIRST(&engine->runs->active); run && runs && ids;
         run = TAILQ_NEXT(run, in_list)) {
        /* Most runs are over in a moment, and are not worth asking about. */
        bool is_young = now - run->claimed_at < CHECK_INTERVAL;
        leases->may_be_stale |= is_young;
        if (!is_young && !run->is_cancelled && !run->is_recalled) {
            ids[count] = run->base.id;
            runs[count++] = run;
        }
    }
    engine_unlock(engine);
    if (!count || async__health_look_up(engine, ids, count, note_state, runs))
        for (size_t i = 0; i < count; i++)
            heed(runs[i]);
    else
        leases->may_be_stale = true;
    free(runs);
    free(ids);
    int64_t ended = time_now();
    leases->next_check = ended + most(CHECK_INTERVAL, least(10 * (ended - now), SECOND));
    return ended;
}
