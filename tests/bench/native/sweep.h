/* Calls that arrive at a set rate, whether or not the pool keeps up. */
#ifndef BENCH_SWEEP_H
#define BENCH_SWEEP_H

#include "peer.h"

/*
 * The workers' CPU, as a percentage of one core. Its further figures are the median and the 99th
 * percentile of the microseconds from when a call was due to be made until its body started.
 */
double job_sweep(const struct options *options);
/* The body of a call with the payload `request`. It tallies `index`. */
void serve_request(long index);

#endif
