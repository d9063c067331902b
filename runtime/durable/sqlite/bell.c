#include "sqlite/bell.h"

#include "os/file_locks.h"
#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    ALL_NEWS = NEWS_OF_WORK | NEWS_OF_ENDS,
    OPEN_FLAGS = O_RDWR | O_CLOEXEC | O_NOFOLLOW
};

bool async__sqlite_bell_is_at(const struct bell *bell, const char *path)
{
    struct stat status;
    return bell->file >= 0 && stat(path, &status) == 0 && status.st_ino == bell->status.st_ino &&
           status.st_dev == bell->status.st_dev;
}

/* Returns -1 with errno. */
static int open_or_create(const char *path, const char *database)
{
    struct stat like;
    int file = open(path, OPEN_FLAGS | O_CREAT | O_EXCL, 0600);
    if (file < 0)
        return errno == EEXIST ? open(path, OPEN_FLAGS) : -1;
    if (stat(database, &like) == 0) {
        (void)fchmod(file, (like.st_mode & 0666) | 0600);
        (void)!fchown(file, geteuid() == 0 ? like.st_uid : (uid_t)-1, like.st_gid);
    }
    return file;
}

static void close_files(const struct bell *bell)
{
    if (bell->file >= 0) {
        close(bell->file);
        close(bell->turnstile);
    }
}

int async__sqlite_bell_open(struct bell *bell, const char *path, const char *database, bool watches)
{
    char turnstile_path[PATH_MAX];
    if ((size_t)snprintf(turnstile_path, sizeof turnstile_path, "%s%s", path,
                         async__turnstile_suffix) >= sizeof turnstile_path)
        return ENAMETOOLONG;
    int file = open_or_create(path, database);
    int turnstile = file < 0 ? -1 : open_or_create(turnstile_path, database);
    if (turnstile < 0) {
        int error = errno;
        if (file >= 0)
            close(file);
        return error;
    }
    close_files(bell);
    bell->file = file;
    bell->turnstile = turnstile;
    if (watches)
        async__file_watch_start(&bell->watch, path);
    return fstat(file, &bell->status) == 0 ? 0 : errno;
}

void async__sqlite_bell_close(struct bell *bell)
{
    close_files(bell);
    async__file_watch_end(&bell->watch);
    *bell = CLOSED_BELL;
}

/*
 * With flock alone, a busy writer would take the lock again before the one that it woke had run. So
 * the next in line holds a second lock, the turnstile, while it waits.
 */
int async__sqlite_bell_lock(const struct bell *bell)
{
    int error = EINTR;
    while (error == EINTR)
        error = async__turnstile_set(bell->turnstile, true);
    while (!error && flock(bell->file, LOCK_EX) != 0)
        error = errno == EINTR ? 0 : errno;
    async__turnstile_set(bell->turnstile, false);
    return error;
}

void async__sqlite_bell_unlock(const struct bell *bell)
{
    flock(bell->file, LOCK_UN);
}

static unsigned drain(const struct bell *bell)
{
    unsigned changes = async__file_watch_take(&bell->watch);
    return changes & FILE_TOUCHED ? ALL_NEWS : changes ? NEWS_OF_ENDS : 0;
}

void async__sqlite_bell_ring(struct bell *bell, unsigned news)
{
    bell->news |= drain(bell);
    if (news == NEWS_OF_ENDS)
        (void)!ftruncate(bell->file, bell->status.st_size);
    else
        (void)futimens(bell->file, NULL);
    drain(bell);
}

unsigned async__sqlite_bell_take_news(struct bell *bell)
{
    unsigned news = bell->news | drain(bell);
    bell->news = 0;
    return news;
}
