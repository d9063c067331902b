#include "engine/health.h"

#define FIRST_BACK_OFF (25 * MILLISECOND)
#define BACK_OFF_IF_AWAITED (100 * MILLISECOND)
#define LONGEST_BACK_OFF (5 * SECOND)
#define SHORTEST_HANG (100 * MILLISECOND)

static const char no_answer[] = "it is locked, or is not answering";

/* Needs the lock. */
static bool is_reported(const struct health *health)
{
    return health->outages[ACCESS_READ].is_reported || health->outages[ACCESS_WRITE].is_reported;
}

static void report(const struct engine *engine, const char *cause)
{
    async__engine_say(engine, "cannot use its store %s, and will keep trying: %s",
                      engine->store->name, cause);
}

static void note_success(struct engine *engine, enum access access)
{
    struct health *health = engine->health;
    struct outage *outage = &health->outages[access];
    engine_lock(engine);
    bool was_reported = is_reported(health);
    if (outage->began || outage->is_reported) {
        /* A store that can be written again can probably be read too. */
        health->outages[ACCESS_READ] = (struct outage){0};
        *outage = (struct outage){0};
        health->has_recovered = true;
    }
    bool is_news = was_reported && !is_reported(health);
    engine_unlock(engine);
    if (is_news)
        async__engine_say(engine, "can use its store again");
}

/*
 * The back-off stays well below the lease, so that a worker can renew its leases before the other
 * workers reap them.
 */
static int64_t next_back_off(int64_t last, enum store_status status, int64_t lease)
{
    if (status == STORE_BUSY)
        return least(most(2 * last, MILLISECOND), FIRST_BACK_OFF);
    return most(least(2 * last, least(lease / 4, LONGEST_BACK_OFF)), FIRST_BACK_OFF);
}

void async__health_note(struct engine *engine, enum access access, bool is_requested,
                        enum store_status status, const struct async_reason *reason)
{
    if (status == STORE_OK) {
        note_success(engine, access);
        return;
    }
    const struct tuning *tuning = &engine->view.tuning;
    struct outage *outage = &engine->health->outages[access];
    int64_t now = time_now();
    engine_lock(engine);
    outage->began = outage->began ? outage->began : now;
    outage->last_try = now;
    outage->back_off = next_back_off(outage->back_off, status, tuning->lease);
    outage->cause = *reason;
    bool matters =
        !is_requested && (status != STORE_BUSY || now - outage->began >= tuning->block_timeout);
    bool is_news = matters && !is_reported(engine->health);
    outage->is_reported |= matters;
    engine_unlock(engine);
    if (is_news)
        report(engine, reason->text);
}

void async__health_start_afresh(struct engine *engine)
{
    engine_lock(engine);
    *engine->health = (struct health){0};
    engine_unlock(engine);
}

int64_t async__health_next_try(const struct engine *engine, enum access access, bool is_awaited)
{
    const struct outage *outage = &engine->health->outages[access];
    if (!outage->began)
        return 0;
    int64_t wait = is_awaited ? least(outage->back_off, BACK_OFF_IF_AWAITED) : outage->back_off;
    /* The low digits of the time act as jitter, so that workers do not all reconnect at once. */
    return outage->last_try + wait - outage->last_try % (wait / 4);
}

bool async__health_is_failing(const struct engine *engine, enum access access)
{
    return engine->health->outages[access].began != 0;
}

bool async__health_has_recovered(struct engine *engine)
{
    bool has_recovered = engine->health->has_recovered;
    engine->health->has_recovered = false;
    return has_recovered;
}

const char *async__health_cause(const struct engine *engine, enum access access)
{
    const char *cause = engine->health->outages[access].cause.text;
    return cause[0] ? cause : no_answer;
}

int64_t async__health_watch(struct engine *engine)
{
    struct health *health = engine->health;
    int64_t now = time_now(), patience = most(engine->orders.tuning.block_timeout, SHORTEST_HANG);
    if (health->asked_at && now - health->asked_at < patience)
        return time_add(health->asked_at, patience);
    if (health->asked_at && !is_reported(health)) {
        health->outages[ACCESS_WRITE].is_reported = true;
        engine_unlock(engine);
        report(engine, no_answer);
        engine_lock(engine);
    }
    return time_add(now, patience);
}

bool async__health_is_in_store(const struct engine *engine)
{
    return engine->health->asked_at || engine->health->is_looking_up;
}

static void set_asked_at(struct engine *engine, int64_t time)
{
    engine_lock(engine);
    engine->health->asked_at = time;
    engine_unlock(engine);
}

enum store_status async__health_begin(struct engine *engine, struct async_reason *reason)
{
    set_asked_at(engine, time_now());
    enum store_status status = engine->store->kind->begin(engine->store, reason);
    set_asked_at(engine, 0);
    return status;
}

bool async__health_look_up(struct engine *engine, const char *const *ids, size_t count,
                           void (*found)(void *context, size_t index, const struct call_row *call),
                           void *context)
{
    struct async_reason reason;
    struct store *store = engine->store;
    engine->health->is_looking_up = true;
    enum store_status status =
        store->kind->look_up(store, ids, count, false, found, context, &reason);
    engine->health->is_looking_up = false;
    async__health_note(engine, ACCESS_READ, false, status, &reason);
    return status == STORE_OK;
}
