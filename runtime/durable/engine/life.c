#include "engine/life.h"

#include "engine/calendar.h"
#include "engine/claims.h"
#include "engine/lease.h"
#include "engine/reap.h"
#include "engine/request.h"
#include "engine/sweep.h"
#include "engine/thread.h"
#include "engine/token.h"
#include "engine/turn.h"

#include <stdlib.h>

struct whole_engine {
    struct engine engine;
    struct calendar calendar;
    struct claims claims;
    struct health health;
    struct leases leases;
    struct needs needs;
    struct reaper reaper;
    struct requests requests;
    struct runs runs;
    struct solitude solitude;
    struct sweep sweep;
    struct thread thread;
    struct tokens tokens;
    struct turns turns;
    struct watches watches;
};

static void reset(struct engine *engine)
{
    pthread_mutex_init(&engine->lock, NULL);
    engine->orders = (struct orders){.tuning = engine->orders.tuning};
    engine->writers = 0;
    for (struct function *function = engine->functions; function; function = function->next)
        function->queued = function->unended = 0;
    *engine->claims = (struct claims){0};
    *engine->health = (struct health){0};
    *engine->needs = (struct needs){0};
    *engine->sweep = (struct sweep){0};
    *engine->turns = (struct turns){0};
    async__leases_init(engine->leases);
    async__requests_init(engine->requests);
    async__runs_init(engine->runs);
    async__engine_thread_init(engine->thread);
}

struct engine *async__engine_new(async_executor *executor)
{
    struct whole_engine *whole = calloc(1, sizeof *whole);
    if (!whole)
        return NULL;
    struct engine *engine = &whole->engine;
    *engine = (struct engine){.executor = executor,
                              .waker.buzzer = NO_BUZZER,
                              .calendar = &whole->calendar,
                              .claims = &whole->claims,
                              .health = &whole->health,
                              .leases = &whole->leases,
                              .needs = &whole->needs,
                              .reaper = &whole->reaper,
                              .requests = &whole->requests,
                              .runs = &whole->runs,
                              .solitude = &whole->solitude,
                              .sweep = &whole->sweep,
                              .thread = &whole->thread,
                              .tokens = &whole->tokens,
                              .turns = &whole->turns,
                              .watches = &whole->watches};
    reset(engine);
    async__watches_init(engine->watches);
    async__solitude_join(engine->solitude, &engine->waker);
    return engine;
}

void async__engine_forget(struct engine *engine, bool keeps_watches)
{
    async__waker_close(&engine->waker);
    if (engine->store)
        engine->store->kind->forget(engine->store);
    reset(engine);
    if (!keeps_watches) {
        async__watches_init(engine->watches);
        *engine->tokens = (struct tokens){0};
    }
    async__solitude_reset(engine->solitude);
}

void async__engines_forget_process(void)
{
    async__solitude_forget();
    async__runs_forget();
    async__engine_threads_forget();
}
