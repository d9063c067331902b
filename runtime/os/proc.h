/*
 * What threads and processes are doing. Each back end implements this. Linux sees every wait, and
 * the POSIX back end sees only those of os/park.h.
 */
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
/*
 * Whether a thread other than the caller is running or about to, and `counts` says that it matters.
 * This one allocates.
 */
bool async__any_other_thread_runs(bool (*counts)(int id, void *context), void *context);

/* For an ancestor. If that is the parent, it need not have been waited for yet. */
bool async__process_has_ended(int id);

#endif
