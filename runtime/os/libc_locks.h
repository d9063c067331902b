/*
 * A thread can reach the drain at exit with locks of glibc's that bodies need. error(3) calls exit
 * with stderr locked. From 2.41, exit itself holds a lock while it runs the exit handlers, so a
 * body that calls exit waits for ever, and so does a child that was forked meanwhile.
 *
 * glibc has no way to ask about either, so this relies on how it lays out a recursive lock. If that
 * changes, nothing is found and nothing is written. With another C library, or in the POSIX back
 * end, these do nothing. A signal handler must not call them, since its thread may be in the middle
 * of using a lock.
 */
#ifndef ASYNCGEN_LIBC_LOCKS_H
#define ASYNCGEN_LIBC_LOCKS_H

struct libc_lock;

/* Unlocks stdout and stderr, if the calling thread has locked them. */
void async__unlock_standard_streams(void);

/* For an exit handler. Unlocks and returns the lock that exit holds. NULL if there is none. */
struct libc_lock *async__exit_lock_release(void);
/* Takes it again. If another thread has called exit meanwhile, this never returns. Accepts NULL. */
void async__exit_lock_retake(struct libc_lock *lock);

#endif
