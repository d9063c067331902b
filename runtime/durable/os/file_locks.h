/*
 * File locks that belong to a descriptor, and not to the whole process as those of POSIX do. Each
 * back end implements this. The functions return 0 or an errno value.
 */
#ifndef ASYNCGEN_DURABLE_OS_FILE_LOCKS_H
#define ASYNCGEN_DURABLE_OS_FILE_LOCKS_H

#include <stdbool.h>
#include <sys/types.h>

/*
 * A turnstile is a second exclusive lock that goes with a file that is locked with flock. To get a
 * descriptor for it, open the file's name with this suffix added. On Linux the suffix is empty,
 * because one file can have both kinds of lock.
 */
extern const char async__turnstile_suffix[];
/* Locks or unlocks a turnstile. Locking blocks, and can fail with EINTR. */
int async__turnstile_set(int descriptor, bool locked);

/*
 * Takes a read lock on a range of bytes. Unlike a POSIX lock, it is not released when the process
 * closes another descriptor of the file. The POSIX back end has no such lock, and does nothing.
 */
int async__lasting_lock_take(int descriptor, off_t start, off_t length);
void async__lasting_lock_drop(int descriptor);

#endif
