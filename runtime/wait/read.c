/* async_get and async_take. */
#include "future/last_error.h"
#include "future/value.h"
#include "wait/wait.h"

static OUT_OF_LINE int take_after_readers(async_future *future, void *out, size_t size)
{
    int code = VALUE_BEING_READ;
    while (code == VALUE_BEING_READ) {
        async_future *done = async__reader_done(future);
        code = async__wait(done, NEVER, true);
        struct failure *failure = code ? NULL : future_failure(done);
        if (failure)
            code = failure_read(failure)->code;
        future_release(done);
        code = code ? code : async__value_read(future, out, size, READ_TAKE);
    }
    return code;
}

static ALWAYS_INLINE int read_future(async_future *future, void *out, async__type type,
                                     int64_t limit, enum reading reading)
{
    if (UNLIKELY(!future))
        return ASYNC_EINVAL;
    int code = future_settled(future) ? 0 : async__wait(future, limit, true);
    if (UNLIKELY(code))
        return code;
    struct failure *failure = future_failure(future);
    if (failure)
        return failure_read(failure)->code;
    if (!out || !type.size)
        return 0;
    if (UNLIKELY(!future_fits(future, type.code)))
        return ASYNC_EINVAL;
    code = async__value_read(future, out, type.size, reading);
    return UNLIKELY(code == VALUE_BEING_READ) ? take_after_readers(future, out, type.size) : code;
}

int async_future_get(async_future *future, void *out, async__type type, async_duration limit)
{
    return read_future(future, out, type, limit.ns, READ_LEND);
}

static OUT_OF_LINE int take_slowly(async_future *future, void *out, async__type type,
                                   async_duration limit)
{
    int code = read_future(future, out, type, limit.ns, READ_TAKE);
    bool settled = future && future_settled(future);
    if (!settled)
        async__end_loan(future);
    if (UNLIKELY(code)) {
        const struct failure *failure = settled ? future_failure(future) : NULL;
        if (settled && !failure && code == ASYNC_EINVAL)
            async__explain(code, "the future of %s was used as a future of another type",
                           future->function->name);
        else
            async__explain(code, "%s",
                           failure && failure->error.code == code ? failure->error.message
                                                                  : async_strerror(code));
    }
    if (settled)
        async_future_release(future);
    return code;
}

int async_future_take(async_future *future, void *out, async__type type, async_duration limit)
{
    if (UNLIKELY(!future || future->traits & IS_PROMISE || !future_settled(future) ||
                 future_outcome(future).word || future->type != type.code ||
                 LOAD_RELAXED(&future->state) & HOLDERS ||
                 future->function->result.carry > ASYNC_CARRY_BORROW))
        return take_slowly(future, out, type, limit);
    if (out)
        value_copy(out, future_frame(future), type.size);
    future_drop_reference(future);
    return 0;
}
