/*
 * An executor whose calls the program runs from its own event loop.
 *
 * The runtime notes which thread runs each loop, so that it knows when a wait blocks one. A loop
 * that has never run is presumed to be its opener's, but only once that thread has waited a second
 * in vain: it may have opened the loop for another thread that is just starting.
 */
#ifndef ASYNCGEN_LOOP_LOOP_H
#define ASYNCGEN_LOOP_LOOP_H

#include "executor/executor.h"
#include "os/bell.h"

struct loop {
    async_executor executor;
    _Atomic int descriptor; /* -1 unless the loop is open; written under the executor's lock */
    atomic_bool signalled;  /* the descriptor is readable, or is about to be */
    /* Guarded by the executor's lock. */
    struct bell bell;           /* whose descriptor that is */
    struct loop_thread *thread; /* with a reference, or NULL */
    bool has_run;
    struct loop *next; /* among those that the thread has run; guarded by its wait slot */
};

/* These two need the executor's lock. Opening returns 0 or an errno value. */
int async__loop_open(struct loop *loop);
void async__loop_close(struct loop *loop);

/* For the executor's kind. */
int async__loop_offer(struct loop *loop, async_future *task, bool force);
struct wait_slot *async__loop_thread(async_executor *executor, bool *certain);
void async__loop_forget(async_executor *executor);

#endif
