/* A loan is a pointer that a call's maker must keep alive until the call has ended. */
#ifndef ASYNCGEN_TASK_LOAN_H
#define ASYNCGEN_TASK_LOAN_H
#include "task/task.h"

/*
 * Whether whoever has the only handle of the future must wait for it before reusing memory: a call
 * that borrows is still pending, and only this future, directly or not, holds it. When in doubt it
 * says yes.
 */
bool async__holds_loan(async_future *future);

/* For a claimed node: whether its inputs hold every handle of a loan between them, though it has
 * several. */
bool async__inputs_share_loan(struct node *node);

void async__note_borrowed_inputs(struct node *stage);

/* Call before a stage can start. Once it has, no other thread can look at its inputs. */
static inline void note_borrowed_inputs(struct node *stage)
{
    if (UNLIKELY(LOAD_RELAXED(&async__results_may_borrow)))
        async__note_borrowed_inputs(stage);
}

#endif
