/*
 * The commonest stage: an inline callback on success, with a small result. It behaves as any other,
 * but is made in a few stores, and a run of them hands over from each to the next directly. It has
 * no room for a parent or a scope, so a stage that is made in a body or in a scope is never of this
 * sort.
 */
#ifndef ASYNCGEN_SUBMIT_CHAIN_H
#define ASYNCGEN_SUBMIT_CHAIN_H

#include "task/task.h"

struct chained {
    struct node node;
    struct callback callback;
    alignas(void *) char result[2 * sizeof(void *)];
    struct link link;
};

/*
 * `function` must run `callback` as async_then does. Returns NULL, having done nothing, if the
 * stage is not of this sort or there is no memory.
 */
async_future *async__chain(async_future *input, struct async_function *function,
                           async__callback callback, void *context, async__type result);

#endif
