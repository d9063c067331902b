/*
 * On Linux, CPU affinity, the nice value and the scheduling policy belong to each thread, and a new
 * thread inherits its creator's. Those of the process are taken to be what its main thread had when
 * the runtime started.
 */
#ifndef ASYNCGEN_OS_LINUX_SCHEDULING_H
#define ASYNCGEN_OS_LINUX_SCHEDULING_H

#include "os/scheduling.h"

#include <stdbool.h>

/* For each new thread of the runtime's. It lets a change to every thread, as by taskset -a, be
 * seen. */
void async__scheduling_note_thread(void);
/* Whether the calling thread has the process's. */
bool async__scheduling_is_usual(void);
/* Gives the process's to the calling thread, as far as the system allows. */
void async__scheduling_restore(void);
/* Whether the process has the privilege to raise a thread's priority again. */
bool async__scheduling_can_be_restored(void);
/* Sets the calling thread's nice value. Returns 0 or an errno value. */
int async__scheduling_set_nice(int nice);

#endif
