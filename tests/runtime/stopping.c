#include "stopping.h"

int sleep_until_stopped(void *unused)
{
    (void)unused;
    gate_arrive(&gate);
    int code = async_sleep(HOUR);
    tick_direct();
    return code;
}

static void sleep_in_callback(int *result, void *unused)
{
    *result = sleep_until_stopped(unused);
}

ASYNC_FUTURE(int) sleeper(void)
{
    size_t arrivals = gate_arrivals(&gate);
    ASYNC_FUTURE(int) future = async_submit(NULL, int, sleep_in_callback, NULL);
    gate_await(&gate, arrivals + 1);
    return future;
}

int use_loan(void *loan)
{
    int code = sleep_until_stopped(NULL);
    watch_a_moment();
    ((struct loan *)loan)->returned = true;
    return code;
}

ASYNC_FUTURE(int) borrower(struct loan *loan)
{
    size_t arrivals = gate_arrivals(&gate);
    ASYNC_FUTURE(int) future = run_async(use_loan, loan);
    gate_await(&gate, arrivals + 1);
    return future;
}

int cancel_and_take(ASYNC_FUTURE(void) future)
{
    (void)async_cancel(future);
    return async_take(future, NULL);
}

async_executor *use_many_threads(void)
{
    return use(pool_of(8, 8, 1000, ASYNC_POLICY_BLOCK));
}
