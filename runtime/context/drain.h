/* Bringing every executor to rest, for async_shutdown and for exit. */
#ifndef ASYNCGEN_CONTEXT_DRAIN_H
#define ASYNCGEN_CONTEXT_DRAIN_H

/* Leaves every executor closed. One thread at a time. Returns 0 or ASYNC_ETIMEOUT. */
int async__drain(void);
/* Undoes the closing. Needs the registry's lock to be free. */
void async__reopen(void);
/* For an exit that cannot drain: says on stderr what is running and queued, if anything. */
void async__report_abandoned(const char *exiting_function);

#endif
