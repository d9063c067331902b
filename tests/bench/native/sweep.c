#include "sweep.h"

#include "jobs.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    SECOND_NS = 1000000000,
    TRIAL_ROUNDS = 20000,
    TRIALS = 50
};

static long body_rounds;
static int64_t *starts; /* of each body of the batch */

static void compute(long rounds)
{
    uint64_t state = 1;
    for (long i = 0; i < rounds; i++) {
        state = scramble(state);
        __asm__ volatile("" : "+r"(state));
    }
}

/* A body does a fixed amount of work, so it takes the same CPU time even if it is preempted. */
static long rounds_for(long nanoseconds)
{
    int64_t best = INT64_MAX;
    for (int i = 0; i < TRIALS; i++) {
        int64_t start = wall_ns();
        compute(TRIAL_ROUNDS);
        int64_t time = wall_ns() - start;
        best = time < best ? time : best;
    }
    return nanoseconds * TRIAL_ROUNDS / best;
}

void serve_request(long index)
{
    starts[index] = wall_ns();
    compute(body_rounds);
    tally(index);
}

/* When each call is due, from the batch's start. Every contender gets the same times. */
static int64_t *plan_arrivals(const struct options *options)
{
    static uint64_t seed;
    bool is_poisson = strcmp(options->arrivals, "poisson") == 0;
    if (!is_poisson && strcmp(options->arrivals, "even") != 0)
        die("unknown arrivals '%s'", options->arrivals);
    int64_t *times = allocate(options->size, sizeof *times);
    double time = 0, gap = (double)SECOND_NS / (double)options->rate;
    for (long i = 0; i < options->size; i++) {
        double uniform = (double)((scramble(++seed) >> 11) + 1) * 0x1p-53;
        time += is_poisson ? -gap * log(uniform) : gap;
        times[i] = (int64_t)time;
    }
    return times;
}

double job_sweep(const struct options *options)
{
    long size = options->size;
    if (!options->rate)
        die("rate must be above zero");
    if (!starts) {
        body_rounds = rounds_for(options->body);
        starts = allocate(size, sizeof *starts);
    }
    int64_t *due = plan_arrivals(options);

    int64_t cpu_before = other_threads_cpu_ns(), start = wall_ns();
    for (long i = 0; i < size; i++) {
        while (wall_ns() < start + due[i])
            continue;
        peer.fire(i, 1);
    }
    tally_await(size);
    double cpu = (double)(other_threads_cpu_ns() - cpu_before) / (double)(wall_ns() - start);
    check_batch(options);

    double *waits = allocate(size, sizeof *waits);
    for (long i = 0; i < size; i++)
        waits[i] = (double)(starts[i] - start - due[i]) / 1e3;
    qsort(waits, (size_t)size, sizeof *waits, compare_doubles);
    add_figure(waits[size / 2]);
    add_figure(waits[size * 99 / 100]);
    free(waits);
    free(due);
    return 100 * cpu;
}
