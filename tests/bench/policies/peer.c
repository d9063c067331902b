/*
 * Our side of the workloads that use policies. It is a program of its own, so that the other
 * workloads measure a program that has no policy at all.
 */
#include "../native/jobs.h"
#include "governed.async.h"

#include <asyncgen/testing.h>
#include <stdlib.h>

enum {
    FEW_KEYS = 16,
    PRIORITIES = 8,
    CALLS_AT_A_TIME = 1000,
    POLL_NS = 20000,
    GIVE_BACK_NS = 1000000000,
    PAST_RETRY_DELAY_SECONDS = 7200
};

static async_executor *executor;
static pthread_barrier_t barrier;

static void start(const struct options *options)
{
    set_number("ASYNC_DEFAULT_CORE_POOL_SIZE", options->workers);
    set_number("ASYNC_DEFAULT_MAX_POOL_SIZE", options->workers);
    if (options->capacity == UNBOUNDED_CAPACITY)
        setenv("ASYNC_DEFAULT_QUEUE_CAPACITY", "unbounded", 1);
    if (async_init() != 0)
        die("%s", async_last_error());
    executor = async_executor_find("default");
    pthread_barrier_init(&barrier, NULL, 2);
}

static void occupy_worker(void)
{
    occupy(&barrier);
    pthread_barrier_wait(&barrier);
}

static void free_worker(void)
{
    pthread_barrier_wait(&barrier);
}

static void await_retries(uint64_t count)
{
    while (async_executor_stats(executor).retries < count)
        sleep_ns(POLL_NS);
}

/* Waits for the batch and checks it. Returns nanoseconds a call since `began`. */
static double finish_batch(const struct options *options, int64_t began)
{
    tally_await(options->size);
    double cost = ns_each(began, options->size);
    check_batch(options);
    return cost;
}

/* Plain calls, after a keyed and a prioritised call have run, and while another is in back-off. */
static double job_beside(const struct options *options)
{
    expect("a keyed call's error", async_take(note_by_key_async(0, 0), NULL), 0);
    expect("a prioritised call's error", async_take(note_by_priority_async(1, 0), NULL), 0);
    tally_check(2, 0, options->workers);
    uint64_t retries = async_executor_stats(executor).retries;
    ASYNC_FUTURE(void) waiting = note_on_retry_async(0, 0);
    await_retries(retries + 1);

    int64_t began = wall_ns();
    for (long i = 0; i < options->size; i++)
        note_plainly(i);
    double cost = finish_batch(options, began);

    async_cancel(waiting);
    expect("the waiting call's error", async_take(waiting, NULL), ASYNC_ECANCELLED);
    return cost;
}

static double job_few_keys(const struct options *options)
{
    int64_t began = wall_ns();
    for (long i = 0; i < options->size; i++)
        note_by_key(i % FEW_KEYS, i);
    return finish_batch(options, began);
}

static double job_text_keys(const struct options *options)
{
    char name[] = "customer-a";
    int64_t began = wall_ns();
    for (long i = 0; i < options->size; i++) {
        name[sizeof name - 2] = (char)('a' + i % FEW_KEYS);
        note_by_name(name, i);
    }
    return finish_batch(options, began);
}

static double job_distinct_keys(const struct options *options)
{
    int64_t began = wall_ns();
    for (long i = 0; i < options->size; i++)
        note_by_key(i, i);
    return finish_batch(options, began);
}

/* No call runs until all have been made, so every key is in use at once. */
static double job_live_keys(const struct options *options)
{
    occupy_worker();
    int64_t began = wall_ns();
    for (long i = 0; i < options->size; i++)
        note_by_key(i, i);
    free_worker();
    return finish_batch(options, began);
}

static double job_priorities(const struct options *options)
{
    int64_t began = wall_ns();
    for (long i = 0; i < options->size; i++)
        note_by_priority((int)(i % PRIORITIES), i);
    return finish_batch(options, began);
}

/* Resident bytes for each call in back-off. The calls are queued `together` at a time. */
static double back_off(const struct options *options, long together)
{
    async_clock_freeze(ASYNC_TODAY);
    uint64_t retries = async_executor_stats(executor).retries;
    resident_growth();
    for (long made = 0; made < options->size;) {
        occupy_worker();
        for (long i = 0; i < together && made < options->size; i++, made++)
            note_on_retry(2 * made, made);
        free_worker();
        await_retries(retries + (uint64_t)made);
    }
    sleep_ns(GIVE_BACK_NS);
    long growth = resident_growth();
    expect("the number of held calls", (long)async_executor_stats(executor).held, options->size);

    expect("the clock's error", async_clock_advance(async_seconds(PAST_RETRY_DELAY_SECONDS)), 0);
    tally_await(options->size);
    check_batch(options);
    return (double)growth / (double)options->size;
}

static double job_back_off(const struct options *options)
{
    return back_off(options, CALLS_AT_A_TIME);
}

static double job_back_off_burst(const struct options *options)
{
    return back_off(options, options->size);
}

static const struct job jobs[] = {
    {"beside", job_beside},
    {"few-keys", job_few_keys},
    {"text-keys", job_text_keys},
    {"distinct-keys", job_distinct_keys},
    {"live-keys", job_live_keys},
    {"priorities", job_priorities},
    {"back-off", job_back_off},
    {"back-off-burst", job_back_off_burst},
    {NULL, NULL},
};

const struct peer peer = {.start = start, .own_jobs = jobs};
