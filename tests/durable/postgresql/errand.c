#include "errand.h"

#include "require.h"

enum store_status turn_on_any_thread(struct store *on, struct turn *turn, struct async_reason *why)
{
    turn->executor = "jobs";
    turn->lease = HOUR;
    turn->keep_results = STORE_NEVER;
    enum store_status status = on->kind->begin(on, why);
    return status ? status : on->kind->turn(on, turn, why);
}

static void *run(void *context)
{
    struct errand *errand = context;
    errand->status = turn_on_any_thread(errand->store, &errand->turn, &errand->reason);
    return NULL;
}

void errand_start(struct errand *errand)
{
    REQUIRE(pthread_create(&errand->thread, NULL, run, errand) == 0);
}

enum store_status errand_finish(struct errand *errand)
{
    pthread_join(errand->thread, NULL);
    return errand->status;
}

void await_waiting(unsigned sessions, const char *event)
{
    /* A transaction keeps seeing the sessions as they were when it first looked. */
    AWAIT_SQL("SELECT pg_stat_clear_snapshot();"
              "SELECT count(*) = %u FROM pg_stat_activity WHERE wait_event = '%s'",
              sessions, event);
}
