#include "lessons.impl.h"

#include <stdio.h>
#include <time.h>

void study(int lesson, int steps)
{
    for (int step = 0; step < steps; step++) {
        if (async_cancel_requested()) {
            async_fail(ASYNC_ECANCELLED, "lesson %d was cut short", lesson);
            return;
        }
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
    }
    printf("lesson %d finished on %s\n", lesson, async_thread_name());
}
