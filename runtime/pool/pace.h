/*
 * Decides when a worker looks at the queue's tail. A worker that kept up with a fast producer would
 * take the tail's cache line from it for every call, which makes both several times slower. So
 * while calls arrive in a stream, the worker pauses for a few microseconds between looks, and takes
 * the calls in batches. It stops pausing for a while if a pause gathers too few calls to be worth
 * the delay, or if someone waits for one of the calls meanwhile.
 */
#ifndef ASYNCGEN_POOL_PACE_H
#define ASYNCGEN_POOL_PACE_H

#include "executor/queue.h"

#define PACE_INTERVAL (8 * MICROSECOND)
enum {
    PACE_WORTHWHILE = 4,    /* calls from one look */
    PACE_WORTH_A_WAIT = 32, /* the same, when someone has waited for one of them */
    PACE_LEAST_PATIENCE = 4,
    PACE_MOST_PATIENCE = 1024
};

struct pace {
    int64_t looked;    /* when, in a stream; else 0 */
    unsigned served;   /* since the last look */
    bool hinted;       /* the producer did not wait for the last call */
    unsigned hints;    /* since the last try at pausing */
    unsigned patience; /* extra hints to wait for before the next try */
};

/* Call when the calls that the last look found have run out. */
static inline void pace_before_look(struct pace *pace, struct queue *queue)
{
    unsigned served = pace->served;
    pace->served = 0;
    if (served >= PACE_WORTH_A_WAIT)
        async__spin_allow_yields();
    if (!pace->looked) {
        if (!(pace->hinted || served > 1) || ++pace->hints <= PACE_LEAST_PATIENCE + pace->patience)
            return;
        pace->hints = 0;
        pace->looked = clock_now();
    } else if (served >= (LOAD_RELAXED(&queue->pausing) ? PACE_WORTHWHILE : PACE_WORTH_A_WAIT)) {
        pace->patience /= 2;
    } else {
        pace->looked = 0;
        if (pace->patience < PACE_MOST_PATIENCE)
            pace->patience = 2 * pace->patience + 1;
        return;
    }
    if (!LOAD_RELAXED(&queue->pausing))
        STORE_RELAXED(&queue->pausing, true);
    int64_t now = clock_now(), until = pace->looked + PACE_INTERVAL;
    /* If nothing has come during a long batch, the producer may need this CPU. */
    if (until <= now && !async__fifo_size(&queue->fifo))
        until = now + PACE_INTERVAL;
    pace->looked = async__spin_until(until, &queue->pausing);
}

#endif
