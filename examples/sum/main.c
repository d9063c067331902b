/* Fork and join with a result: the JDK's RecursiveTask. */
#include "range.async.h"

#include <err.h>
#include <stdio.h>

int main(void)
{
    long sum;
    int error = async_take(sum_range_async(1, 1000), &sum);
    if (error)
        errx(1, "%s", async_strerror(error));
    printf("the sum is %ld\n", sum);
    return 0;
}
