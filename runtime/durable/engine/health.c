#include "engine/health.h"

#define FIRST_BACK_OFF (25 * MILLISECOND)
#define BACK_OFF_FOR_REQUEST (100 * MILLISECOND)
#define LONGEST_BACK_OFF (5 * SECOND)

static bool only_reads(enum store_use use)
{
    return use == USE_READ || use == USE_QUERY;
}

static void set_trouble(struct engine *engine, const struct async_reason *reason)
{
    engine_lock(engine);
    engine->shared.trouble = *reason;
    engine_unlock(engine);
}

static void note_success(struct engine *engine, enum store_use use)
{
    struct own *own = &engine->own;
    /* A store that is full or read-only can still be read. */
    if (!own->failing_since || (only_reads(use) && own->writes_fail))
        return;
    if (own->has_complained)
        async__engine_say(engine, "can use its store again");
    own->failing_since = own->next_try = own->back_off = 0;
    own->writes_fail = own->has_complained = false;
    set_trouble(engine, &(struct async_reason){""});
    /* News is lost along with a connection. */
    own->may_have_work = own->watches_are_stale = own->sweep_is_urgent = own->runs_are_stale = true;
}

static void note_failure(struct engine *engine, enum store_use use, enum store_status status,
                         const struct async_reason *reason)
{
    struct own *own = &engine->own;
    int64_t now = time_now();
    own->failing_since = own->failing_since ? own->failing_since : now;
    own->writes_fail |= !only_reads(use);
    set_trouble(engine, reason);

    /* A live worker must be back well before the others take its lease to have run out. */
    int64_t longest = most(least(own->tuning.lease / 4, LONGEST_BACK_OFF), FIRST_BACK_OFF);
    own->back_off = status == STORE_BUSY ? MILLISECOND
                                         : least(most(2 * own->back_off, FIRST_BACK_OFF), longest);
    /* The low digits of the time spread out a fleet that lost its server all at once. */
    own->next_try = now + own->back_off - now % (own->back_off / 4);

    bool is_news = status == STORE_BUSY ? now - own->failing_since >= own->tuning.block_timeout
                                        : use < USE_QUERY;
    if (is_news && !own->has_complained) {
        async__engine_say(engine, "cannot use its store %s, and will keep trying: %s",
                          engine->store->name, reason->text);
        own->has_complained = true;
    }
}

bool async__health_note(struct engine *engine, enum store_use use, enum store_status status,
                        const struct async_reason *reason)
{
    if (status == STORE_OK)
        note_success(engine, use);
    else
        note_failure(engine, use, status, reason);
    return status == STORE_OK;
}

int64_t async__health_next_try(const struct engine *engine, bool for_request)
{
    const struct own *own = &engine->own;
    return for_request ? own->next_try - most(own->back_off - BACK_OFF_FOR_REQUEST, 0)
                       : own->next_try;
}
