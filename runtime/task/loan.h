/* A loan is a pointer that a call's maker must keep alive until the call has ended. */
#ifndef ASYNCGEN_TASK_LOAN_H
#define ASYNCGEN_TASK_LOAN_H
#include "task/task.h"

/*
 * Whether the owner of the future's only handle must wait for it before reusing memory. That is so
 * if a call that borrows is still pending, and is held only through this future. When in doubt, it
 * returns true.
 */
bool async__holds_loan(async_future *future);

/*
 * For a claimed node. Returns true if a call that borrows has several handles, and the node's
 * inputs hold all of them between them.
 */
bool async__inputs_share_loan(struct node *node);

void async__note_borrowed_inputs(struct node *stage);

/* Call before a stage can start. Once it has, no other thread can look at its inputs. */
static inline void note_borrowed_inputs(struct node *stage)
{
    if (UNLIKELY(LOAD_RELAXED(&async__results_may_borrow)))
        async__note_borrowed_inputs(stage);
}

#endif
