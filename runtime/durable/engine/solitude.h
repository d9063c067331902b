/*
 * When a process dies, every call that it had claimed counts a crash, since nothing says which was
 * to blame. So a call that has only one chance left is a suspect, and runs with no other durable
 * call in its process. An engine that meets one reserves the process. No other engine then claims
 * until the reservation ends, and this one claims the suspect once every run has ended.
 */
#ifndef ASYNCGEN_DURABLE_ENGINE_SOLITUDE_H
#define ASYNCGEN_DURABLE_ENGINE_SOLITUDE_H

#include "engine/waker.h"

#include <stdbool.h>

enum permit {
    PERMIT_NONE,
    PERMIT_ORDINARY,
    PERMIT_ALONE /* nothing is running, and no other engine will claim */
};

/* One engine's part. A lock for the whole process guards it. */
struct solitude {
    struct solitude *next;
    struct waker *waker;
    int runs;               /* its runs that could crash the process, plus its permits */
    bool was_refused;       /* in its last turn, and has not been invited since */
    atomic_bool is_invited; /* it may be read with no lock */
};

/* The number of crashes from which a call is a suspect. */
unsigned async__suspect_crashes(unsigned max_crashes);

/* Once for each engine, on any thread. */
void async__solitude_join(struct solitude *solitude, struct waker *waker);
/*
 * Call this before a turn claims. Any permit but PERMIT_NONE counts as one run, which the caller
 * must later subtract with async__solitude_count.
 */
enum permit async__solitude_ask(struct solitude *solitude, bool wants_to_be_alone);
/* Whether an engine that was refused should now ask again. It is woken when that becomes so. */
bool async__solitude_is_invited(struct solitude *solitude);
/* Any thread may call this. */
void async__solitude_count(struct solitude *solitude, int change);
bool async__solitude_has_runs(struct solitude *solitude);
/* Ends the engine's reservation, if it has one. */
void async__solitude_give_up(struct solitude *solitude);

/* For an engine that has lost its threads and runs in a fork. */
void async__solitude_reset(struct solitude *solitude);
/* In the child of a fork, while it has one thread. */
void async__solitude_forget(void);

#endif
