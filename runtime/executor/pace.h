/*
 * When a worker looks at the queue's tail. One that keeps up with a fast producer would take the
 * tail's cache line from it for every call, and slow both several times over. So in a stream it
 * leaves a few microseconds between looks, and takes the calls in batches. If a pause gathers too
 * few to have been worth the delay, it looks at once again for a while.
 */
#ifndef ASYNCGEN_EXECUTOR_PACE_H
#define ASYNCGEN_EXECUTOR_PACE_H

#include "os/sleep.h"

#define PACE_INTERVAL (5 * MICROSECOND)
enum {
    PACE_WORTHWHILE = 12, /* calls from one look */
    PACE_LEAST_PATIENCE = 4,
    PACE_MOST_PATIENCE = 1024
};

struct pace {
    int64_t looked;    /* when, in a stream; else 0 */
    unsigned served;   /* since the last look */
    unsigned hints;    /* of a stream, since the last try */
    unsigned patience; /* how many hints the next try takes, past the least */
};

/*
 * Call when the calls that the last look found have run out. `hinted` says that the producer did
 * not wait for the last one.
 */
static inline void pace_before_look(struct pace *pace, bool hinted)
{
    unsigned served = pace->served;
    pace->served = 0;
    if (pace->looked && served >= PACE_WORTHWHILE) {
        pace->patience = 0;
    } else if (pace->looked) {
        pace->looked = 0;
        pace->patience =
            pace->patience < PACE_MOST_PATIENCE ? 2 * pace->patience + 1 : pace->patience;
        return;
    } else if ((hinted || served > 1) && ++pace->hints > PACE_LEAST_PATIENCE + pace->patience) {
        pace->hints = 0;
        pace->looked = clock_now();
    } else {
        return;
    }
    pace->looked = async__linger(pace->looked + PACE_INTERVAL);
}

#endif
