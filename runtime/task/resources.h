/*
 * Per-thread resources. A thread closes its own when it ends. A thread of the program's may never
 * end, so a shutdown closes those that it opened for calls, which are all over by then.
 */
#ifndef ASYNCGEN_RESOURCES_H
#define ASYNCGEN_RESOURCES_H

/* Closes the calling thread's, newest first. */
void async__resources_close_own(void);
/*
 * Closes the resources of other threads, newest first. For each thread, it stops at the first
 * resource that was used outside a call on an executor. No call on an executor may be running.
 */
void async__resources_close_others(void);

#endif
