/* An errand carries a task to another executor's thread, and does something with it there. */
#ifndef ASYNCGEN_EXECUTOR_ERRAND_H
#define ASYNCGEN_EXECUTOR_ERRAND_H

#include "executor/admit.h"

struct errand {
    async_future *subject;
    void (*on_arrival)(async_future *subject);
    void (*on_refusal)(async_future *subject); /* on whichever thread drops the errand */
};

/* The task that an errand carries, however many errands deep; or for any other, itself. */
static inline async_future *errand_subject(async_future *task)
{
    while (task->traits & IS_ERRAND)
        task = ((struct errand *)future_frame(task))->subject;
    return task;
}

/* Exactly one of the errand's two functions is called. */
void async__errand_send(async_executor *executor, struct errand errand, enum entry entry);

/* The pool that runs user code on behalf of the timer thread. Set once, when the runtime starts. */
extern async_executor *async__relay;

/* Calls `action` on the relay, or here if that cannot be. */
static inline void relay(void (*action)(async_future *subject), async_future *subject)
{
    async__errand_send(async__relay, (struct errand){subject, action, action}, ENTRY_TIMER);
}

#endif
