/*
 * A wrapper is a future that stands for a call which may run more than once. It owns the arguments,
 * and has no place in any queue. For each run it makes an attempt: a task of its own that borrows
 * those arguments and is WAITING until the wrapper's kind admits it. The wrapper adopts the
 * attempt, so a cancel reaches it and a waiter finds it. When the attempt has settled, the kind's
 * `fire` either makes another or ends the wrapper. Attempts therefore never overlap.
 *
 * A repeated call is a wrapper, and so is a call that may be retried, though that has no room for
 * this struct: see policy/retry.h. An ordinary call is not a wrapper.
 */
#ifndef ASYNCGEN_SUBMIT_WRAPPER_H
#define ASYNCGEN_SUBMIT_WRAPPER_H

#include "task/adoption.h"
#include "task/task.h"

struct wrapper {
    struct node node;
    struct job attempt;
};

/*
 * `head` is the size of the kind's struct, which begins with a wrapper. The wrapper has a reference
 * for the caller, and another for its first attempt. Fails as async__task_new does.
 */
struct wrapper *async__wrapper_new(const struct job *job, size_t head, const struct node_kind *kind,
                                   struct failure **failure);
/*
 * Makes and adopts the next attempt, which is a node of the given layout. Returns it with the
 * reference that its executor is due, and one more. With no memory it fails the wrapper and returns
 * NULL. `prepare` fills in the rest of the attempt's struct before any other thread can see it.
 */
async_future *async__wrapper_attempt(struct wrapper *wrapper, struct node_layout layout,
                                     void (*prepare)(async_future *attempt,
                                                     struct wrapper *wrapper));

/* Only makes an attempt, which has a reference for its executor and one for the wrapper's link. */
async_future *async__attempt_new(async_future *whole, const struct job *job,
                                 struct node_layout layout, struct failure **failure);

#endif
