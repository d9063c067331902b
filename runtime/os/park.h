/* Sleeping on a word of memory, as with a futex. Each back end implements this. */
#ifndef ASYNCGEN_OS_PARK_H
#define ASYNCGEN_OS_PARK_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/*
 * Sleeps unless the word differs from `expected`. Returns false at the deadline. It may return true
 * for no reason, so the caller looks at the word again. It may change errno.
 */
bool async__park(_Atomic uint32_t *word, uint32_t expected, int64_t deadline);
/* Call after changing the word. It wakes every thread that sleeps on it, and does not read it. */
void async__unpark(_Atomic uint32_t *word);

#endif
