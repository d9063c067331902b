/*
 * Running one workload. Each entrant is a process that warms up, prints "ready", and then prints a
 * sample for each line that it reads. They take turns, and each is stopped between its turns, so
 * that no collector, compiler or spinning worker disturbs another's.
 */
#ifndef BENCH_RACE_H
#define BENCH_RACE_H

#include "results.h"

struct rules {
    const char *peers; /* besides us; NULL is all */
    int rounds;
    bool smoke; /* tiny batches, which check everything and measure nothing */
};

/* Runs the workloads from `first` to `last` together, in the surroundings of the first. */
void race(struct results *results, const struct workload *first, const struct workload *last,
          const struct rules *rules);
/* Replaces this process with our side of the workload, for a profiler. */
__attribute__((noreturn)) void run_alone(const struct workload *workload,
                                         const struct rules *rules);

#endif
