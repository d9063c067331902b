/*
 * The public calls for scopes, timeouts and I/O. Each starts the runtime, whose threads it needs.
 */
#include "api/lifecycle.h"
#include "cancel/scope.h"
#include "io/poller.h"
#include "time/timeout.h"
#include "wait/wait.h"

#include <poll.h>

async_scope *async_scope_open(async_duration limit)
{
    return async__scope_open(limit.ns, limit.ns == NEVER ? 0 : async__start());
}

async_future *async_future_timeout(async_future *future, async_duration limit, const void *fallback,
                                   async__type type)
{
    int code = async__start();
    if (!code)
        return async__timeout(future, limit.ns, fallback, type);
    struct failure *failure = async__failure(code, "async_timeout", "%s", async_last_error());
    async__end_loan(future);
    return async__future_failed(failure);
}

/*
 * A watch borrows its descriptor or signal, so it is cancelled when it loses a race. That is not in
 * its frame, so the slot has no size, and nothing takes it for a pointer that might be NULL.
 */
static const struct async_slot watched = {.carry = ASYNC_CARRY_BORROW};

static async_future *watch(struct async_function *function, int number, uint32_t events)
{
    int code = async__start();
    return code ? async__future_failed(
                      async__failure(code, function->name, "%s", async_last_error()))
                : async__watch(function, number, events);
}

ASYNC_FUTURE(void) async_readable(int descriptor)
{
    static struct async_function function = {
        .name = "async_readable", .parameters = &watched, .parameter_count = 1};
    return (ASYNC_FUTURE(void))watch(&function, descriptor, POLLIN);
}

ASYNC_FUTURE(void) async_writable(int descriptor)
{
    static struct async_function function = {
        .name = "async_writable", .parameters = &watched, .parameter_count = 1};
    return (ASYNC_FUTURE(void))watch(&function, descriptor, POLLOUT);
}

ASYNC_FUTURE(int) async_signal(int number)
{
    static struct async_function function = {
        .name = "async_signal", .parameters = &watched, .parameter_count = 1};
    return (ASYNC_FUTURE(int))watch(&function, number, 0);
}
