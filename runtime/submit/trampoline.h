/* A trampoline carries a task to another executor's thread, and does something with it there. */
#ifndef ASYNCGEN_SUBMIT_TRAMPOLINE_H
#define ASYNCGEN_SUBMIT_TRAMPOLINE_H

#include "submit/admit.h"

struct trampoline {
    async_future *subject;
    void (*on_arrival)(async_future *subject);
    void (*on_refusal)(async_future *subject); /* on whichever thread drops the trampoline */
};

/* The task that a trampoline carries, however many trampolines deep; or for any other, itself. */
static inline async_future *trampoline_subject(async_future *task)
{
    while (task->traits & IS_TRAMPOLINE)
        task = ((struct trampoline *)future_frame(task))->subject;
    return task;
}

/* Exactly one of the trampoline's two functions is called. */
void async__trampoline_send(async_executor *executor, struct trampoline trampoline,
                            enum entry entry);

/* The pool that runs user code on behalf of the timer thread. Set once, when the runtime starts. */
extern async_executor *async__relay;

/* Calls `action` on the relay, or here if that cannot be. */
static inline void relay(void (*action)(async_future *subject), async_future *subject)
{
    async__trampoline_send(async__relay, (struct trampoline){subject, action, action}, ENTRY_TIMER);
}

#endif
