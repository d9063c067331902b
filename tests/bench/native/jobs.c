#include "jobs.h"

#include "fork_jobs.h"
#include "sweep.h"

#include <stdlib.h>

enum {
    MILLI_NS = 1000000,
    SETTLE_NS = 50 * MILLI_NS
};

static void check_calls(long calls, long workers)
{
    tally_check(calls, calls * (calls - 1) / 2, workers);
}

void check_batch(const struct options *options)
{
    check_calls(options->size, options->workers);
}

static void await_fired(long calls)
{
    if (peer.reap)
        peer.reap();
    tally_await(calls);
}

struct share {
    pthread_t thread;
    long first, count;
    pthread_barrier_t *ready;
};

static void *produce(void *context)
{
    const struct share *share = context;
    tally_forbid();
    pthread_barrier_wait(share->ready);
    peer.fire(share->first, share->count);
    return NULL;
}

/* Returns the time by which the producers had been created. */
static int64_t fire_from_threads(long calls, long producers)
{
    struct share *shares = allocate(producers, sizeof *shares);
    pthread_barrier_t ready;
    pthread_barrier_init(&ready, NULL, (unsigned)producers + 1);
    for (long i = 0; i < producers; i++) {
        shares[i].first = calls * i / producers;
        shares[i].count = calls * (i + 1) / producers - shares[i].first;
        shares[i].ready = &ready;
        shares[i].thread = start_thread(produce, &shares[i]);
    }
    int64_t start = wall_ns();
    pthread_barrier_wait(&ready);
    for (long i = 0; i < producers; i++)
        pthread_join(shares[i].thread, NULL);
    pthread_barrier_destroy(&ready);
    free(shares);
    return start;
}

double job_fire(const struct options *options)
{
    NEED(peer.fire);
    int64_t start = wall_ns();
    if (options->producers > 1)
        start = fire_from_threads(options->size, options->producers);
    else
        peer.fire(0, options->size);
    await_fired(options->size);
    double cost = ns_each(start, options->size);
    check_batch(options);
    return cost;
}

static double job_roundtrip(const struct options *options)
{
    NEED(peer.roundtrip);
    int64_t start = wall_ns();
    for (long i = 0; i < options->size; i++)
        expect("an answer", peer.roundtrip(i), 2 * i + 1);
    double cost = ns_each(start, options->size);
    check_batch(options);
    return cost;
}

/* The 99th percentile of a roundtrip, in nanoseconds. */
static double job_latency(const struct options *options)
{
    NEED(peer.roundtrip);
    double *times = allocate(options->size, sizeof *times);
    for (long i = 0; i < options->size; i++) {
        int64_t start = wall_ns();
        expect("an answer", peer.roundtrip(i), 2 * i + 1);
        times[i] = ns_each(start, 1);
    }
    check_batch(options);
    qsort(times, (size_t)options->size, sizeof *times, compare_doubles);
    double percentile = times[options->size * 99 / 100];
    free(times);
    return percentile;
}

static double job_fanout(const struct options *options)
{
    NEED(peer.fanout);
    int64_t start = wall_ns();
    long sum = peer.fanout(options->size);
    double cost = ns_each(start, options->size);
    expect("the sum of the answers", sum, options->size * options->size);
    check_batch(options);
    return cost;
}

long fibonacci(long n)
{
    long current = 0;
    for (long next = 1; n > 0; n--) {
        long sum = current + next;
        current = next;
        next = sum;
    }
    return current;
}

/* Nanoseconds a fork. fib(size) forks once in each of its F(size + 1) - 1 inner calls. */
static double job_fib(const struct options *options)
{
    NEED(peer.fib);
    int64_t start = wall_ns();
    long result = peer.fib((int)options->size);
    double cost = ns_each(start, fibonacci(options->size + 1) - 1);
    expect("fib's result", result, fibonacci(options->size));
    long marks = fibonacci(options->size - FIB_MARK + 1);
    tally_check(marks, marks, options->workers);
    return cost;
}

/* Microseconds of the whole process's CPU a call, at one call a millisecond. */
static double job_paced(const struct options *options)
{
    NEED(peer.fire);
    int64_t start = process_cpu_ns();
    for (long i = 0; i < options->size; i++) {
        peer.fire(i, 1);
        sleep_ns(MILLI_NS);
    }
    await_fired(options->size);
    int64_t used = process_cpu_ns() - start;
    check_batch(options);
    return (double)used / 1e3 / (double)options->size;
}

int64_t other_threads_cpu_ns(void)
{
    int64_t own = thread_cpu_ns();
    return process_cpu_ns() - own;
}

/* Microseconds of CPU a second that the pool uses over `size` milliseconds, after a busy spell. */
static double job_idle(const struct options *options)
{
    NEED(peer.fire);
    peer.fire(0, BUSY_SPELL_CALLS);
    await_fired(BUSY_SPELL_CALLS);
    check_calls(BUSY_SPELL_CALLS, options->workers);
    sleep_ns(SETTLE_NS);
    int64_t start = other_threads_cpu_ns();
    sleep_ns(options->size * MILLI_NS);
    /* The two clocks are read a moment apart, so nothing can come out just below zero. */
    int64_t used = other_threads_cpu_ns() - start;
    return used > 0 ? (double)used / (double)options->size : 0;
}

const struct job shared_jobs[] = {
    {"fire", job_fire},       {"roundtrip", job_roundtrip},
    {"latency", job_latency}, {"fanout", job_fanout},
    {"fib", job_fib},         {"paced", job_paced},
    {"idle", job_idle},       {"sweep", job_sweep},
    {"queens", job_queens},   {"tree", job_tree},
    {"sort", job_sort},       {NULL, NULL},
};
