/* async_invoke_all and async_invoke_any: many callbacks, and a wait. */
#include "task/loan.h"
#include "wait/wait.h"

#include <stdlib.h>

/* Returns each future twice: the first half is for a combinator, and the second for the caller. */
static async_future **submit_batch(async_executor *executor, async__callback callback,
                                   void *const *contexts, size_t count, async__type type)
{
    async_future **futures = calloc(count + 1, 2 * sizeof(async_future *));
    for (size_t i = 0; futures && i < count; i++) {
        futures[i] = async_future_submit(executor, async_millis(0), callback, contexts[i], type);
        futures[count + i] = async__future_share(futures[i]);
    }
    return futures;
}

/* The contexts are borrowed only until the return, however the wait went. */
static void end_batch(async_future **futures, size_t count)
{
    for (size_t i = count; i < 2 * count; i++)
        if (!future_settled(futures[i]))
            async_future_cancel(futures[i]);
    for (size_t i = count; i < 2 * count; i++) {
        if (async__holds_loan(futures[i]))
            async__wait(futures[i], NEVER, false);
        future_release_holder(futures[i]);
    }
    free(futures);
}

int async_future_invoke_all(async_executor *executor, async__callback callback,
                            void *const *contexts, size_t count, void *results, async__type type)
{
    async_future **futures = submit_batch(executor, callback, contexts, count, type);
    if (!futures)
        return ASYNC_ENOMEM;
    int code = async_future_take(async_future_all(futures, count, false), NULL, ASYNC__TYPE(void),
                                 ASYNC_FOREVER);
    for (size_t i = 0; i < count && !code && results; i++)
        async_future_take(async__future_share(futures[count + i]), (char *)results + i * type.size,
                          type, ASYNC_FOREVER);
    end_batch(futures, count);
    return code;
}

int async_future_invoke_any(async_executor *executor, async__callback callback,
                            void *const *contexts, size_t count, void *result, async__type type)
{
    async_future **futures = submit_batch(executor, callback, contexts, count, type);
    if (!futures)
        return ASYNC_ENOMEM;
    int code = async_future_take(async_future_first_success(futures, count, type.code), result,
                                 type, ASYNC_FOREVER);
    end_batch(futures, count);
    return code;
}
