/* The durable functions of the engine's tests. Each body only passes `n` to the test's own. */
#ifndef TESTS_ENGINE_SUBJECTS_H
#define TESTS_ENGINE_SUBJECTS_H

#include <asyncgen/async.h>

ASYNC_ON("jobs") int plain(int n);
ASYNC_ON("jobs") int ranked(int n, ASYNC_PRIORITY int priority);
ASYNC_ON("jobs") int keyed(int n, ASYNC_KEY int key);
ASYNC_ON("jobs") int single(int n);
ASYNC_ON("jobs") int limited(int n);
ASYNC_ON("jobs") int spaced(int n);
ASYNC_ON("jobs") int timed(int n);
ASYNC_ON("jobs") void silent(int n);
ASYNC_ON("more") int other(int n);

#endif
