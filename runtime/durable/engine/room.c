#include "engine/room.h"

#include "engine/run.h"

#define WORK_AHEAD (2 * MILLISECOND) /* for each thread */
enum {
    MOST_AHEAD = 512,
    /*
     * This many runs may be unfinished, beyond one for each thread. Bodies that return futures free
     * their threads at once, and would otherwise claim every call in the store.
     */
    MOST_RUNS = 10000
};

static size_t left_of(size_t limit, size_t used)
{
    return limit > used ? limit - used : 0;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

size_t async__free_threads(const struct engine *engine)
{
    const struct runs *runs = engine->runs;
    size_t workers = engine->view.tuning.workers;
    return smaller(left_of(workers, runs->queued + runs->running),
                   left_of(workers + MOST_RUNS, runs->unended));
}

/*
 * If `max-crashes` is 1, nothing is claimed ahead, because one crash would then make calls dead
 * that had not even started.
 */
size_t async__calls_ahead(const struct engine *engine)
{
    const struct runs *runs = engine->runs;
    const struct tuning *tuning = &engine->view.tuning;
    size_t in_time = tuning->workers * (size_t)(WORK_AHEAD / most(runs->usual_body_time, 1));
    return tuning->max_crashes > 1 ? smaller(smaller(in_time, runs->quick_bodies), MOST_AHEAD) : 0;
}

size_t async__room_for(const struct function *function)
{
    return smaller(function->concurrency_limit
                       ? left_of(function->concurrency_limit, function->unended)
                       : SIZE_MAX,
                   function->rate_room ? left_of(function->rate_room, function->queued) : SIZE_MAX);
}
