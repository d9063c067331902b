#ifndef RANGE_H
#define RANGE_H

#include <asyncgen/async.h>

/* first + ... + last */
ASYNC_ON("sum") long sum_range(long first, long last);

#endif
