/*
 * Claiming a task that belongs to an executor. Whoever claims a task has the sole right to run or
 * drop it. The claim also ends the task's charge against the queue's memory.
 */
#ifndef ASYNCGEN_EXECUTOR_CLAIM_H
#define ASYNCGEN_EXECUTOR_CLAIM_H

#include "executor/executor.h"
#include "task/task.h"

void async__task_charge(async_future *task);

/* Counts a task against its executor's queue-memory, unless it is counted already. */
static inline void task_charge(async_future *task)
{
    if (UNLIKELY(task_is_large(task)))
        async__task_charge(task);
}

/*
 * For whoever holds the executor's reference, usually having just popped the task. `also` is
 * STARTED or 0. If the task was claimed already, this drops that reference and returns false.
 */
bool async__claim_dequeued(async_future *task, uint64_t also);
/*
 * For anyone else. It leaves a dead entry in the queue, and adds a reference to run or drop the
 * task with. Call async__sweep afterwards.
 */
bool async__claim_in_queue(async_future *task, uint64_t also);
/* Removes the queue's dead entries, if there are enough of them to be worth it. */
void async__sweep(async_executor *executor);

#endif
