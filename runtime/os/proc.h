/* What /proc says about threads and processes. These take no lock and allocate nothing. */
#ifndef ASYNCGEN_PROC_H
#define ASYNCGEN_PROC_H

#include <stdbool.h>

/*
 * Whether the thread with this id is blocked, with no time limit, on a mutex, a condition variable
 * or the like. False if the system does not say.
 */
bool async__thread_waits_for_lock(int id);
/* The same, with or without a time limit. */
bool async__thread_is_blocked(int id);

/* False if the system does not say. */
bool async__process_has_one_thread(void);
/* True even if nobody has collected its status yet. */
bool async__process_has_ended(int id);

#endif
