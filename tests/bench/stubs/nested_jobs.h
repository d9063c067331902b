/* The jobs in which bodies make calls on their own pool. Only our side does them. */
#ifndef BENCH_NESTED_JOBS_H
#define BENCH_NESTED_JOBS_H

#include "../native/peer.h"

/* These return nanoseconds a call. */
double job_crawl(const struct options *options);
/* The crawl, while one worker sits in read(). */
double job_crawl_held(const struct options *options);
/* `producers` bodies share the batch. Each submits its share, then waits for all of it. */
double job_scatter(const struct options *options);
double job_countdown(const struct options *options);
double job_pool_fib(const struct options *options);

/* Returns the most threads that pool_fib has had alive at once in this process. */
double job_pool_fib_threads(const struct options *options);

#endif
