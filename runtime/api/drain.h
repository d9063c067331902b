/* Bringing every executor to rest, for async_shutdown and for exit. */
#ifndef ASYNCGEN_API_DRAIN_H
#define ASYNCGEN_API_DRAIN_H

#include <stdbool.h>

/* Leaves every executor closed. One thread at a time. Returns 0 or ASYNC_ETIMEOUT. */
int async__drain(bool exiting);
/* Undoes the closing and the pause. Needs the registry's lock. */
void async__reopen(void);
/* For an exit that cannot drain: says on stderr what is running and queued, if anything. */
void async__report_abandoned(const char *exiting_function);

#endif
