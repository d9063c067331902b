/* The marked functions that the benchmark calls. */
#ifndef BENCH_MEASURED_H
#define BENCH_MEASURED_H

#include "../native/forks.h"

#include <asyncgen/async.h>

enum {
    TEXT_LENGTH = 40,
    BLOCK_WORDS = 512
};

ASYNC void note(long value);
/* Slower than a submit, so that the queue stays full. */
ASYNC void note_slowly(long value);
/* The value is in the first two and the last two characters, six bits in each. */
ASYNC void note_text(const char *text);
/* The value is in the first word and the last. */
ASYNC void note_block(ASYNC_COPY(BLOCK_WORDS) const int64_t *words);
ASYNC void note_difference(long left, long right);
ASYNC void note_request(long index);
ASYNC long reply(long value);
/* Occupies a worker until the barrier has been passed twice. */
ASYNC void hold(ASYNC_STATIC void *barrier);

ASYNC_ON("forks") long fib(int n);
ASYNC_ON("forks") long queens(struct board board, int first, int count);
ASYNC_ON("forks") long tree(uint64_t parent, long first, long count);
ASYNC_ON("forks") void sort(ASYNC_BORROW struct stretch whole);

#endif
