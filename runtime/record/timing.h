/* Histograms of queue wait and run time for each marked function. async_timings reads them. */
#ifndef ASYNCGEN_RECORD_TIMING_H
#define ASYNCGEN_RECORD_TIMING_H

#include <asyncgen/stub.h>

/* Takes no lock. With no memory for the function's histograms, the call goes untimed. */
void async__timing_add(struct async_function *function, int64_t submitted, int64_t start,
                       int64_t end);

#endif
