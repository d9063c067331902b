/*
 * The process's one set of descriptors that are being waited for. Each back end implements this.
 * One thread waits, while others change the set. The caller has a lock around all but the wait.
 */
#ifndef ASYNCGEN_OS_POLL_SET_H
#define ASYNCGEN_OS_POLL_SET_H

#include "os/bell.h"

#include <poll.h>
#include <signal.h>
#include <stdint.h>

enum {
    POLL_BATCH = 64
};

struct poll_event {
    int descriptor;
    uint32_t serial; /* the caller's, to tell an event from one of an earlier entry */
    uint32_t events; /* of POLLIN and POLLOUT; from a wait, also POLLERR, POLLHUP and POLLNVAL */
};

/* The set begins with the bell, which it may itself ring. Returns 0 or an errno value. */
int async__poll_set_open(struct bell bell);
/* While no thread waits. */
void async__poll_set_close(void);
/* The same for the child of a fork, where the set may be half-way through a change. */
void async__poll_set_forget(void);

/*
 * Adds or replaces a descriptor's entry, or with no events removes it. Call this again for each
 * event that a wait gives. Returns 0 or an errno value. ENOENT means that the entry to be replaced
 * went when its descriptor was closed, and EPERM that the descriptor is always ready.
 */
int async__poll_set_update(struct poll_event wanted, bool is_new);
/*
 * Waits with the given signal mask, and with no limit if `milliseconds` is -1. Returns the number
 * of events, which is 0 only if the time ran out; or -1 if it was interrupted. A signal's handler
 * must ring the bell to be sure of ending the wait.
 */
int async__poll_set_wait(struct poll_event events[POLL_BATCH], int milliseconds,
                         const sigset_t *mask);

#endif
