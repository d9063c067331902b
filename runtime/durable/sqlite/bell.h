/*
 * The bell is an empty file beside the database. Writers wait in line for a lock on it, and ring it
 * after a commit. (Watching the WAL would not do, since it changes before the commit is visible.)
 *
 * Setting its times, as `touch` does, is news of every kind. Truncating it is only news of ends.
 */
#ifndef ASYNCGEN_DURABLE_SQLITE_BELL_H
#define ASYNCGEN_DURABLE_SQLITE_BELL_H

#include "os/file_watch.h"

#include <stdbool.h>
#include <sys/stat.h>

struct bell {
    int file, turnstile; /* descriptors, or -1 */
    struct file_watch watch;
    struct stat status; /* of `file` */
    unsigned news;      /* that has been read from `watch` and not yet taken */
};
#define CLOSED_BELL ((struct bell){.file = -1, .turnstile = -1, .watch = NO_FILE_WATCH})

/* Whether it is open, and has been neither deleted nor replaced. */
bool async__sqlite_bell_is_at(const struct bell *bell, const char *path);
/* Opens it afresh. A new one gets the mode and owner of `database`. Returns 0 or an errno. */
int async__sqlite_bell_open(struct bell *bell, const char *path, const char *database,
                            bool watches);
/* It only closes descriptors, so in the child of a fork it does not release the parent's lock. */
void async__sqlite_bell_close(struct bell *bell);

/* Blocks. Returns 0 or an errno. */
int async__sqlite_bell_lock(const struct bell *bell);
void async__sqlite_bell_unlock(const struct bell *bell);

/*
 * Call this while holding the lock. It discards the event that its own ring causes, and without the
 * lock it could discard another writer's.
 */
void async__sqlite_bell_ring(struct bell *bell, unsigned news);
unsigned async__sqlite_bell_take_news(struct bell *bell);

#endif
