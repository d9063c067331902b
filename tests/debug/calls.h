/* The marked functions of the programs that tests/debug looks into. */
#ifndef TESTS_CALLS_H
#define TESTS_CALLS_H

#include <asyncgen/async.h>

typedef void action(void);

struct point {
    int x, y;
};

/* These fail with EIO. */
ASYNC void fail(void);
ASYNC int fail_with(int value);
ASYNC_ON("retried") void fail_thrice(void);
ASYNC_ON("here") void fail_here(void);
ASYNC_ON("forks") int fail_forked(ASYNC_STATIC action *first);
ASYNC void fail_nightly(void);
ASYNC_ON("slow") void fail_slowly(void);

/* These call `act`. */
ASYNC void relay(ASYNC_STATIC action *act);
ASYNC void pass_on(ASYNC_STATIC action *act);
ASYNC_ON("retried") void relay_retried(ASYNC_STATIC action *act);
ASYNC_ON("forks") int relay_forked(ASYNC_STATIC action *act);
ASYNC_ON("line") void relay_in_line(ASYNC_STATIC action *act);
ASYNC_ON("here") void relay_here(ASYNC_STATIC action *act);
ASYNC_ON("crowd") void crowd(ASYNC_STATIC action *act, int number);

ASYNC_ON("line") void greet(const char *name, int times);
ASYNC_ON("line") void apply(ASYNC_KEY int key, ASYNC_PRIORITY int priority);
ASYNC_ON("line") void limited(int number);
ASYNC_ON("slow") void paced(int number);
ASYNC_ON("rationed") void rationed(int number);
ASYNC struct point locate(int x, int y);

#endif
