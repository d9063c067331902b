#include "kept.impl.h"

#include <errno.h>
#include <string.h>

int triple(int value)
{
    return 3 * value;
}

int succeed_in(unsigned attempt)
{
    if (async_attempt() < attempt)
        async_fail(EDOM, "too early");
    return 42;
}

int descend(int depth)
{
    int value = 42, code = depth ? async_take(descend_async(depth - 1), &value) : 0;
    if (code)
        async_fail(code, "%s", async_last_error());
    return value;
}

int await_stop(void)
{
    async_sleep(ASYNC_FOREVER);
    return 42;
}

int length_of(const char *text)
{
    return (int)strlen(text);
}
