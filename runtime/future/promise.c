/* Futures that the program makes and settles by hand. */
#include "future/value.h"

static struct async_function completed_function = {.name = "async_completed"};

async_future *async_future_completed(const void *value, async__type type)
{
    struct shape shape = {sizeof(async_future), type.size, type.align, 0, type.code};
    async_future *future =
        future_new(&completed_function, shape, SETTLED | CLAIMED | STARTED | REFERENCE, 0);
    if (!future)
        return async__future_out_of_memory(completed_function.name);
    if (type.size)
        value_copy(future_frame(future), value, type.size);
    return future;
}

async_future *async_future_failed(int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct failure *failure =
        async__failure_v(code, current_function_name("async_failed"), format, arguments);
    va_end(arguments);
    return async__future_failed(failure);
}

async_future *async_future_promise(async__type type)
{
    struct promise *promise = async__promise_new(type);
    return promise ? &promise->future : async__future_out_of_memory("async_promise");
}

/* On success the caller has a reference to settle with. */
static bool claim_promise(async_future *future)
{
    if (!(future->traits & IS_PROMISE) || ((struct promise *)future)->behind ||
        future_settled(future) || !future_claim(future, STARTED))
        return false;
    future_retain(future);
    return true;
}

bool async_future_complete(async_future *promise, const void *value, async__type type,
                           void (*destroy)(void *pointer))
{
    void *pointer = NULL;
    if (destroy)
        memcpy(&pointer, value, sizeof pointer);
    bool fits = promise->type == type.code;
    if (!fits)
        async_future_complete_error(promise, ASYNC_EINVAL,
                                    "the promise was given a value of another type");
    if (!fits || !claim_promise(promise)) {
        UNCANCELLABLE_ON_CALLER;
        if (pointer)
            destroy(pointer);
        return false;
    }
    if (type.size)
        value_copy(future_frame(promise), value, type.size);
    async__settle(promise,
                  pointer ? async__value_owning(pointer, destroy, "async_promise") : OWN_VALUE);
    return true;
}

bool async_future_complete_error(async_future *promise, int code, const char *format, ...)
{
    if (!claim_promise(promise))
        return false;
    va_list arguments;
    va_start(arguments, format);
    struct failure *failure =
        async__failure_v(code, current_function_name("async_promise"), format, arguments);
    va_end(arguments);
    async__settle(promise, outcome_failed(failure));
    return true;
}

async_future *async_future_countdown(size_t count)
{
    struct promise *promise = async__promise_new(ASYNC__TYPE(void));
    if (!promise)
        return async__future_out_of_memory("async_countdown");
    promise->counts_down = true;
    atomic_init(&promise->countdown, count);
    if (count == 0)
        async_future_complete(&promise->future, NULL, ASYNC__TYPE(void), NULL);
    return &promise->future;
}

/* NULL for anything else, such as the failed future that stands in for one. */
static struct promise *as_countdown(async_future *future)
{
    struct promise *promise = (struct promise *)future;
    return future->traits & IS_PROMISE && promise->counts_down ? promise : NULL;
}

void async_future_count_up(async_future *countdown, size_t more)
{
    struct promise *promise = as_countdown(countdown);
    if (promise)
        atomic_fetch_add(&promise->countdown, more);
}

void async_future_count_down(async_future *countdown)
{
    struct promise *promise = as_countdown(countdown);
    if (promise && atomic_fetch_sub(&promise->countdown, 1) == 1)
        async_future_complete(countdown, NULL, ASYNC__TYPE(void), NULL);
}
