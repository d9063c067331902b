/* The metrics that come from durable executors' stores. */
#ifndef ASYNCGEN_API_STORE_METRICS_H
#define ASYNCGEN_API_STORE_METRICS_H

#include <stdio.h>

/* Writes nothing if there is no such executor. Returns 0 or ASYNC_ENOMEM. */
int async__write_store_metrics(FILE *out);

#endif
