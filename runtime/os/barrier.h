/*
 * A memory barrier on every thread of the process. The kernel wants the process to register first.
 * That is instant while it has one thread, and otherwise takes some milliseconds, so it is then
 * left to a thread of its own. Each back end implements this, and only Linux has such a barrier.
 */
#ifndef ASYNCGEN_BARRIER_H
#define ASYNCGEN_BARRIER_H

#include <stdbool.h>

enum barrier_state {
    BARRIER_UNPREPARED,
    BARRIER_PREPARING,
    BARRIER_READY,
    BARRIER_UNAVAILABLE
};

/* Registers the process now if that is instant. */
void async__barrier_prepare_if_quick(void);
/* Begins to register it, unless that has been done. */
void async__barrier_prepare(void);
enum barrier_state async__barrier_state(void);
/* Joins the thread that registered it, if there was one. */
void async__barrier_join(void);

/* Acts as a full fence on every running thread of the process, unless it returns false. */
bool async__barrier(void);

#endif
