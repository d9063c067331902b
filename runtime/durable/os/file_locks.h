/*
 * File locks that belong to a descriptor, and not to the whole process as those of POSIX do. Each
 * back end implements this. The functions return 0 or an errno value.
 */
#ifndef ASYNCGEN_DURABLE_OS_FILE_LOCKS_H
#define ASYNCGEN_DURABLE_OS_FILE_LOCKS_H

#include <stdbool.h>
#include <sys/types.h>

/*
 * A turnstile is a second exclusive lock for a file that is locked with flock. Its descriptor is
 * that of the file whose name has this added, which is nothing if one file can have both locks.
 */
extern const char async__turnstile_suffix[];
/* Taking it blocks, and can fail with EINTR. */
int async__turnstile_set(int descriptor, bool locked);

/*
 * Takes a read lock on a range, which lasts when the process closes another descriptor of the file.
 * The POSIX back end has no such lock, and does nothing.
 */
int async__lasting_lock_take(int descriptor, off_t start, off_t length);
void async__lasting_lock_drop(int descriptor);

#endif
