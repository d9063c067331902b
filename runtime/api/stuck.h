/* Signs that a drain in a signal handler can never end. */
#ifndef ASYNCGEN_STUCK_H
#define ASYNCGEN_STUCK_H

#include <stdbool.h>
#include <stdint.h>

/* Start it with `since` as the present, and with `last_due`. */
struct progress {
    uint64_t ended_calls;
    int64_t last_due;    /* no delayed call that the drain waits for is due after this */
    int64_t since;       /* a call last ended */
    int64_t last_worked; /* some thread was last seen to be doing something */
};

/*
 * For an exit from a signal handler, whose thread may hold any lock. True once no call has ended
 * for a second in which every busy thread was blocked on a lock, or for 30 seconds in any case.
 */
bool async__drain_is_stuck(struct progress *progress);

#endif
