/*
 * How the system schedules the process's threads. That is taken to be what its main thread had when
 * the runtime started. Each back end implements this.
 */
#ifndef ASYNCGEN_SCHEDULING_H
#define ASYNCGEN_SCHEDULING_H

void async__scheduling_remember(void);
/* As async__usable_cpus, but with the affinity of the process in place of the main thread's. */
unsigned async__scheduling_cpus(void);

#endif
