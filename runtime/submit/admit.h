/* Getting a task into an executor, or failing it: the gate and the rejection policies. */
#ifndef ASYNCGEN_SUBMIT_ADMIT_H
#define ASYNCGEN_SUBMIT_ADMIT_H

#include "executor/run.h"

enum entry {
    ENTRY_CALL,  /* meets the rejection policy */
    ENTRY_STAGE, /* is queued past capacity */
    ENTRY_TIMER  /* likewise, and was accepted when it was scheduled */
};

/* 0 if the gate lets the calling thread in, else ASYNC_ESHUTDOWN. */
int async__gate_check(async_executor *executor, enum entry entry);

/*
 * These consume the reference that `executor`, which is task->executor, is due. `answer` is
 * what an offer has just returned.
 */
void async__admit(async_executor *executor, async_future *task, enum entry entry);
void async__admit_refused(async_executor *executor, async_future *task, enum entry entry,
                          int answer);
/* Fails a task with `code`, and counts it as rejected. */
void async__refuse(async_executor *executor, async_future *task, int code);
/* Runs a task on this thread as a guest, who has entered already; or cancels it after a stop. */
void async__serve_as_guest(async_executor *executor, async_future *task);

/* Returns 0, or ASYNC_ESHUTDOWN without taking the task. */
int async__run_on_caller(async_executor *executor, async_future *task);

/* Fails every queued task: quietly if `code` is ASYNC_ECANCELLED. Returns how many. */
size_t async__evict_all(async_executor *executor, int code);

static inline void admit_call(async_executor *executor, async_future *task)
{
    /* A call that slips past a closing gate meets the closed queue. */
    if (UNLIKELY(LOAD_RELAXED(&executor->gate))) {
        async__admit(executor, task, ENTRY_CALL);
        return;
    }
    int answer = executor->kind->offer(executor, task, false);
    if (UNLIKELY(answer))
        async__admit_refused(executor, task, ENTRY_CALL, answer);
}

#endif
