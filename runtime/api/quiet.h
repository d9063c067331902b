/* Waiting until nothing more would happen unless time passed or the program did something. */
#ifndef ASYNCGEN_API_QUIET_H
#define ASYNCGEN_API_QUIET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MOST_SLOW_CALLS = 64
};

/* The calls that it has stopped waiting for. Start it zeroed. */
struct patience {
    struct busy_thread {
        int id;
        uint64_t calls_ended;
    } slow[MOST_SLOW_CALLS];
    size_t count;
};

/*
 * Waits until no timer is due, and each of the executors' threads is idle or blocked on a lock, a
 * latch or a future. A call that goes on for a second while no other ends is taken to be blocked
 * too. Returns the next deadline on the timeline, or NEVER.
 */
int64_t async__await_quiet(struct patience *patience);
/* Whether each of the executors' threads is idle or blocked just now. It does not wait. */
bool async__threads_are_blocked(void);

#endif
