/*
 * A concurrency limit or a rate limit, with its line. The line is in order of priority, and then of
 * arrival.
 *
 * A call keeps a concurrency limit's permit until it ends. It keeps a rate limit's until its body
 * starts, and the next start is timed from then. So starts are spaced out even if the calls were
 * delayed in a busy pool's queue.
 */
#ifndef ASYNCGEN_POLICY_LIMIT_H
#define ASYNCGEN_POLICY_LIMIT_H

#include "os/heap.h"
#include "policy/part.h"
#include "settings/policy.h"

/* Start it zeroed. Once it has been set up it is never freed. */
struct limit {
    enum policy_part part;
    struct limit *next; /* among all limits */

    pthread_mutex_t lock; /* guards the rest */
    struct rate rate;     /* `burst` is the number of permits, or 0 for no limit */
    struct heap line;
    struct seat *holders, **end_of_holders; /* oldest first */
    size_t holder_count;
    int64_t next_start; /* the earliest start that the rate allows, not counting its burst */
    struct timer timer;
    int64_t armed_for; /* or 0 */
};

/* Only one thread at a time may call this. */
void async__limit_set_up(struct limit *limit, enum policy_part part);
/* The calls that this lets go are started with no user code on this thread. */
void async__limit_retune(struct limit *limit, struct rate rate);

/* With the task pinned. */
enum passage async__limit_enter(struct seat *seat, int64_t priority, bool may_wait);
/* Gives up the permit or the place in line, if it still has one. */
void async__limit_leave(struct seat *seat, bool starting, struct departure *departure);
/* Starts the released calls, with no user code on this thread. */
void async__release_apart(struct departure *departure);

/* As the governor's `blocker`. */
async_future *async__limit_holder(struct seat *seat, size_t index, bool *only);
/* The oldest waiting call of the lowest priority, with a reference; or NULL. */
async_future *async__limit_oldest_waiting(struct limit *limit);

/* Shows `visit` each waiting call, under a lock. */
void async__limits_visit(held_visitor *visit, void *context);
/* Whether any call is waiting only for time to pass. */
bool async__limits_await_time(void);
/* After a drain: lets each rate's next call start at once, as in a new process. */
void async__limits_forget_starts(void);

#endif
