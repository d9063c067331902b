/* Getting a task into an executor, or failing it. */
#ifndef ASYNCGEN_SUBMIT_ADMIT_H
#define ASYNCGEN_SUBMIT_ADMIT_H

#include "executor/refuse.h"
#include "submit/room.h"

enum entry {
    ENTRY_CALL,  /* meets the rejection policy */
    ENTRY_STAGE, /* is queued past capacity */
    ENTRY_TIMER  /* likewise, and was accepted when it was scheduled */
};

/* 0 if the gate lets the calling thread in, else ASYNC_ESHUTDOWN. */
int async__gate_check(async_executor *executor, enum entry entry);

/*
 * Queues, runs or refuses the task. `executor` is task->executor. Consumes the reference that was
 * made for the executor.
 */
void async__admit(async_executor *executor, async_future *task, enum entry entry);
/* Offers a task that was accepted earlier, past capacity. Returns as an executor's `offer`. */
int async__offer_due(async_executor *executor, async_future *task);
/*
 * Slows or refuses the maker of a delayed call or a stage, as the rejection policy says, while the
 * queue is full. It neither charges nor queues the task. Returns 0, or the code to refuse the task
 * with.
 */
int async__throttle(async_executor *executor, async_future *task);

/* For a task that has found no room. Returns 0 once it is placed, or the code to refuse it with. */
int async__apply_rejection_policies(const struct admission *admission);

#endif
