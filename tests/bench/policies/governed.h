/* The marked functions that the policy workloads call. They all run on one executor. */
#ifndef BENCH_GOVERNED_H
#define BENCH_GOVERNED_H

#include <asyncgen/async.h>

ASYNC void note_plainly(long value);
ASYNC void note_by_key(ASYNC_KEY long key, long value);
ASYNC void note_by_name(ASYNC_KEY const char *name, long value);
ASYNC void note_by_priority(ASYNC_PRIORITY int priority, long value);
/* Its first attempt fails, and its second records the difference. */
ASYNC void note_on_retry(long left, long right);
/* Occupies a worker until the barrier has been passed twice. */
ASYNC void occupy(ASYNC_STATIC void *barrier);

#endif
