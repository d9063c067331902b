/*
 * Per-thread resources. A thread closes its own when it ends. A thread of the program's may never
 * end, so a shutdown closes those that it opened for calls, which are all over by then.
 */
#ifndef ASYNCGEN_RESOURCES_H
#define ASYNCGEN_RESOURCES_H

/* Closes the calling thread's, newest first. */
void async__resources_close_own(void);
/* Closes those that other threads have only ever used in calls on an executor. None may be running.
 */
void async__resources_close_others(void);

#endif
