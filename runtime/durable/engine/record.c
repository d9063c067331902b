#include "engine/record.h"

#include "engine/outcome.h"
#include "engine/watch.h"

#include <string.h>

/* While more runs are queued, a result waits this long for others to share its commit. */
#define RESULT_DELAY (2 * MILLISECOND)

int64_t async__record_due(const struct engine *engine, int64_t now)
{
    const struct runs *runs = engine->runs;
    if (TAILQ_EMPTY(&runs->ended))
        return STORE_NEVER;
    return runs->queued ? runs->first_ended_at + RESULT_DELAY : now;
}

/* The turn gets copies, since the store writes into them even if it then fails. */
struct ending *async__record_plan(struct engine *engine, struct run_list *ended)
{
    struct ending *first = NULL;
    async__runs_take_ended(engine, ended);
    for (struct run *run = TAILQ_LAST(ended, run_list); run;
         run = TAILQ_PREV(run, run_list, in_list)) {
        run->recorded = run->ending;
        run->recorded.id = run->base.id;
        run->recorded.claim = run->claim;
        run->recorded.next = first;
        first = &run->recorded;
    }
    return first;
}

static void report_dead(const struct run *run)
{
    const struct ending *ending = &run->ending;
    char text[LONGEST_MESSAGE + 2 * ASYNC_ID_SIZE];
    (void)snprintf(text, sizeof text, "call %s is dead: %s", run->base.id,
                   ending->message ? ending->message : async_strerror(ending->code));
    async_provider_report(run->base.function, ending->code, text);
}

/*
 * The store has refused an ending, because the call was no longer running under that claim. If an
 * earlier commit was in doubt and the lease has not run out, that commit must have recorded it.
 */
static void note_refused(struct engine *engine, const struct run *run)
{
    bool is_wanted = async__watches_recheck(engine, run->base.id);
    if (!run->is_in_doubt)
        async__engine_say(engine,
                          "had lost its claim on call %s of %s, so that attempt does not count",
                          run->base.id, run->base.function->name);
    else if (!is_wanted && run->ending.state == CALL_DEAD && time_now() < run->lease_ends)
        report_dead(run);
}

static void note_ended(struct engine *engine, const struct run *run)
{
    const struct ending *ending = &run->recorded;
    struct call_row call = {
        .id = run->base.id,
        .state = ending->state,
        .code = ending->code,
        .message = ending->message,
        .result = {ending->result, ending->result ? strlen(ending->result) : 0}};
    if (!async__watches_settle(engine, &call) && ending->state == CALL_DEAD)
        report_dead(run);
}

void async__record_finish(struct engine *engine, struct run_list *ended, enum store_status status)
{
    if (status != STORE_OK) {
        for (struct run *run = TAILQ_FIRST(ended); run; run = TAILQ_NEXT(run, in_list))
            run->is_in_doubt |= status == STORE_IN_DOUBT;
        async__runs_put_back(engine, ended);
    }
    for (struct run *run; (run = TAILQ_FIRST(ended));) {
        TAILQ_REMOVE(ended, run, in_list);
        if (run->recorded.is_refused)
            note_refused(engine, run);
        else if (!call_is_live(run->recorded.state))
            note_ended(engine, run);
        async__run_drop(run);
    }
}

void async__record_give_up(struct engine *engine)
{
    struct run_list ended;
    size_t count = 0;
    async__runs_take_ended(engine, &ended);
    for (struct run *run; (run = TAILQ_FIRST(&ended)); count++) {
        TAILQ_REMOVE(&ended, run, in_list);
        async__run_drop(run);
    }
    if (count)
        async__engine_say(engine,
                          "could not tell its store about %zu calls, which will run again when "
                          "their leases run out",
                          count);
}
