#ifndef NAP_H
#define NAP_H

#include <asyncgen/async.h>

struct nap {
    int number;
    char thread[32];
};

/* Sleeps for a hundredth of a second, and says where. */
ASYNC_ON("stealer") struct nap take_nap(int number);

#endif
