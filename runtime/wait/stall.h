/*
 * Reporting a wait that the runtime cannot cure. An executor has stalled when no call has started
 * or ended on it for some seconds, although a waiter needs one to. Each stall is reported once, and
 * each report makes the executor wait longer before the next, so that slow calls cannot fill a log.
 */
#ifndef ASYNCGEN_WAIT_STALL_H
#define ASYNCGEN_WAIT_STALL_H

#include "wait/search.h"

enum {
    STALL_SEARCH_STEPS = 1 << 20
};

/* For a waiter's timed looks. It does nothing until the wait has lasted a while. */
void async__check_for_stall(const struct waiter *waiter, const struct needs *needs);

#endif
