#include "billing.impl.h"

#include <stdio.h>
#include <unistd.h>

void send_invoice(int order)
{
    usleep(200000); /* this stands for the work */
    printf("invoice %d sent by process %d, attempt %u\n", order, (int)getpid(), async_attempt());
    fflush(stdout);
}
