/* Stores ten calls, or runs those that are stored. demo.sh kills it while it runs them. */
#include "billing.async.h"

#include <err.h>
#include <string.h>

static int store(void)
{
    async_batch *batch = async_batch_open();
    for (int order = 1; order <= 10; order++)
        send_invoice(order);
    return async_batch_close(batch);
}

/* This worker ends when no call is left. One that should go on waiting calls async_serve(). */
static int work(void)
{
    return async_executor_await_idle(async_executor_find("jobs"), ASYNC_FOREVER);
}

int main(int argc, char **argv)
{
    if (argc != 2 || (strcmp(argv[1], "store") != 0 && strcmp(argv[1], "work") != 0))
        errx(2, "usage: crash store|work");
    if (async_init() != 0 || (strcmp(argv[1], "store") == 0 ? store() : work()) != 0)
        errx(1, "%s", async_last_error());
    return 0;
}
