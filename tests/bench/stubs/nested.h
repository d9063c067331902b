/* The marked functions whose bodies make calls on their own pool, and what they record. */
#ifndef BENCH_NESTED_H
#define BENCH_NESTED_H

#include <asyncgen/async.h>

/* Visits one node of a binary tree of `nodes`, and makes a call for each of its children. */
ASYNC void crawl(long node, long nodes);
/* Passes the barrier, then occupies its worker in read() until a byte arrives. */
ASYNC void sit_in_read(ASYNC_STATIC void *barrier, int descriptor);

/* These pass the barrier, make `count` calls numbered from `first`, and wait for them all. */
ASYNC void scatter_with_all(ASYNC_STATIC void *barrier, long first, long count);
ASYNC void scatter_with_countdown(ASYNC_STATIC void *barrier, long first, long count);
ASYNC void piece(long number);
ASYNC void counted_piece(long number, ASYNC_FUTURE(void) countdown);

/* Makes both of its recursive calls with pool_fib_async, and takes them. */
ASYNC long pool_fib(int n);

/* Each node and each piece adds its number plus one to this sum, and each pool_fib adds one. */
long nested_sum(void);
/* The most threads that were alive at once, among those that have added to the sum. */
long nested_largest_threads(void);

#endif
