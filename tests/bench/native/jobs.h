/* The jobs that every C or C++ contender shares. peers/java/Jobs.java mirrors them. */
#ifndef BENCH_JOBS_H
#define BENCH_JOBS_H

#include "peer.h"

#define NEED(operation) ((operation) ? (void)0 : die("this peer cannot do that job"))

extern const struct job shared_jobs[];

/* Nanoseconds a call, from the first submit until the last body has run. */
double job_fire(const struct options *options);
/* Checks that the workers ran one body for each value below the batch's size. */
void check_batch(const struct options *options);
long fibonacci(long n);
/* The CPU time of the whole process, less that of this thread. */
int64_t other_threads_cpu_ns(void);

#endif
