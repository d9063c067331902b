/* The self-calls here are on purpose. */
#define ASYNC_ALLOW_SELF_CALLS
#include "service.impl.h"

void internal(void)
{
}

const char *unproxied(void)
{
    async_executor *executor = async_current_executor();
    return executor ? async_executor_name(executor) : "caller";
}

void report(const char **where)
{
    *where = unproxied();
}

ASYNC_FUTURE(const char *) ask(void)
{
    return async_completed(const char *, unproxied());
}

void report_from_inside(const char *where[4])
{
    void (*volatile pointer)(const char **) = report;
    report(&where[0]);
    pointer(&where[1]);
    report_direct(&where[2]);
    async_take(report_async(&where[3]), NULL);
}
