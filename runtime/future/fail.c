/* The public calls with which a body fails its own call. */
#include "future/future.h"

#include <errno.h>

bool async_has_failed(void)
{
    return async__self.call && async__self.call->failure;
}

void async_fail(int code, const char *format, ...)
{
    int saved_errno = errno;
    const struct call *call = async__self.call;
    if (call && call->failure)
        return;
    va_list arguments;
    va_start(arguments, format);
    async__failure_raise(
        async__failure_v(code, current_function_name("async_fail"), format, arguments));
    va_end(arguments);
    errno = saved_errno;
}
