/* async_invoke_all and async_invoke_any: many callbacks, and a wait. */
#include "future/node.h"
#include "wait/wait.h"

#include <stdlib.h>

struct batch {
    async_executor *executor;
    async__callback callback;
    void *const *contexts;
    size_t count, size, align;
};

/* Returns the futures twice over: the first half for a combinator, and the second for the caller.
 */
static async_future **submit_batch(const struct batch *batch)
{
    async_future **futures = calloc(batch->count + 1, 2 * sizeof(async_future *));
    for (size_t i = 0; futures && i < batch->count; i++) {
        futures[i] =
            async_future_submit(batch->executor, async_millis(0), batch->callback,
                                batch->contexts[i], batch->size ? batch->size : 1, batch->align);
        futures[batch->count + i] = future_retain(futures[i]);
    }
    return futures;
}

static void end_batch(async_future **futures, size_t count, bool cancel)
{
    for (size_t i = count; i < 2 * count; i++) {
        if (cancel)
            async_future_cancel(futures[i]);

        future_release(futures[i]);
    }
    free(futures);
}

int async_future_invoke_all(async_executor *executor, async__callback callback,
                            void *const *contexts, size_t count, void *results, size_t size,
                            size_t align)
{
    async_future **futures =
        submit_batch(&(struct batch){executor, callback, contexts, count, size, align});
    if (!futures)
        return ASYNC_ENOMEM;
    int code = async_future_take(async_future_all(futures, count), NULL, 0, ASYNC_FOREVER);
    for (size_t i = 0; i < count && !code && results; i++)
        async_future_take(future_retain(futures[count + i]), (char *)results + i * size, size,
                          ASYNC_FOREVER);
    /* The contexts are borrowed only until the return, even if the wait for all has failed. */
    for (size_t i = 0; i < count && code; i++)
        if (!async_future_cancel(futures[count + i]))
            async__wait(futures[count + i], NEVER, true);
    end_batch(futures, count, false);
    return code;
}

int async_future_invoke_any(async_executor *executor, async__callback callback,
                            void *const *contexts, size_t count, void *result, size_t size,
                            size_t align)
{
    async_future **futures =
        submit_batch(&(struct batch){executor, callback, contexts, count, size, align});
    if (!futures)
        return ASYNC_ENOMEM;
    int code =
        async_future_take(async_future_first_success(futures, count), result, size, ASYNC_FOREVER);
    end_batch(futures, count, true);
    return code;
}
