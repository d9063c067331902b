/* Bodies that run until they are asked to stop, for the tests of cancellation. */
#ifndef TESTS_STOPPING_H
#define TESTS_STOPPING_H

#include "fixture.h"

/* Arrives at `gate`, sleeps until it is asked to stop, ticks, and gives ASYNC_ECANCELLED. */
int sleep_until_stopped(void *unused);
/* That job on the default executor, borrowing nothing. It has started when this returns. */
ASYNC_FUTURE(int) sleeper(void);

/* Memory that a body goes on using for a MOMENT after it is asked to stop. */
struct loan {
    atomic_bool returned;
};
/* As sleep_until_stopped, and its last act is to set `returned`. */
int use_loan(void *loan);
/* That job on the default executor, which borrows `loan`. It has started when this returns. */
ASYNC_FUTURE(int) borrower(struct loan *loan);

/* Cancels the future, takes it, and returns its failure's code or 0. */
int cancel_and_take(ASYNC_FUTURE(void) future);
#define CHECK_CANCELS(future) CHECK_EQ(cancel_and_take(async_ignore(future)), ASYNC_ECANCELLED)
/* use(), of a pool with a thread for each body that a test keeps running. */
async_executor *use_many_threads(void);

#endif
