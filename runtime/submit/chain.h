/*
 * The commonest stage: an inline callback on success. It behaves as any other, but a run of them
 * hands over from each to the next directly.
 */
#ifndef ASYNCGEN_SUBMIT_CHAIN_H
#define ASYNCGEN_SUBMIT_CHAIN_H

#include "task/task.h"

/*
 * `function` must run `callback` as async_then does. Returns NULL, having done nothing, if the
 * stage would be in a scope or be instrumented, or if there is no memory.
 */
async_future *async__chain(async_future *input, struct async_function *function,
                           async__callback callback, void *context, async__type result);

#endif
