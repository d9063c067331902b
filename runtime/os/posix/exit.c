/*
 * POSIX has no way to stand in front of exit, or to ask about the C library's locks. So the drain
 * is always an exit handler, and it runs with whatever locks its thread has.
 */
#include "os/intercept.h"
#include "os/libc_locks.h"

#include <stddef.h>

void async__intercept_exit(exit_listener *listener)
{
    (void)listener;
}

void async__unlock_standard_streams(void)
{
}

struct libc_lock *async__exit_lock_release(void)
{
    return NULL;
}

void async__exit_lock_retake(struct libc_lock *lock)
{
    (void)lock;
}
