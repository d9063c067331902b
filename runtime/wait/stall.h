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

/* True about twice a second for each thread, whether it makes one long wait or many short ones. */
bool async__stall_check_is_due(int64_t now);
void async__check_for_stall(const struct waiter *waiter, const struct needs *needs);
/* For a thread that is waiting for all of an executor's calls to end. */
void async__check_executor_for_stall(async_executor *executor);

#endif
