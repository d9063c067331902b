/*
 * A delayed call is a WAITING task with a timer. The timer holds the reference that will go to the
 * executor.
 */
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

/*
 * The first step of async__delay. It makes the task, with two references, but arms no timer. Fails
 * as async__task_new does.
 */
struct delayed *async__delayed_new(const struct job *job, int64_t delay, struct failure **failure);
/* These three do the work of async__delay for a task that is made elsewhere. */
struct node_layout async__delayed_layout(void);
void async__delayed_init(struct delayed *delayed, int64_t deadline);
/*
 * Consumes the executor's reference; the caller must have another. With a `code` it fails the call.
 */
void async__delayed_arm(struct delayed *delayed, int code);

/* For a kind of timer that may find, when it expires, that its call is not yet due. */
void async__delayed_expire(struct timer *timer);
void async__delayed_postpone(struct timer *timer, int64_t span);
void async__delayed_revoke(struct timer *timer, int code);

/*
 * Queues a call that is due, unless that fails or would run user code. Doing so on the timer thread
 * keeps due calls in order.
 */
bool async__offer_from_timer(async_executor *executor, async_future *task);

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
