#include "own_jobs.h"

#include "../native/jobs.h"
#include "cancel_jobs.h"
#include "measured.async.h"
#include "nested_jobs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TRACE_FILE "trace.json"

enum {
    GIVE_BACK_NS = 1000000000,
    TIMER_LEAD_NS = 500 /* for each timer of the batch, so that they are pending together */
};

static void add_one(long *result, const long *value, void *context)
{
    (void)context;
    *result = *value + 1;
}

/* Nanoseconds to attach an inline stage to a pending chain, and later run it. */
static double job_chain(const struct options *options)
{
    int64_t start = wall_ns();
    ASYNC_FUTURE(long) first = async_promise(long);
    ASYNC_FUTURE(long) last = async_retain(first);
    for (long i = 0; i < options->size; i++)
        last = async_then(last, NULL, long, add_one, NULL);
    async_complete(first, 0);
    async_release(first);
    long result = 0;
    expect("the chain's error", async_take(last, &result), 0);
    double cost = ns_each(start, options->size);
    expect("the chain's result", result, options->size);
    return cost;
}

/* A delay of `base_ns` and up to a millisecond more, in no order. */
static async_duration scattered(int64_t base_ns, long index)
{
    return async_duration_of(base_ns + index * 618033 % 1000003, 1);
}

/* Nanoseconds of CPU to set a timer and have its call run. */
static double job_timers(const struct options *options)
{
    ASYNC_FUTURE(void) *timers = allocate(options->size, sizeof(ASYNC_FUTURE(void)));
    int64_t start = process_cpu_ns();
    for (long i = 0; i < options->size; i++)
        timers[i] = note_after(scattered(options->size * TIMER_LEAD_NS, i), i);
    /* Latest first, so that this thread sleeps through most of them. */
    for (long i = options->size - 1; i >= 0; i--)
        expect("a timer's error", async_take(timers[i], NULL), 0);
    int64_t used = process_cpu_ns() - start;
    free(timers);
    check_batch(options);
    return (double)used / (double)options->size;
}

/* Nanoseconds to set a distant timer and cancel it. */
static double job_cancels(const struct options *options)
{
    ASYNC_FUTURE(void) *timers = allocate(options->size, sizeof(ASYNC_FUTURE(void)));
    int64_t start = wall_ns();
    for (long i = 0; i < options->size; i++)
        timers[i] = note_after(scattered(async_seconds(3600).ns, i), i);
    for (long i = 0; i < options->size; i++) {
        async_cancel(timers[i]);
        expect("a cancelled timer's error", async_take(timers[i], NULL), ASYNC_ECANCELLED);
    }
    double cost = ns_each(start, options->size);
    free(timers);
    tally_check(0, 0, 0);
    return cost;
}

/* Queues a batch behind the only worker, then lets it run. Returns the growth at the peak. */
static long burst(const struct options *options)
{
    static pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 2);
    ASYNC_FUTURE(void) held = hold_async(&barrier);
    pthread_barrier_wait(&barrier);
    resident_growth();
    for (long i = 0; i < options->size; i++)
        note_difference(2 * i, i);
    long peak = resident_growth();
    size_t queued = async_executor_stats(async_executor_find("default")).queued;
    expect("the number of queued calls", (long)queued, options->size);
    pthread_barrier_wait(&barrier);
    expect("hold's error", async_take(held, NULL), 0);
    pthread_barrier_destroy(&barrier);
    tally_await(options->size);
    check_batch(options);
    return peak;
}

/* Resident bytes for each queued call of two words. */
static double job_queued(const struct options *options)
{
    return (double)burst(options) / (double)options->size;
}

/* The percentage of a burst's memory that is still resident a second after it. */
static double job_kept(const struct options *options)
{
    long peak = burst(options);
    sleep_ns(GIVE_BACK_NS);
    long kept = resident_growth();
    return peak > 0 && kept > 0 ? 100 * (double)kept / (double)peak : 0;
}

static long timed_calls(void)
{
    struct async_timing timing;
    return async_timings(&timing, 1) ? (long)timing.calls : 0;
}

static double job_timed(const struct options *options)
{
    long before = timed_calls();
    async_set_timing(true);
    double cost = job_fire(options);
    async_executor_await_idle(async_executor_find("default"), ASYNC_FOREVER);
    expect("the number of timed calls", timed_calls() - before, options->size);
    return cost;
}

static long traced_calls(void)
{
    FILE *file = fopen(TRACE_FILE, "r");
    if (!file)
        die("no trace was written");
    long slices = 0;
    char *object = NULL;
    size_t room = 0;
    while (getdelim(&object, &room, '}', file) > 0)
        slices += strstr(object, "\"note\"") && strstr(object, "\"dur\"");
    free(object);
    fclose(file);
    return slices;
}

static void restart(void)
{
    expect("async_shutdown's error", async_shutdown(), 0);
    expect("async_init's error", async_init(), 0);
}

/* The cost of recording. Writing the file at shutdown is not timed. */
static double job_traced(const struct options *options)
{
    setenv("ASYNC_TRACE", TRACE_FILE, 1);
    set_number("ASYNC_TRACE_LIMIT", options->size);
    restart();
    double cost = job_fire(options);
    unsetenv("ASYNC_TRACE");
    restart();
    expect("the number of traced calls", traced_calls(), options->size);
    remove(TRACE_FILE);
    return cost;
}

const struct job own_jobs[] = {
    {"chain", job_chain},
    {"timers", job_timers},
    {"cancels", job_cancels},
    {"queued", job_queued},
    {"kept", job_kept},
    {"timed", job_timed},
    {"traced", job_traced},
    {"crawl", job_crawl},
    {"crawl-held", job_crawl_held},
    {"scatter", job_scatter},
    {"countdown", job_countdown},
    {"pool-fib", job_pool_fib},
    {"pool-fib-threads", job_pool_fib_threads},
    {"void-members", job_void_members},
    {"future-members", job_future_members},
    {"cancelled-members", job_cancelled_members},
    {"descriptors", job_descriptors},
    {NULL, NULL},
};
