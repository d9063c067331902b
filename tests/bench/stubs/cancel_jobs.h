/* The jobs that measure scopes and waiting for descriptors. Only our side does them. */
#ifndef BENCH_CANCEL_JOBS_H
#define BENCH_CANCEL_JOBS_H

#include "../native/peer.h"

/* These return nanoseconds a call, from the first submit until every call has ended. */
double job_void_members(const struct options *options);
/* The shared job `fanout`, inside a scope. */
double job_future_members(const struct options *options);
/* The members queue behind the only worker, and their scope is cancelled. */
double job_cancelled_members(const struct options *options);

/* Returns microseconds of CPU a second while `size` descriptors are held by async_readable. */
double job_descriptors(const struct options *options);

#endif
