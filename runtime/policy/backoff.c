#include "policy/backoff.h"

#include "os/clock.h"
#include "os/machine.h"

#include <asyncgen/base.h>

static bool lists(const struct code_list *list, int code)
{
    for (unsigned i = 0; i < list->count; i++)
        if (list->codes[i] == code)
            return true;
    return false;
}

/* From -1 to 1. The clock keeps processes that were forked from one parent out of step. */
static double random_fraction(void)
{
    static THREAD_LOCAL uint64_t state;
    state += UINT64_C(0x9E3779B97F4A7C15) + (uint64_t)clock_now();
    uint64_t bits = (state ^ state >> 31) * UINT64_C(0xD6E8FEB86659FD93);
    return (double)(bits >> 32) / 2147483648.0 - 1;
}

static double power(double base, uint32_t exponent)
{
    double result = 1;
    for (; exponent; exponent /= 2) {
        if (exponent % 2)
            result *= base;
        base *= base;
    }
    return result;
}

static int64_t at_most(double time, int64_t most)
{
    return time >= (double)most ? most : time > 0 ? (int64_t)time : 0;
}

int64_t async__retry_delay(const struct settings_policy *policy, uint32_t attempt, int code)
{
    if (attempt > policy->max_retries || code == ASYNC_ECANCELLED || code == ASYNC_ESHUTDOWN ||
        lists(&policy->no_retry_on, code) ||
        (policy->retry_on.count && !lists(&policy->retry_on, code)))
        return -1;
    int64_t most = policy->retry_max_delay;
    int64_t delay =
        at_most((double)policy->retry_delay * power(policy->retry_multiplier, attempt - 1), most);
    int64_t jitter = policy->retry_jitter < 0 ? delay / 5 : policy->retry_jitter;
    double offset = (double)jitter * random_fraction();
    /* Calls that have reached the longest delay must still be spread out, so they go below it. */
    if ((double)delay + offset > (double)most)
        offset = -offset;
    return jitter ? at_most((double)delay + offset, most) : delay;
}
