/* The public calls that keep, release and inspect any future, without waiting for it. */
#include "future/future.h"

async_future *async_future_retain(async_future *future)
{
    return future ? async__future_share(future) : NULL;
}

void async_future_release(async_future *future)
{
    if (future && UNLIKELY(LOAD_RELAXED(&future->state) & HOLDERS))
        async__future_relinquish(future);
    if (future && future->traits & IS_PROMISE)
        async__promise_release(future, true);
    else if (future)
        future_drop_reference(future);
}

bool async_future_is_done(async_future *future)
{
    return future_settled(future);
}

const struct async_error *async_future_error(async_future *future)
{
    struct failure *failure = future_settled(future) ? future_failure(future) : NULL;
    return failure ? failure_read(failure) : NULL;
}

const char *async_future_message(async_future *future)
{
    const struct async_error *error = async_future_error(future);
    return error ? error->message : "";
}
