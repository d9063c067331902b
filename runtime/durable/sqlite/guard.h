/*
 * SQLite uses POSIX locks, and a process loses all of those on a file when it closes any descriptor
 * of that file. Another process would then believe that it was the last user, and delete the WAL.
 * So a guard takes a second read lock on the same bytes, of a kind that survives such a close. Only
 * the Linux back end has that kind: see os/file_locks.h.
 *
 * Closing a guard's descriptor would do the same harm to the program's own connections. So the
 * process has one for each file, and closes it only when the file has been deleted.
 */
#ifndef ASYNCGEN_DURABLE_SQLITE_GUARD_H
#define ASYNCGEN_DURABLE_SQLITE_GUARD_H

#include <stdbool.h>

struct guard;

enum guarded_file {
    GUARD_DATABASE,
    GUARD_WAL_INDEX
};

/* NULL with errno. */
struct guard *async__sqlite_guard(const char *path, enum guarded_file kind);
/* It accepts NULL. */
void async__sqlite_unguard(struct guard *guard);
bool async__sqlite_guard_is_at(const struct guard *guard, const char *path);
/* Closes the descriptors of the deleted files that are no longer guarded. */
void async__sqlite_sweep_guards(void);
/* For the child of a fork, which must not share them. No guard may be held or being changed. */
void async__sqlite_forget_guards(void);

#endif
