/* Marked functions on a fork-join pool, for their typed forks and joins. */
#ifndef TESTS_FORKS_H
#define TESTS_FORKS_H

#include "work.h"

ASYNC_ON("steal") long fibonacci(int n);
ASYNC_ON("steal") int stolen(job *body, ASYNC_BORROW void *context);
ASYNC_ON("steal") void square_all(ASYNC_BORROW int *values, int count);
ASYNC_ON("steal")
ASYNC_OWN(counted_release)
struct counted *successor(ASYNC_OWN(counted_release) struct counted *counted);

#endif
