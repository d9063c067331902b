/*
 * Cancelling a future, and all the work that only it wanted. See docs/cancellation.md for the
 * rules.
 *
 * If the cancel can claim a future, it cancels the future's inputs first and then settles the
 * future. If an input that borrows memory is still pending by then, a closer (closer.h) delays the
 * settling until that input has ended.
 *
 * If the cancel cannot claim a future, it only sets CANCEL_REQUESTED, and goes on to the inputs
 * that the future is waiting for. The walk keeps a stack of its own, since a chain may be a million
 * stages long.
 */
#ifndef ASYNCGEN_EXECUTOR_CANCEL_H
#define ASYNCGEN_EXECUTOR_CANCEL_H
#include "task/loan.h"

enum reach {
    CANCEL_ALL,      /* every input that nobody else holds */
    CANCEL_BORROWERS /* for a node: only those that hold a loan, or all if they share one */
};

/*
 * Settles a future that the caller has claimed, and whose inputs may be pending, without running
 * it. Consumes one reference.
 */
void async__abandon(async_future *future, outcome result, enum reach reach);
/* As async__task_drop, but it first ends the loans of any futures among the arguments. */
void async__task_forgo(async_future *task, outcome result);
/*
 * For a task whose body has failed but has returned `inner`, and which has let go. Consumes both.
 */
void async__abandon_returned(async_future *task, outcome result, async_future *inner);
/*
 * Fails a call from task/adopters.h with what `explain` returns, and cancels the future that it was
 * waiting for unless others hold that. False if it is too late.
 */
bool async__abandon_adopter(async_future *call,
                            struct failure *(*explain)(const async_future *call));
/* After an executor has been stopped: tells its running calls. */
void async__announce_stop(void);

/* Lists a new member in its scope, or cancels it if that has been cancelled. The caller has a
 * reference. */
static inline void task_enlist(async_future *task)
{
    if (UNLIKELY(task->traits & HAS_SCOPE) && !async__scope_list(task))
        async_future_cancel(task);
}

#endif
