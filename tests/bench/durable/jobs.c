/* The jobs that our side and beanstalkd's share. Each returns microseconds. bullmq.js has its own.
 */
#include "../native/jobs.h"

#include "queue.h"
#include "workers.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MILLISECOND_NS = 1000000,
    BATCH = 100,
    FILLING_BATCH = 20000,
    BACKLOG_STEP = 2000,
    PAUSE_MILLIS = 10
};

static long made; /* calls so far, which are numbered from 0 */

struct payload payload_of(long number)
{
    struct payload payload;
    snprintf(payload.text, sizeof payload.text, "%0*ld", PAYLOAD_BYTES, number);
    return payload;
}

/* Returns the first of `count` new numbers. */
static long take_numbers(long count)
{
    made += count;
    return made - count;
}

static double micros_each(int64_t start, long count)
{
    return ns_each(start, count) / 1000;
}

/* Waits until the goal's calls are recorded as finished. Each call must have run once. */
static void finish(void)
{
    await_goal();
    if (queue.await_recorded)
        queue.await_recorded();
    struct progress progress = read_progress();
    expect("the number of calls that ran", progress.ended, made);
    expect("the sum of their numbers", progress.sum, made * (made - 1) / 2);
}

static void put_in_batches(long count, long batch)
{
    for (; count > 0; count -= batch) {
        long part = count < batch ? count : batch;
        queue.put(0, take_numbers(part), part);
    }
}

struct share {
    long producer, first, count;
};

static void *put_share(void *context)
{
    const struct share *share = context;
    for (long i = 0; i < share->count; i++)
        queue.put(share->producer, share->first + i, 1);
    return NULL;
}

static double singly(const struct options *options)
{
    struct share shares[MOST_PRODUCERS];
    pthread_t threads[MOST_PRODUCERS];
    long producers = options->producers, each = options->size / producers;
    set_goal(each * producers);
    int64_t start = wall_ns();
    for (long i = 0; i < producers; i++) {
        shares[i] = (struct share){i, take_numbers(each), each};
        threads[i] = start_thread(put_share, &shares[i]);
    }
    for (long i = 0; i < producers; i++)
        pthread_join(threads[i], NULL);
    finish();
    return micros_each(start, each * producers);
}

static double batches(const struct options *options)
{
    set_goal(options->size);
    int64_t start = wall_ns();
    put_in_batches(options->size, BATCH);
    finish();
    return micros_each(start, options->size);
}

static double roundtrip(const struct options *options)
{
    set_goal(options->size);
    int64_t start = wall_ns();
    for (long i = 0; i < options->size; i++)
        queue.round_trip(take_numbers(1));
    finish();
    return micros_each(start, options->size);
}

/* The size is the number of milliseconds for which each worker thread has work. */
static double sleepers(const struct options *options)
{
    long each = (options->size + SLEEP_MILLIS - 1) / SLEEP_MILLIS;
    long count = each * THREADS_A_WORKER * options->workers;
    set_goal(count);
    int64_t start = wall_ns();
    queue.put_sleepers(take_numbers(count), count);
    finish();
    return micros_each(start, count);
}

/* The size is the number of milliseconds to watch for. */
static double idle(const struct options *options)
{
    int64_t start = wall_ns(), before = workers_cpu_ns();
    sleep_ns(options->size * MILLISECOND_NS);
    return (double)(workers_cpu_ns() - before) * 1e6 / (double)(wall_ns() - start);
}

static double wake_percentile(long count, long percent)
{
    double *delays = allocate(count, sizeof *delays);
    for (long i = 0; i < count; i++) {
        sleep_ns((int64_t)PAUSE_MILLIS * MILLISECOND_NS);
        set_goal(1);
        int64_t start = wall_ns();
        queue.put(0, take_numbers(1), 1);
        finish();
        delays[i] = (double)(read_progress().first_started - start) / 1000;
    }
    qsort(delays, (size_t)count, sizeof *delays, compare_doubles);
    double delay = delays[(count * percent + 99) / 100 - 1];
    free(delays);
    return delay;
}

static double wake(const struct options *options)
{
    return wake_percentile(options->size, 50);
}

static double wake_p99(const struct options *options)
{
    return wake_percentile(options->size, 99);
}

struct step {
    double storing, running;
};

/*
 * With `size` calls waiting, stores some more at the back of the queue. Then a new worker runs as
 * many from the front. It runs a few more before it stops, and the next step replaces those.
 */
static struct step step_through_backlog(const struct options *options)
{
    static int steps;
    set_goal(BACKLOG_STEP);
    put_in_batches(options->size - (made - read_progress().ended), FILLING_BATCH);
    /* Counting reads the whole backlog, so it is done only after the filling and the first step. */
    if (steps++ < 2)
        expect("the backlog", queue.count_waiting(), options->size);

    int64_t start = wall_ns();
    put_in_batches(BACKLOG_STEP, BATCH);
    double storing = micros_each(start, BACKLOG_STEP);

    start_workers(1, options->variant);
    await_goal();
    stop_workers();
    struct progress progress = read_progress();
    int64_t running = progress.goal_reached - progress.first_started;
    return (struct step){storing, (double)running / 1000 / BACKLOG_STEP};
}

static double store(const struct options *options)
{
    return step_through_backlog(options).storing;
}

static double run(const struct options *options)
{
    return step_through_backlog(options).running;
}

static double serve(const struct options *options)
{
    queue.serve(options->variant);
    exit(EXIT_SUCCESS);
}

static void start(const struct options *options)
{
    if (strcmp(options->job, "serve") == 0) {
        join_producer();
        return;
    }
    if (options->producers < 1 || options->producers > MOST_PRODUCERS)
        die("there must be 1 to %d producers", MOST_PRODUCERS);
    queue.open(options->producers);
    atexit(stop_workers);
    bool has_backlog = strcmp(options->job, "store") == 0 || strcmp(options->job, "run") == 0;
    start_workers(has_backlog ? 0 : options->workers, options->variant);
}

const struct job shared_jobs[] = {
    {"singly", singly},
    {"batches", batches},
    {"roundtrip", roundtrip},
    {"sleep", sleepers},
    {"idle", idle},
    {"wake", wake},
    {"wake-p99", wake_p99},
    {"store", store},
    {"run", run},
    {"serve", serve},
    {0},
};

const struct peer peer = {.start = start};
