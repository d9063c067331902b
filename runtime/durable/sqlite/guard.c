#include "sqlite/guard.h"

#include "os/file_locks.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct guard {
    struct guard *next;
    struct stat status;
    int file;
    size_t holders;
};

/* SQLite's file format fixes these: the database's SHARED range, and the WAL index's DMS byte. */
static const struct {
    off_t start, length;
} read_locks[] = {[GUARD_DATABASE] = {0x40000002, 510}, [GUARD_WAL_INDEX] = {128, 1}};

/* It is only taken with a store's mutex, so a fork never finds it locked. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct guard *guards;

bool async__sqlite_guard_is_at(const struct guard *guard, const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && guard->status.st_dev == status.st_dev &&
           guard->status.st_ino == status.st_ino;
}

static struct guard *find_or_open(const char *path)
{
    for (struct guard *guard = guards; guard; guard = guard->next)
        if (async__sqlite_guard_is_at(guard, path))
            return guard;
    struct guard *guard = calloc(1, sizeof *guard);
    if (!guard || (guard->file = open(path, O_RDONLY | O_CLOEXEC)) < 0) {
        free(guard);
        return NULL;
    }
    (void)fstat(guard->file, &guard->status);
    guard->next = guards;
    return guards = guard;
}

struct guard *async__sqlite_guard(const char *path, enum guarded_file kind)
{
    pthread_mutex_lock(&mutex);
    struct guard *guard = find_or_open(path);
    int error = guard ? async__lasting_lock_take(guard->file, read_locks[kind].start,
                                                 read_locks[kind].length)
                      : errno;
    if (guard && !error)
        guard->holders++;
    pthread_mutex_unlock(&mutex);
    errno = error;
    return error ? NULL : guard;
}

void async__sqlite_unguard(struct guard *guard)
{
    pthread_mutex_lock(&mutex);
    if (guard && --guard->holders == 0)
        async__lasting_lock_drop(guard->file);
    pthread_mutex_unlock(&mutex);
}

static void drop(struct guard **link)
{
    struct guard *guard = *link;
    *link = guard->next;
    close(guard->file);
    free(guard);
}

void async__sqlite_sweep_guards(void)
{
    pthread_mutex_lock(&mutex);
    for (struct guard **link = &guards; *link;) {
        struct stat status;
        if (!(*link)->holders && fstat((*link)->file, &status) == 0 && status.st_nlink == 0)
            drop(link);
        else
            link = &(*link)->next;
    }
    pthread_mutex_unlock(&mutex);
}

void async__sqlite_forget_guards(void)
{
    while (guards)
        drop(&guards);
}
