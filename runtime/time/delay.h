/* A delayed call is a WAITING task whose timer holds the reference that its executor is due. */
#ifndef ASYNCGEN_TIME_DELAY_H
#define ASYNCGEN_TIME_DELAY_H

#include "task/task.h"
#include "time/timer.h"

struct delayed {
    struct node node;
    struct timer timer;
    atomic_bool unscheduled; /* it failed without ever being armed */
};

/* Consumes the job's owned arguments, and never returns NULL. It meets the rejection policy. */
async_future *async__delay(const struct job *job, int64_t delay);

/* The steps of that, for a task that something else makes. */
struct node_layout async__delayed_layout(void);
void async__delayed_init(struct delayed *delayed, int64_t deadline);
/* Consumes the executor's reference; the caller must have another. With a `code` it fails the call.
 */
void async__delayed_arm(struct delayed *delayed, int code);

/*
 * Fails the delayed calls that a shutdown has overtaken, on one executor or with NULL on all, and
 * returns how many. Those are all of a closed executor's, the runs of repeated calls on one that is
 * draining, and any that are due after the horizon.
 */
size_t async__revoke_delayed(const async_executor *executor, int code);
/* A drain of the whole runtime sets this, and afterwards sets it back to NEVER. */
void async__set_horizon(int64_t horizon);
/* The lines of the dump that list the executor's delayed calls. */
void async__report_delayed(const async_executor *executor, FILE *out);
/* While this is on, no repeated call starts another run. */
void async__hold_repeats(bool held);

#endif
