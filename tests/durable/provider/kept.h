/* Functions whose calls the provider in memory.c keeps. */
#ifndef TESTS_KEPT_H
#define TESTS_KEPT_H

#include <asyncgen/async.h>

ASYNC_BEGIN("kept")
int triple(int value);
/* It fails with EDOM before that attempt, and then gives 42. */
int succeed_in(unsigned attempt);
/* It waits for a call of itself, `depth` times over, and gives 42. */
int descend(int depth);
/* It gives 42 once it has been asked to stop. */
int await_stop(void);
/* The provider refuses this one. */
int length_of(const char *text);
ASYNC_END

#endif
