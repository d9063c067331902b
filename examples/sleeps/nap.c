#include "nap.impl.h"

#include <errno.h>
#include <stdio.h>
#include <time.h>

struct nap take_nap(int number)
{
    if (nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL) != 0)
        async_fail(errno, "nap %d was disturbed", number);
    struct nap nap = {.number = number};
    snprintf(nap.thread, sizeof nap.thread, "%s", async_thread_name());
    return nap;
}
