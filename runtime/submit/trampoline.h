/* A trampoline is a task of the runtime's own, which calls a function on another executor. */
#ifndef ASYNCGEN_SUBMIT_TRAMPOLINE_H
#define ASYNCGEN_SUBMIT_TRAMPOLINE_H

#include "submit/admit.h"

struct trampoline {
    void *subject;
    void (*on_arrival)(void *subject);
    void (*on_refusal)(void *subject); /* on whichever thread drops the trampoline */
};

/* Exactly one of the trampoline's two functions is called. */
void async__trampoline_send(async_executor *executor, struct trampoline trampoline);
/* The same for a task that the caller holds. A thread that waits for it can find the trampoline. */
void async__trampoline_forward(async_executor *executor, struct trampoline trampoline);
/* The task that a trampoline forwards, however many of them deep; or for any other task, itself. */
async_future *async__forwarded_task(async_future *task);

#endif
