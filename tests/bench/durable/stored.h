/* The durable functions of our side. */
#ifndef BENCH_DURABLE_STORED_H
#define BENCH_DURABLE_STORED_H

#include <asyncgen/async.h>

ASYNC_ON("jobs") void do_nothing(const char *payload);
ASYNC_ON("jobs") void do_sleep(const char *payload);
ASYNC_ON("jobs") long read_number(const char *payload);

#endif
