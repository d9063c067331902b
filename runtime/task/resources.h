/*
 * Per-thread resources. A thread closes its own when it ends. A thread of the program's may never
 * end, so a shutdown closes those that it opened for calls, which are all over by then.
 */
#ifndef ASYNCGEN_RESOURCES_H
#define ASYNCGEN_RESOURCES_H

/* Closes the calling thread's, newest first. */
void async__resources_close_own(void);
/*
 * Closes other threads', newest first, as far as one that has been used outside a call on an
 * executor. No such call may be running.
 */
void async__resources_close_others(void);

#endif
