#include "range.impl.h"

#include <stdio.h>

enum {
    SMALL_ENOUGH = 100
};

long sum_range(long first, long last)
{
    if (last - first < SMALL_ENOUGH) {
        long sum = 0;
        for (long n = first; n <= last; n++)
            sum += n;
        printf("%ld to %ld on %s\n", first, last, async_thread_name());
        return sum;
    }

    /* Offer one half to idle workers, and do the other here. The fork allocates nothing. */
    long middle = first + (last - first) / 2;
    struct sum_range_frame lower;
    sum_range_fork(&lower, first, middle);
    long upper = sum_range_direct(middle + 1, last);
    return sum_range_join(&lower) + upper;
}
