#include "engine/lease.h"

#include "engine/health.h"
#include "engine/run.h"

#include <stdlib.h>

#define CHECK_INTERVAL (10 * MILLISECOND)

int64_t async__lease_end(const struct engine *engine, int64_t began)
{
    int64_t lease = engine->own.tuning.lease;
    return began + lease - lease / 10;
}

/* Needs the lock. The run that is the first to lose its lease, of those not yet recalled. */
static struct run *first_to_lapse(struct engine *engine)
{
    struct run *first = NULL;
    for (struct run *run = TAILQ_FIRST(&engine->shared.runs); run; run = TAILQ_NEXT(run, in_list))
        if (!run->is_recalled && run->future && (!first || run->lease_ends < first->lease_ends))
            first = run;
    return first;
}

/* Needs the lock, which it gives up meanwhile. The run may be gone by then, so it uses a stand-in.
 */
static void recall(struct engine *engine, struct run *run)
{
    struct async_run stand_in = run->base;
    run->is_recalled = true;
    async_future_retain(stand_in.future);
    engine_unlock(engine);
    async_run_stop(&stand_in);
    async_future_release(stand_in.future);
    engine_lock(engine);
}

static void watch_leases(void *context)
{
    struct engine *engine = context;
    engine_lock(engine);
    while (engine->shared.watches_leases) {
        struct run *run = first_to_lapse(engine);
        int64_t now = time_now(), next_look = now + engine->shared.tuning.lease / 2;
        if (run && run->lease_ends <= now)
            recall(engine, run);
        else
            condition_wait(&engine->leases_changed, &engine->lock,
                           run ? least(run->lease_ends, next_look) : next_look);
    }
    engine_unlock(engine);
}

static void set_watching(struct engine *engine, bool watches)
{
    engine_lock(engine);
    engine->shared.watches_leases = watches;
    pthread_cond_signal(&engine->leases_changed);
    engine_unlock(engine);
}

bool async__lease_watch_start(struct engine *engine)
{
    struct own *own = &engine->own;
    if (!own->has_lease_watch) {
        set_watching(engine, true);
        own->has_lease_watch =
            async_provider_thread(&own->lease_watch, "async-leases", watch_leases, engine) == 0;
    }
    return own->has_lease_watch;
}

void async__lease_watch_stop(struct engine *engine)
{
    if (!engine->own.has_lease_watch)
        return;
    set_watching(engine, false);
    pthread_join(engine->own.lease_watch, NULL);
    engine->own.has_lease_watch = false;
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
    if (now < engine->own.next_renewal)
        return NULL;
    engine_lock(engine);
    struct renewal *renewals = chain(&engine->shared.runs, chain(&engine->shared.ended, NULL));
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
    if (renewals || !engine->own.runs.count)
        engine->own.next_renewal = began + engine->own.tuning.lease / 3;
    for (const struct renewal *renewal = renewals; renewal; renewal = renewal->next) {
        struct run *run = CONTAINER_OF(renewal, struct run, renewal);
        engine_lock(engine);
        run->lease_ends = async__lease_end(engine, began);
        engine_unlock(engine);
        heed(run);
    }
}

static void note_state(void *context, size_t index, const struct call_row *call)
{
    struct run *run = ((struct run **)context)[index];
    run->renewal.is_lost = call->state != CALL_RUNNING || call->claim != run->claim;
    run->renewal.cancel_requested = call->cancel_requested;
}

static void check(struct engine *engine, struct run **runs, const char **ids, size_t count)
{
    struct async_reason reason;
    enum store_status status =
        engine->store->kind->look_up(engine->store, ids, count, false, note_state, runs, &reason);
    for (size_t i = 0; status == STORE_OK && i < count; i++)
        heed(runs[i]);
    async__health_note(engine, USE_READ, status, &reason);
}

int64_t async__leases_check(struct engine *engine)
{
    struct own *own = &engine->own;
    own->runs_are_stale &= own->runs.count > 0;
    int64_t now = time_now(),
            due = most(own->next_run_check, async__health_next_try(engine, false));
    if (!own->runs_are_stale || now < due)
        return own->runs_are_stale ? due : STORE_NEVER;
    struct run **runs = calloc(own->runs.count, sizeof(struct run *));
    const char **ids = calloc(own->runs.count, sizeof *ids);
    size_t count = 0;
    own->runs_are_stale = false;
    engine_lock(engine);
    for (struct run *run = TAILQ_FIRST(&engine->shared.runs); run && runs && ids;
         run = TAILQ_NEXT(run, in_list)) {
        /* Most runs are over in a moment, and are not worth asking about. */
        bool is_young = now - run->claimed_at < CHECK_INTERVAL;
        own->runs_are_stale |= is_young;
        if (!is_young && !run->is_cancelled && !run->is_recalled) {
            ids[count] = run->base.id;
            runs[count++] = run;
        }
    }
    engine_unlock(engine);
    if (count)
        check(engine, runs, ids, count);
    free(runs);
    free(ids);
    int64_t ended = time_now();
    own->next_run_check = ended + most(CHECK_INTERVAL, least(10 * (ended - now), SECOND));
    return ended;
}
