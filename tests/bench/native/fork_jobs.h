/* Fork-join jobs with real bodies. Each returns the milliseconds that the whole job took. */
#ifndef BENCH_FORK_JOBS_H
#define BENCH_FORK_JOBS_H

#include "peer.h"

/* Counts the ways to place `size` queens. */
double job_queens(const struct options *options);
/* Counts the nodes of an unbalanced tree whose root has `size` children. */
double job_tree(const struct options *options);
/* Sorts `size` random numbers by merging. */
double job_sort(const struct options *options);

#endif
