#include "nested_jobs.h"

#include "../native/jobs.h"
#include "nested.async.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    POLL_NS = 200000
};

static long sum_of_batch(const struct options *options)
{
    return options->size * (options->size + 1) / 2;
}

/* Checks the sum once the pool is idle, so that a call that ran twice would show. */
static void check_sum(long wanted)
{
    expect("async_executor_await_idle's error",
           async_executor_await_idle(async_executor_find("default"), ASYNC_FOREVER), 0);
    expect("the sum of the bodies' numbers", nested_sum(), wanted);
}

/* It polls the sum, because a pool with a worker in read() is never idle. */
static double time_crawl(const struct options *options, long final_sum)
{
    int64_t start = wall_ns();
    crawl(0, options->size);
    while (nested_sum() < final_sum)
        sleep_ns(POLL_NS);
    return ns_each(start, options->size);
}

double job_crawl(const struct options *options)
{
    long final_sum = nested_sum() + sum_of_batch(options);
    double cost = time_crawl(options, final_sum);
    check_sum(final_sum);
    return cost;
}

double job_crawl_held(const struct options *options)
{
    static pthread_barrier_t barrier;
    int ends[2];
    if (pipe(ends) != 0)
        die("cannot make a pipe");
    pthread_barrier_init(&barrier, NULL, 2);
    ASYNC_FUTURE(void) reader = sit_in_read_async(&barrier, ends[0]);
    pthread_barrier_wait(&barrier);

    long final_sum = nested_sum() + sum_of_batch(options);
    double cost = time_crawl(options, final_sum);

    expect("the number of bytes written", write(ends[1], "", 1), 1);
    expect("sit_in_read's error", async_take(reader, NULL), 0);
    pthread_barrier_destroy(&barrier);
    close(ends[0]);
    close(ends[1]);
    check_sum(final_sum);
    return cost;
}

/* The barrier makes sure that every producer has a worker before any of them submits. */
static double time_scatter(const struct options *options,
                           ASYNC_FUTURE(void) (*scatter)(void *barrier, long first, long count))
{
    static pthread_barrier_t barrier;
    long producers = options->producers;
    if (producers < 1 || producers > options->workers)
        die("producers must be from 1 to the number of workers");
    ASYNC_FUTURE(void) *bodies = allocate(producers, sizeof(ASYNC_FUTURE(void)));
    pthread_barrier_init(&barrier, NULL, (unsigned)producers);
    long final_sum = nested_sum() + sum_of_batch(options);

    int64_t start = wall_ns();
    for (long i = 0; i < producers; i++) {
        long first = options->size * i / producers;
        bodies[i] = scatter(&barrier, first, options->size * (i + 1) / producers - first);
    }
    for (long i = 0; i < producers; i++)
        expect("a producer's error", async_take(bodies[i], NULL), 0);
    double cost = ns_each(start, options->size);

    expect("the sum when the producers returned", nested_sum(), final_sum);
    check_sum(final_sum);
    pthread_barrier_destroy(&barrier);
    free(bodies);
    return cost;
}

double job_scatter(const struct options *options)
{
    return time_scatter(options, scatter_with_all_async);
}

double job_countdown(const struct options *options)
{
    return time_scatter(options, scatter_with_countdown_async);
}

double job_pool_fib(const struct options *options)
{
    long calls = 2 * fibonacci(options->size + 1) - 1, final_sum = nested_sum() + calls;
    long result = 0;
    int64_t start = wall_ns();
    expect("pool_fib's error", async_take(pool_fib_async((int)options->size), &result), 0);
    double cost = ns_each(start, calls);
    expect("pool_fib's result", result, fibonacci(options->size));
    check_sum(final_sum);
    return cost;
}

double job_pool_fib_threads(const struct options *options)
{
    job_pool_fib(options);
    return (double)nested_largest_threads();
}
