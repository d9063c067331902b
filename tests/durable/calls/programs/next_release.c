/* A worker of the next release. */
#include "released.impl.h"

int price(int postage, int each, int count)
{
    return 10000 * count + 100 * each + postage;
}

int weigh(int grams, int packing)
{
    return grams + packing;
}

static void ignore_failure(const struct async_error *error, void *unused)
{
    (void)error;
    (void)unused;
}

int main(void)
{
    async_set_uncaught_handler(ignore_failure, NULL);
    return async_serve() != 0;
}
