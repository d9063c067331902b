/* The public calls that open a scope or wait for I/O. Each needs the runtime's own threads. */
#include "api/lifecycle.h"
#include "cancel/scope.h"
#include "io/poller.h"

#include <poll.h>

async_scope *async_scope_open(async_duration limit)
{
    return async__scope_open(limit.ns, limit.ns == NEVER ? 0 : async__start());
}

/* A watch borrows its descriptor or signal, so it is cancelled when it loses a race. */
static const struct async_slot watched = {.size = sizeof(int), .carry = ASYNC_CARRY_BORROW};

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
