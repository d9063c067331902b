/* async_get and async_take. */
#include "future/last_error.h"
#include "future/value.h"
#include "wait/wait.h"

static ALWAYS_INLINE int read_future(async_future *future, void *out, size_t size, int64_t limit,
                                     enum reading reading)
{
    if (UNLIKELY(!future))
        return ASYNC_EINVAL;
    int code = future_settled(future) ? 0 : async__wait(future, limit, true);
    if (UNLIKELY(code))
        return code;
    struct failure *failure = future_failure(future);
    if (failure)
        return failure_read(failure)->code;
    return out && size ? async__value_read(future, out, size, reading) : 0;
}

int async_future_get(async_future *future, void *out, size_t size, async_duration limit)
{
    return read_future(future, out, size, limit.ns, READ_LEND);
}

static OUT_OF_LINE int take_slowly(async_future *future, void *out, size_t size,
                                   async_duration limit)
{
    int code = read_future(future, out, size, limit.ns, READ_TAKE);
    if (UNLIKELY(code)) {
        const struct failure *failure =
            future && future_settled(future) ? future_failure(future) : NULL;
        async__explain(code, "%s",
                       failure && failure->error.code == code ? failure->error.message
                                                              : async_strerror(code));
    }
    async_future_release(future);
    return code;
}

int async_future_take(async_future *future, void *out, size_t size, async_duration limit)
{
    if (UNLIKELY(!future || future->traits & IS_PROMISE || !future_settled(future) ||
                 future_outcome(future).word ||
                 future->function->result.carry > ASYNC_CARRY_BORROW))
        return take_slowly(future, out, size, limit);
    if (out)
        value_copy(out, future_frame(future), size);
    future_drop_reference(future);
    return 0;
}
