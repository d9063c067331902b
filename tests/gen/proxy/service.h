#ifndef SERVICE_H
#define SERVICE_H

#include <asyncgen/async.h>

#define EXPORTED __attribute__((visibility("default")))

/* Each body gives the name of the executor that it ran on, or "caller". */
ASYNC_BEGIN("io")
__attribute__((visibility("hidden"))) void internal(void);
EXPORTED void report(ASYNC_STATIC const char **where);
#pragma GCC visibility push(default)
ASYNC_FUTURE(const char *) ask(void);
ASYNC_STATIC const char *unproxied(void);
#pragma GCC visibility pop
ASYNC_END

/* Calls report from its own module in four ways. */
EXPORTED void report_from_inside(const char *where[4]);

#endif
