/*
 * FreeBSD's only lock that belongs to a descriptor is flock, which covers the whole file. There and
 * on macOS it also conflicts with every other kind of lock on that file, SQLite's included.
 */
#include "os/file_locks.h"

#include <errno.h>
#include <sys/file.h>

const char async__turnstile_suffix[] = "-next";

int async__turnstile_set(int descriptor, bool locked)
{
    return flock(descriptor, locked ? LOCK_EX : LOCK_UN) == 0 ? 0 : errno;
}

int async__lasting_lock_take(int descriptor, off_t start, off_t length)
{
    (void)descriptor, (void)start, (void)length;
    return 0;
}

void async__lasting_lock_drop(int descriptor)
{
    (void)descriptor;
}
